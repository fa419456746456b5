#pragma once

// Runs a saved launch on the interpreter, and compares its memory with what the recorded launch left.

#include <cstdint>
#include <optional>
#include <queue>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/progress.h"
#include "core/buffers/element_comparer.h"
#include "core/compile/compilers.h"
#include "core/replay/saved_launch.h"

namespace lanescope {

struct ReplayOptions {
    /// To run in place of the recorded code, if not empty: what loadCode() gives, and the file that it came
    /// from.
    Bytes code;
    std::filesystem::path codeFile;
    /// Runs the launch in the opposite order too, even if the first run matches.
    bool checkOrder = false;
    std::optional<Tolerance> tolerance;
    /// As NamedTypes takes them.
    std::vector<std::string> types;
    /// How often to run it, each time from the recorded input. The first run's output is the one compared.
    unsigned runs = 1;
    /// For an OpenCL kernel that has to be compiled.
    OpenClTarget target;
};

/// How one region of memory differs from the recorded output.
struct RegionDifference {
    /// An aligned 32-bit word, or what the region has of it.
    struct Word {
        std::uint64_t offset = 0;
        std::uint32_t recorded = 0;
        std::uint32_t replayed = 0;
    };

    Allocation allocation;
    /// For people: "argument 'out' (device allocation 2)".
    std::string name;
    std::uint64_t differingBytes = 0;
    std::vector<Word> firstWords;
    /// The same by type, for the buffers in it.
    std::vector<BufferDifference> buffers;
};

/// The median of numbers that come one by one.
class RunningMedian {
public:
    /// Returns it.
    double add(double number);

private:
    /// The first has as many as the second, or one more.
    std::priority_queue<double> m_lower;
    std::priority_queue<double, std::vector<double>, std::greater<>> m_upper;
};

struct ReplayResult {
    enum class Verdict {
        Matches,
        Differs,
        Faulted,  ///< The kernel itself failed: an assertion, say, or the fault that ended the recording.
        Refused,  ///< The launch cannot be reproduced from the file.
    };

    Verdict verdict = Verdict::Refused;
    /// The verdict and its cause, as a sentence.
    std::string message;
    /// Bit for bit, or within the tolerance. Absent when refused, and where the recorded launch left no
    /// output to compare with.
    std::optional<bool> matches;
    /// The kernel alone: the median of `times`. Absent if it did not run.
    std::optional<double> seconds;
    std::vector<double> times;
    RunningMedian median;
    /// As in ElementDifferences, over all buffers.
    std::uint64_t tolerated = 0;
    double absoluteError = 0;
    double relativeError = 0;
    /// An OpenCL kernel was built again from its source, so the code is not what ran in the recording.
    bool recompiled = false;
    /// The real device that it ran on, if any.
    std::string device;
    /// Whether running the waves in the opposite order gave another result. Absent if that was not tried.
    std::optional<bool> dependsOnOrder;
    std::vector<RegionDifference> differences;
    /// What the kernel printed. It comes from a file: pass each line through printable().
    std::string output;

    void addTime(double time);
};

/// What cannot be reproduced is Verdict::Refused, not an exception. Throws Cancelled.
ReplayResult replay(const SavedLaunch& saved, const ReplayOptions& options = {},
                    const std::stop_token& stop = {}, const Progress::Listener& listener = {});

/// The same, where a launch that loadSavedLaunch() rejects is refused too.
ReplayResult replay(const std::shared_ptr<const Trace>& trace, std::uint64_t number,
                    const ReplayOptions& options = {}, const std::stop_token& stop = {});

}  // namespace lanescope
