#pragma once

// Turns what the recorders inside a program store in the spool into a capture file.
//
// The collector lives in the launching process, and reads only when its owner calls poll() while the
// program runs. It reads the spool as untrusted input, since the program can overwrite it, and its memory
// does not grow with the length of the run.

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "capture/spool/layout.h"

namespace lanescope {

/// Launches of one process, counted from 0. Both ends are included.
struct LaunchRange {
    std::uint64_t first = 0;
    std::uint64_t last = UINT64_MAX;
};

struct CollectorOptions {
    /// With %p, %h and %r already replaced.
    std::filesystem::path output;
    std::vector<std::string> command;
    /// The emulated GPU's architecture, or nothing on a real GPU.
    std::optional<std::string> emulatedArch;
    spool::TimingRequest timing = spool::TimingRequest::Auto;
    /// Dumps the launches whose demangled kernel name holds a match. An empty pattern matches them all.
    std::optional<std::string> dumpPattern;
    LaunchRange dumpRange;
    /// Those launches are only scanned, and each process's first that makes a NaN is dumped.
    bool dumpsOnNan = false;
    /// Dumps do not bring the files that their debug information names.
    bool omitsSources = false;
    /// In bytes of new data, before compression. By default 16 GiB, or half of the disk's free space.
    std::optional<std::uint64_t> dumpBudget;
    /// As NamedTypes takes them. The capture keeps them.
    std::vector<std::string> types;
    std::vector<spool::Substitute> substitutes;
    /// Leaves out the calls whose name holds a match. Their device work is still recorded.
    std::optional<std::string> excludePattern;
    /// Also records the trivial queries that are left out by default.
    bool allCalls = false;
    /// Gives each launch its host call stack.
    bool backtrace = false;
    /// Recording starts this long after the program does.
    std::optional<std::chrono::nanoseconds> delay;
    /// Recording stops this long after it has started.
    std::optional<std::chrono::nanoseconds> duration;
    /// Records a process only while it is inside a marker range of this name.
    std::optional<std::string> range;
    /// Recording starts off.
    bool paused = false;
    /// The names of environment variables to store, besides the usual ones.
    std::vector<std::string> variables;
    /// The folder in which the private spool is made. Empty for $TMPDIR, or else /tmp.
    std::filesystem::path spoolParent;
    /// Is given sentences that cannot wait until the end, such as why the program is held up. May be empty.
    std::function<void(const std::string&)> notify;
};

struct ProgramEnd {
    enum class Kind { Unknown, Exited, Signalled };
    Kind kind = Kind::Unknown;
    /// The exit status or the signal.
    int number = 0;
};

/// What a finished capture holds, for the closing message.
struct CollectedCapture {
    std::uint64_t processes = 0;
    std::uint64_t calls = 0;
    std::uint64_t kernels = 0;
    /// Copies and fills.
    std::uint64_t copies = 0;
    /// Other device work.
    std::uint64_t commands = 0;
    std::uint64_t markers = 0;
    /// How many times recording was off, in all processes.
    std::uint64_t pauses = 0;
    std::uint64_t dumpedLaunches = 0;
    std::uint64_t untimed = 0;
    std::uint64_t lost = 0;
    std::uint64_t fileBytes = 0;
    /// Whole sentences, also stored in the capture. One says so if the program made no GPU call.
    std::vector<std::string> warnings;
};

class Collector {
public:
    /// Makes the spool and OUT.partial. Throws Error for an unwritable place or a malformed pattern.
    explicit Collector(CollectorOptions options);
    /// Without finish() or abandon(), leaves OUT.partial and the spool for recoverCapture().
    ~Collector();
    Collector(const Collector&) = delete;
    Collector& operator=(const Collector&) = delete;

    /// The variables, as name and value, that the program needs besides LD_PRELOAD.
    std::vector<std::pair<std::string, std::string>> environment() const;

    /// Takes in what is new in the spool, and returns how long the next call may wait. It does not throw:
    /// after a write error the program runs on, and finish() reports the error.
    std::chrono::milliseconds poll();

    /// Takes in the rest, replaces the output file and removes the spool. Throws Error if the capture could
    /// not be written.
    CollectedCapture finish(ProgramEnd end);

    /// For a program that could not start: removes the spool and OUT.partial, and leaves the output file
    /// alone.
    void abandon() noexcept;

private:
    class Impl;
    std::unique_ptr<Impl> m_impl;
};

/// The files themselves, and for each folder the unfinished captures in it, as a killed job leaves them.
std::vector<std::string> partialCapturesIn(const std::vector<std::string>& paths);

/// Whether `partial` was left by a collector that died, and its spool is still there to recover from.
bool canRecoverCapture(const std::filesystem::path& partial);

/// Joins a dead collector's OUT.partial and its surviving spool into the whole capture `output`, and then
/// removes both. Throws Error if the collector is still running or the files cannot be used.
CollectedCapture recoverCapture(const std::filesystem::path& partial, const std::filesystem::path& output);

/// The symbols of the HIP runtime that the recorder wraps, sorted, as the runtime exports them.
std::vector<std::string> wrappedHipSymbols();

}  // namespace lanescope
