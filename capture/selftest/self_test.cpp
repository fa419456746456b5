#include "capture/selftest/self_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "capture/babel/device.h"
#include "capture/doctor/probe.h"
#include "capture/selftest/kernel_runs.h"
#include "capture/selftest/kernels.h"
#include "core/analysis/summary.h"
#include "core/base/deadline.h"
#include "core/base/files.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/base/tool.h"
#include "core/lsc/open.h"
#include "core/replay/replay.h"

namespace lanescope::selftest {
namespace {

namespace fs = std::filesystem;
using Result = Check::Result;
using Strings = std::vector<std::string>;

constexpr std::array kApis{Api::Hip, Api::Cuda, Api::OpenCl};
constexpr const char* kCapture = "capture.lsc";

/// A step that takes over two minutes has hung, and fails.
ToolResult runPatiently(const Strings& words, const fs::path& folder, const std::stop_token& cancel) {
    try {
        return runTool(words, folder, Deadline(std::chrono::minutes(2), cancel).stop());
    } catch (const Cancelled&) {
        if (cancel.stop_requested()) throw;
        return {.output = "It had not ended after two minutes."};
    }
}

class DeviceTest {
public:
    DeviceTest(const Target& target, const Installation& installation, fs::path folder, Progress progress)
        : m_target(target),
          m_program(installation.commandLine()),
          m_folder(std::move(folder)),
          m_progress(std::move(progress)) {}

    std::vector<Check> run() && {
        fs::create_directories(m_folder);
        if (!record()) return std::move(m_checks);
        checkTimeline();
        checkDumps();
        replayOnDevice();
        interpret();
        return std::move(m_checks);
    }

private:
    std::string nameOf(std::uint64_t launch) const {
        return m_trace->kernel(m_trace->launch(launch).kernel).name;
    }

    /// Keeps the command and its output in a log.
    ToolResult runStep(const Strings& words, const std::string& log) const {
        ToolResult result = runPatiently(words, m_folder, m_progress.stop());
        const std::string text = fmt::format("{}\n{}", fmt::join(words, " "), result.output);
        writeFile(m_folder / (log + ".log"), std::as_bytes(std::span(text)));
        return result;
    }

    /// `problem` gives a sentence for a launch that is wrong, and else nothing.
    void checkEach(const std::string& subject, std::string_view success, const Progress& progress,
                   const std::function<std::string(std::uint64_t)>& problem) {
        Strings problems;
        for (std::uint64_t launch = 0; launch < m_trace->launchCount(); ++launch) {
            progress.reach(launch, m_trace->launchCount());
            std::string sentence;
            try {
                sentence = problem(launch);
            } catch (const Error& error) {
                sentence = error.what();
            }
            if (!sentence.empty()) problems.push_back(fmt::format("{}: {}", nameOf(launch), sentence));
        }
        if (problems.empty()) m_checks.push_back({subject, Result::Ok, std::string(success)});
        for (std::string& sentence : problems)
            m_checks.push_back({subject, Result::Broken, std::move(sentence)});
    }

    bool record() {
        Strings words{m_program, "record", "--dump", "-o", kCapture};
        if (m_target.emulatedArchitecture) words.push_back("--emulate=" + *m_target.emulatedArchitecture);
        words.insert(words.end(), {"--", m_program, "doctor", "--run-kernels", labelOf(m_target)});
        const auto fail = [&](std::string_view sentence) {
            m_checks.push_back({"Recording", Result::Broken, elided(trimmed(sentence), 600)});
            return false;
        };
        if (const ToolResult result = runStep(words, "record"); !result.succeeded) return fail(result.output);
        m_trace = openTrace(m_folder / kCapture, {.verify = OpenOptions::Verify::Always});
        Strings ran = kernelNames(m_target.api);
        std::erase_if(ran, [&](const std::string& name) { return !fs::exists(m_folder / name); });
        Strings recorded;
        for (std::uint64_t launch = 0; launch < m_trace->launchCount(); ++launch)
            recorded.push_back(nameOf(launch));
        const Summary summary = summarize(*m_trace);
        if (ran.empty() || recorded != ran || summary.lost > 0) {
            return fail(fmt::format("The program launched {}, and the capture has {} with {} lost. {}",
                                    formatCount(ran.size(), "kernel"), recorded.size(),
                                    formatCount(summary.lost, "record"), fmt::join(summary.warnings, " ")));
        }
        m_checks.push_back({"Recording", Result::Ok,
                            fmt::format("{}, and {}: {}", formatCount(summary.apiCalls, "call"),
                                        formatCount(ran.size(), "kernel"), fmt::join(ran, ", "))});
        return true;
    }

    void checkTimeline() {
        // Two clocks are never aligned exactly.
        constexpr Time kSlack = 1'000'000;
        checkEach("Device times", "each kernel lies between its launch and the next",
                  m_progress.part(0.4, 0.4), [&](std::uint64_t number) -> std::string {
                      const Launch launch = m_trace->launch(number);
                      const std::optional<PlacedEvent> kernel = m_trace->kernelEventOf(launch);
                      if (!kernel || kernel->has(EventFlags::Untimed)) return "It has no times.";
                      if (kernel->start < launch.callTime - kSlack)
                          return fmt::format("It starts {} before its call.",
                                             formatDuration(launch.callTime - kernel->start));
                      if (number + 1 == m_trace->launchCount()) return {};
                      const Time overlap = kernel->end - m_trace->launch(number + 1).callTime;
                      if (overlap <= kSlack) return {};
                      return fmt::format("It ends {} after the program saw it end.", formatDuration(overlap));
                  });
    }

    std::string problemOfDump(std::uint64_t number) const {
        constexpr std::size_t kCountOffset = 16;
        const SavedLaunch saved = loadSavedLaunch(m_trace, number);
        const Bytes& arguments = saved.launch.arguments;
        if (saved.launch.grid != Dim3{kGroups, 1, 1} || saved.launch.block != Dim3{kGroupSize, 1, 1})
            return "The recorded grid is not the one that was launched.";
        if (arguments.size() < kCountOffset + sizeof kItems ||
            std::memcmp(&arguments[kCountOffset], &kItems, sizeof kItems) != 0)
            return "The recorded arguments are not those that were passed.";
        const auto holds = [&](ByteView before, ByteView after) {
            return std::ranges::any_of(saved.regions, [&](const DumpRegion& region) {
                return region.after && std::ranges::equal(m_trace->readBlob(region.before), before) &&
                       std::ranges::equal(m_trace->readBlob(*region.after), after);
            });
        };
        const Words words = input();
        const ByteView in = std::as_bytes(std::span(words));
        if (!holds(in, in)) return "The dump does not hold the input.";
        const Bytes zeros(kBufferBytes);
        const Bytes output = readFile(m_folder / nameOf(number));
        if (output == zeros) return "The kernel wrote nothing.";
        return holds(zeros, output) ? "" : "The dump does not hold the output that the program read back.";
    }

    void checkDumps() {
        checkEach("Dumps", "they hold the arguments, inputs and outputs that the program saw",
                  m_progress.part(0.4, 0.4), [&](std::uint64_t launch) { return problemOfDump(launch); });
    }

    void replayOnDevice() {
        checkEach("Replay on the device", "each kernel matches bit for bit", m_progress.part(0.4, 0.8),
                  [&](std::uint64_t launch) {
                      Strings words;
                      if (m_target.emulatedArchitecture)
                          words = {m_program, "emulate", "--arch", *m_target.emulatedArchitecture, "--"};
                      words.insert(words.end(),
                                   {m_program, "replay", kCapture, "--launch", std::to_string(launch), "--on",
                                    "device", "--device", std::to_string(m_target.device)});
                      const std::string log = "replay-" + nameOf(launch);
                      return runStep(words, log).succeeded ? "" : fmt::format("It failed; see {}.log.", log);
                  });
    }

    /// Why the interpreter cannot run this device's kernels at all, if so.
    std::optional<std::string> interpreterLack() const {
        if (m_target.api == Api::Cuda) return "It runs AMD code, and so no CUDA kernel.";
        const ReplayResult first = replay(m_trace, 0, {}, m_progress.stop());
        return first.verdict == ReplayResult::Verdict::Refused ? std::optional(first.message) : std::nullopt;
    }

    void interpret() {
        constexpr double kTolerance = 1e-4;
        if (const std::optional<std::string> lack = interpreterLack())
            return m_checks.push_back({"Interpreter", Result::Absent, *lack});
        checkEach("Interpreter",
                  fmt::format("it matches the device bit for bit, and within {} in {}", kTolerance,
                              kApproximateKernel),
                  m_progress.part(0.8, 1), [&](std::uint64_t launch) {
                      ReplayOptions options;
                      if (nameOf(launch) == kApproximateKernel)
                          options = {.tolerance = Tolerance{kTolerance, kTolerance}, .types = {"1=float"}};
                      const ReplayResult result = replay(m_trace, launch, options, m_progress.stop());
                      return result.verdict == ReplayResult::Verdict::Matches ? "" : result.message;
                  });
    }

    const Target& m_target;
    std::string m_program;
    fs::path m_folder;
    Progress m_progress;
    std::shared_ptr<const Trace> m_trace;
    std::vector<Check> m_checks;
};

}  // namespace

std::vector<Target> findTargets() {
    std::vector<Target> targets;
    for (const Api api : kApis) {
        const std::optional<std::string> lines = inChildProcess([api] {
            std::string names;
            try {
                for (const babel::DeviceFacts& device : babel::listDevices(api)) names += device.name + '\n';
            } catch (const Error&) {
                return std::string();
            }
            return names;
        });
        // Its test will show how a runtime that crashed here fails.
        if (!lines) targets.push_back({api, 0, "a runtime that could not list its devices"});
        const std::string all = lines.value_or("");
        std::uint32_t device = 0;
        for (std::string_view rest = all; !rest.empty(); ++device) {
            const std::string_view name = takeUpTo(rest, '\n');
            const auto isSame = [&](const Target& other) { return other.api == api && other.name == name; };
            if (std::ranges::none_of(targets, isSame)) targets.push_back({api, device, std::string(name)});
        }
    }
    return targets;
}

std::string labelOf(const Target& target) {
    std::string label = fmt::format("{}-{}", toText(target.api), target.device);
    std::ranges::transform(label, label.begin(), toLower);
    return label;
}

void runKernelsOf(std::string_view label) {
    const std::uint32_t device = parseNumber<std::uint32_t>(textAfter(label, "-")).value_or(0);
    const auto api = std::ranges::find(kApis, label, [device](Api each) { return labelOf({each, device}); });
    if (api == kApis.end()) throw Error(fmt::format("'{}' names no device; write it as hip-0.", label));
    runKernels(*api, device, ".");
}

std::vector<Check> test(const Target& target, const Installation& installation, const fs::path& folder,
                        const Progress& progress) {
    return DeviceTest(target, installation, folder / labelOf(target), progress).run();
}

}  // namespace lanescope::selftest
