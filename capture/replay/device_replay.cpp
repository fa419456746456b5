#include "capture/replay/device_replay.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "capture/replay/device_launch.h"
#include "core/base/content_hash.h"
#include "core/base/text.h"
#include "core/base/unique_fd.h"
#include "core/buffers/launch_buffers.h"
#include "core/replay/output_comparison.h"

namespace lanescope {
namespace {

using namespace replaying;
using Verdict = ReplayResult::Verdict;

/// Runtimes write what a kernel prints to standard output.
class CaughtOutput {
public:
    CaughtOutput() {
        std::fflush(stdout);
        if (m_original) ::dup2(m_file.get(), STDOUT_FILENO);
    }
    ~CaughtOutput() {
        std::fflush(stdout);
        ::dup2(m_original.get(), STDOUT_FILENO);
    }
    CaughtOutput(const CaughtOutput&) = delete;
    CaughtOutput& operator=(const CaughtOutput&) = delete;

    std::string text() const {
        constexpr off_t kMost = 16 << 20;
        std::fflush(stdout);
        std::string all(std::clamp<off_t>(::lseek(m_file.get(), 0, SEEK_CUR), 0, kMost), '\0');
        all.resize(std::max<ssize_t>(::pread(m_file.get(), all.data(), all.size(), 0), 0));
        return all;
    }

private:
    UniqueFd m_original{::dup(STDOUT_FILENO)};
    UniqueFd m_file{::memfd_create("kernel output", MFD_CLOEXEC)};
};

/// To follow "because". A device cannot say which access failed, so any pointer that leads nowhere is
/// suspect.
std::optional<std::string> strayPointer(const SavedLaunch& saved) {
    const LaunchArguments arguments = saved.readArguments();
    for (const ArgumentLeaf& leaf : leavesOf(arguments)) {
        const ArgumentValue& value = *leaf.value;
        const bool isPointer = value.kind == ArgumentValue::Kind::Pointer && saved.kernel.api != Api::OpenCl;
        if ((!isPointer && !value.target) || value.size != 8 ||
            value.offset + 8ULL > saved.launch.arguments.size())
            continue;
        const std::uint64_t pointer = loadBits(&saved.launch.arguments[value.offset], 8);
        if (pointer != 0 && !regionOf(saved.regions, pointer))
            return fmt::format("{} ({:#x}) points to no memory that the dump holds", leaf.title(), pointer);
    }
    return std::nullopt;
}

struct Judged {
    ReplayResult result;
    /// Stands for all that the run left.
    ContentHash output;
};

Judged judge(DeviceLaunch& launch, const SavedLaunch& saved, const ReplayOptions& options) {
    Judged judged;
    Bytes piece;
    const auto read = [&](std::size_t region, std::uint64_t offset,
                          std::size_t size) -> std::optional<ByteView> {
        piece.resize(size);
        if (!launch.read(region, offset, piece)) return std::nullopt;
        judged.output = ContentHash::of(asText(piece), judged.output.low);
        return piece;
    };
    judged.result = compareOutput(saved, options, read, launch.missingInput, {});
    return judged;
}

std::string likelyCause(const DeviceLaunch& launch, const SavedLaunch& saved) {
    if (launch.deviceName != saved.deviceName && !saved.deviceName.empty())
        return fmt::format(" It was recorded on another device, {}, whose floats may round differently.",
                           saved.deviceName);
    return launch.isRelocated
               ? " Its memory lay at other addresses, and only plain pointers were moved along."
               : "";
}

ReplayResult runAndJudge(DeviceLaunch& launch, const SavedLaunch& saved, const ReplayOptions& options) {
    const CaughtOutput caught;
    const auto runAfresh = [&] {
        launch.restore();
        return launch.run();
    };
    try {
        const double time = runAfresh();
        auto [result, output] = judge(launch, saved, options);
        result.output = caught.text();
        if (result.verdict == Verdict::Differs ||
            (result.verdict == Verdict::Matches && options.checkOrder)) {
            runAfresh();
            // Two runs that agree prove nothing about a third.
            if (judge(launch, saved, options).output != output) result.dependsOnOrder = true;
        }
        if (result.dependsOnOrder) {
            result.message +=
                " Two runs gave different results, so it depends on the order in which its threads run.";
        } else if (result.verdict == Verdict::Differs && options.code.empty()) {
            result.message += likelyCause(launch, saved);
        }
        // A first run pays for loading the code and for cold caches.
        if (options.runs == 1) result.addTime(time);
        for (unsigned i = 0; i < options.runs && options.runs > 1; ++i) result.addTime(runAfresh());
        return result;
    } catch (const KernelFault& fault) {
        if (const auto cause = launch.missingInput ? launch.missingInput : partlySaved(saved))
            return {.message =
                        fmt::format("The kernel faulted ({}), probably because {}.", fault.what(), *cause)};
        return {.verdict = Verdict::Faulted,
                .message = fmt::format("The kernel faulted: {}.", fault.what()),
                .matches = saved.finished ? std::optional(false) : std::nullopt,
                .output = caught.text()};
    }
}

}  // namespace

std::size_t replaying::chooseDevice(const SavedLaunch& saved, const std::vector<std::string>& names,
                                    std::optional<std::uint64_t> wanted) {
    if (wanted && *wanted >= names.size()) {
        throw Error(fmt::format("{} has {} here, counted from 0, so there is no device {}.",
                                toText(saved.kernel.api), formatCount(names.size(), "device"), *wanted));
    }
    return wanted.value_or(
        static_cast<std::size_t>(std::ranges::find(names, saved.deviceName) - names.begin()) % names.size());
}

ReplayResult replayOnDevice(const SavedLaunch& saved, const ReplayOptions& options,
                            std::optional<std::uint64_t> device) {
    try {
        SavedLaunch edited = saved;
        const bool isOpenCl = saved.kernel.api == Api::OpenCl;
        if (isOpenCl && !options.code.empty()) replaceProgram(edited, options.code, options.codeFile);
        const auto launch = isOpenCl ? prepareOpenClLaunch(edited, device)
                                     : prepareModuleLaunch(edited, options.code, device);
        if (!launch->missingInput) launch->missingInput = strayPointer(saved);
        ReplayResult result = runAndJudge(*launch, edited, options);
        result.device = launch->deviceName;
        result.recompiled = launch->isRecompiled;
        return result;
    } catch (const Error& error) {
        return {.message = error.what()};
    }
}

}  // namespace lanescope
