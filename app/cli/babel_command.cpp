#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <latch>
#include <mutex>
#include <thread>

#include "app/cli/babel_options.h"
#include "app/cli/exit_status.h"
#include "app/cli/output.h"
#include "app/cli/run_program.h"
#include "capture/babel/rvs_config.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace lanescope::cli {
namespace {

using namespace babel;

/// The first SIGINT or SIGTERM ends the test with what it has, and the next ends the process.
std::atomic<bool> isInterrupted = false;

void catchInterruptions() {
    struct sigaction action{};
    action.sa_handler = [](int) { isInterrupted = true; };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);
}

/// The emulated GPU must be in the process before HIP's runtime is.
int runAgainEmulated(const BabelOptions& options) {
    if (options.api && *options.api != "hip")
        throw Error("The emulated GPU runs HIP alone; leave out --api or --emulate.");
    std::vector<std::string> command{Installation::ofThisProgram().commandLine()};
    std::ranges::copy(options.commandLine, std::back_inserter(command));
    if (!options.api) command.insert(command.end(), {"--api", "hip"});
    return ProgramRun(command, {.emulatedArchitecture = options.emulatedArchitecture}).run().asShellStatus();
}

class BabelSession {
public:
    explicit BabelSession(const BabelOptions& options) : m_options(options) {}

    void warn(const std::string& sentence) {
        if (std::ranges::count(m_warnings, sentence) > 0) return;
        m_warnings.push_back(sentence);
        say(sentence);
    }

    void run(const RvsAction& action, const std::vector<DeviceFacts>& devices) {
        BabelResults results{action.name, action.plan,
                             unitOf(m_options).value_or(action.usesMebibytes ? kMebibytes : kMegabytes),
                             devices.size() > 1 || m_options.config.has_value()};
        if (action.isParallel) {
            measureTogether(devices, results);
        } else {
            for (const DeviceFacts& device : devices) {
                if (!isInterrupted) measureTogether({device}, results);
            }
        }
        std::ranges::stable_sort(results.measurements, {},
                                 [](const Measurement& each) { return each.device.number; });
        for (const Measurement& measurement : results.measurements) judge(measurement, results.plan);
        if (m_options.json || m_options.streams) return m_all.push_back(std::move(results));
        if (!m_options.csv && !action.printsCsv)
            return print((std::exchange(m_lastHeader, "table").empty() ? "" : "\n") + babelTable(results));
        const std::string header = babelCsvHeader(results);
        print((std::exchange(m_lastHeader, header) == header ? "" : header) + babelCsvRows(results));
    }

    int finish() {
        if (isInterrupted) warn("The test was interrupted, and the results are of what had run.");
        if (m_options.json) printBabelJson(m_all, m_warnings);
        return m_hasFailed || (m_hasMismatch && !m_options.silencesErrors) ? status::kFoundError
                                                                           : status::kFine;
    }

private:
    /// They start together, once all are ready. One that cannot start stops the others.
    void measureTogether(const std::vector<DeviceFacts>& devices, BabelResults& results) {
        std::mutex mutex;
        std::latch ready(std::ssize(devices));
        std::atomic<bool> isRefused = false;
        std::string refusal;
        const auto test = [&](const DeviceFacts& facts) {
            bool isReady = false;
            const MeasurementListener listener{.ready =
                                                   [&] {
                                                       isReady = true;
                                                       ready.arrive_and_wait();
                                                   },
                                               .sampled =
                                                   [&](const RateSample& sample) {
                                                       const std::scoped_lock lock(mutex);
                                                       if (m_options.streams) printBabelLine(facts, sample);
                                                   },
                                               .measured =
                                                   [&](const Measurement& measurement) {
                                                       const std::scoped_lock lock(mutex);
                                                       results.measurements.push_back(measurement);
                                                       if (m_options.streams)
                                                           printBabelLine(results, measurement);
                                                   },
                                               .shouldStop = [&] { return isInterrupted || isRefused; }};
            try {
                measure(*openDevice(facts), facts, results.plan, listener);
            } catch (const std::exception& error) {
                const std::scoped_lock lock(mutex);
                if (isReady) {
                    m_hasFailed = true;
                    return warn(fmt::format("{} failed during the test. {}", describe(facts), error.what()));
                }
                if (!isRefused.exchange(true)) refusal = error.what();
                ready.count_down();
            }
        };
        {
            std::vector<std::jthread> threads;
            threads.reserve(devices.size());
            for (const DeviceFacts& facts : devices) threads.emplace_back(test, std::cref(facts));
        }
        if (isRefused) throw Error(refusal);
    }

    void judge(const Measurement& measurement, const TestPlan& plan) {
        const DeviceFacts& device = measurement.device;
        if (device.isEmulated) {
            warn(
                "These results are emulated: they are the speed of an interpreter on the CPU, and say "
                "nothing of a real GPU.");
        }
        if (measurement.fitsInCache()) {
            warn(fmt::format(
                "Arrays of {} fit in the {} cache of {}, so they do not measure its memory; use an array "
                "size of {} or more.",
                plan.sweeps ? "up to " + formatBytes(device.cache) : formatBytes(measurement.arrayBytes()),
                formatBytes(device.cache), describe(device),
                4 * device.cache / measurement.shape.elementSize()));
        }
        if (!measurement.mismatch) return;
        m_hasMismatch = true;
        warn(fmt::format("{}: {}", describe(device), describe(*measurement.mismatch)));
    }

    const BabelOptions& m_options;
    std::vector<BabelResults> m_all;
    std::vector<std::string> m_warnings;
    std::string m_lastHeader;
    bool m_hasMismatch = false;
    bool m_hasFailed = false;
};

void waitUnlessInterrupted(std::chrono::milliseconds length) {
    const auto end = std::chrono::steady_clock::now() + length;
    while (!isInterrupted && std::chrono::steady_clock::now() < end)
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

}  // namespace

int babelTest(const BabelOptions& options) {
    if (options.printsNames) {
        print("Read Write Copy Mul Add Triad Nstream Dot\n");
        return status::kFine;
    }
    if (int{options.csv} + int{options.json} + int{options.streams} > 1)
        throw Error("Choose only one of --csv, --json and --json-lines.");
    RvsConfig config = options.config ? readRvsConfig(*options.config) : RvsConfig{{{.isParallel = true}}};
    for (RvsAction& action : config.actions) applyFlags(options, action.plan);
    if (options.emulatedArchitecture && !std::getenv("LANESCOPE_EMULATOR_ARCH"))
        return runAgainEmulated(options);

    const std::vector<DeviceFacts> all = availableDevices(options, options.lists);
    if (options.lists) {
        printBabelDevices(all, options.json);
        return status::kFine;
    }
    std::vector<std::vector<DeviceFacts>> devices;
    devices.reserve(config.actions.size());
    for (const RvsAction& action : config.actions)
        devices.push_back(options.config && options.devices.empty() ? devicesOf(action, all)
                                                                    : chosenDevices(options, all));

    catchInterruptions();
    BabelSession session(options);
    for (const std::string& warning : config.warnings) session.warn(warning);
    for (std::size_t i = 0; i < config.actions.size(); ++i) {
        // As in RVS, a count of 0 repeats it until it is interrupted.
        const RvsAction& action = config.actions[i];
        for (std::uint64_t done = 0; !isInterrupted && (done < action.count || action.count == 0); ++done) {
            if (done > 0) waitUnlessInterrupted(action.wait);
            session.run(action, devices[i]);
        }
    }
    return session.finish();
}

}  // namespace lanescope::cli
