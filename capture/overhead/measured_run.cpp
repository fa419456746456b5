#include "capture/overhead/measured_run.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <cmath>
#include <cstring>
#include <fstream>

#include "core/base/decimal.h"
#include "core/base/files.h"
#include "core/base/unique_fd.h"
#include "core/lsc/open.h"

namespace lanescope {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::optional<double> positiveNumber(std::string_view text) {
    const std::optional<double> number = parseReal(text);
    return number && std::isfinite(*number) && *number > 0 ? number : std::nullopt;
}

void redirect(int stream, const fs::path& path, int flags) {
    const UniqueFd file(::open(path.c_str(), flags, 0600));
    if (!file || ::dup2(file.get(), stream) < 0)
        throw Error(fmt::format("Cannot open '{}': {}.", path.string(), describeErrno(errno)));
}

/// A program may print without end, and only its last words matter.
std::string tailOf(const fs::path& path) {
    constexpr std::uintmax_t kLength = 64U << 10;
    const std::uintmax_t size = fs::file_size(path);
    std::string text(std::min(size, kLength), '\0');
    std::ifstream(path)
        .seekg(static_cast<std::streamoff>(size - text.size()))
        .read(text.data(), std::ssize(text));
    return text;
}

std::string lastLineOf(std::string text) {
    text.erase(text.find_last_not_of('\n') + 1);
    return text.substr(text.rfind('\n') + 1);
}

double nanosecondsOf(timeval time) {
    return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_usec) * 1e3;
}

void addAccounts(RunFigures& figures) {
    rusage usage{};
    ::getrusage(RUSAGE_CHILDREN, &usage);
    figures.programBytes = static_cast<std::uint64_t>(usage.ru_maxrss) << 10;
    ::getrusage(RUSAGE_SELF, &usage);
    figures.launcherBytes = static_cast<std::uint64_t>(usage.ru_maxrss) << 10;
    figures.launcherCpuNs = nanosecondsOf(usage.ru_utime) + nanosecondsOf(usage.ru_stime);
}

void addCapture(RunFigures& figures, const fs::path& capture) {
    const auto trace = openTrace(capture, {.verify = OpenOptions::Verify::Never});
    figures.fileBytes = fs::file_size(capture);
    figures.events = trace->eventCount();
    for (const auto& [cause, count] : trace->info().losses) figures.lost += count;
    for (const NameTotals& totals : trace->totals().byName) figures.untimed += totals.untimed;
    fs::remove(capture);
}

}  // namespace

std::optional<double> reportedTime(std::string_view output) {
    constexpr std::string_view kKey = "ns_per_op=";
    std::optional<double> found;
    for (std::string_view previous; !output.empty();) {
        const std::string_view word = output.substr(0, output.find_first_of(" \t\r\n"));
        output.remove_prefix(std::min(word.size() + 1, output.size()));
        const auto number = word.starts_with(kKey) ? positiveNumber(word.substr(kKey.size()))
                            : word == "ns/op" || word == "ns/iteration" ? positiveNumber(previous)
                                                                        : std::nullopt;
        if (number) found = number;
        if (!word.empty()) previous = word;
    }
    return found;
}

RunFigures measureRun(const std::function<int()>& run, const fs::path& scratch, const fs::path& capture,
                      const HeldSignals& signals) {
    const fs::path output = scratch / "output";
    const fs::path errors = scratch / "errors";
    const fs::path result = scratch / "figures";
    const auto measure = [&] {
        redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
        redirect(STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC);
        redirect(STDERR_FILENO, errors, O_WRONLY | O_CREAT | O_TRUNC);
        const auto start = Clock::now();
        if (const int status = run(); status != 0) return status;
        RunFigures figures{.wallNs = std::chrono::duration<double, std::nano>(Clock::now() - start).count()};
        addAccounts(figures);
        if (fs::exists(capture)) addCapture(figures, capture);
        std::ofstream(result).write(reinterpret_cast<const char*>(&figures), sizeof figures);
        return 0;
    };
    const int status = ChildProcess(measure, signals).wait([] { return 1s; }).asShellStatus();
    if (status != 0) throw RunFailed(status, fs::exists(errors) ? lastLineOf(tailOf(errors)) : "");

    RunFigures figures;
    if (!std::ifstream(result).read(reinterpret_cast<char*>(&figures), sizeof figures))
        throw Error(fmt::format("Cannot keep a run's figures in '{}'; is its disk full?", scratch.string()));
    figures.reportedNs = reportedTime(tailOf(output));
    return figures;
}

}  // namespace lanescope
