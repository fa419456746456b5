#pragma once

// The commands and their options. Each returns its exit status, and throws Error when it cannot do its work.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lanescope::cli {

struct RecordOptions {
    std::vector<std::string> command;
    std::optional<std::string> output;
    std::optional<std::string> emulatedArchitecture;
    std::optional<std::string> dumpPattern;
    std::optional<std::string> launches;
    bool dumpsOnNan = false;
    std::optional<std::string> dumpBudget;
    std::vector<std::string> types;
    /// Each is "KERNEL=FILE".
    std::vector<std::string> substitutes;
    std::vector<std::string> compilerWords;
    std::optional<std::string> excludePattern;
    bool allCalls = false;
    bool backtrace = false;
    bool omitsSources = false;
    std::optional<std::string> delay;
    std::optional<std::string> duration;
    std::optional<std::string> range;
    bool paused = false;
    std::vector<std::string> variables;
    std::string timing = "auto";
    std::string spoolFolder;
};
int record(const RecordOptions& options);

/// Where `record` runs, if not plainly here.
struct RemoteOptions {
    std::optional<std::string> host;
    std::optional<std::string> prefix;
    std::optional<std::string> folder;
    std::vector<std::string> variables;

    bool isUsed() const { return host || prefix || folder || !variables.empty(); }
};
/// `flags` are the others that were given, but for the output.
int recordRemotely(const RecordOptions& options, const RemoteOptions& remote, std::vector<std::string> flags);

struct RecordingOptions {
    std::string action;
    std::string output;
};
int recording(const RecordingOptions& options);

struct OverheadOptions {
    RecordOptions record;
    unsigned rounds = 7;
    /// Each is "NAME=PREFIX".
    std::vector<std::string> peers;
    bool json = false;
};
int overhead(const OverheadOptions& options);

struct EmulateOptions {
    std::vector<std::string> command;
    std::string architecture;
};
int emulate(const EmulateOptions& options);

struct SummaryOptions {
    std::vector<std::string> files;
    bool verify = false;
    bool json = false;
};
int summary(const SummaryOptions& options);

/// --from and --to.
struct RangeOptions {
    std::optional<std::string> from;
    std::optional<std::string> to;
};

struct AnalyzeOptions {
    std::vector<std::string> files;
    RangeOptions range;
    std::optional<std::uint64_t> rows;
    bool json = false;
};
int analyzeCommand(const AnalyzeOptions& options);
int collectivesCommand(const AnalyzeOptions& options);

/// How two contents of a buffer are compared.
struct ComparingOptions {
    std::optional<std::string> tolerance;
    std::optional<std::string> absoluteTolerance;
    std::vector<std::string> types;
};

struct DiffOptions {
    std::string before;
    std::string after;
    RangeOptions range;
    std::optional<std::string> failOver;
    bool failsOnDifference = false;
    ComparingOptions comparing;
    std::optional<std::uint64_t> rows;
    bool json = false;
};
int diff(const DiffOptions& options);

struct ReportOptions {
    std::vector<std::string> files;
    std::string output;
    RangeOptions range;
    std::optional<std::string> baseline;
};
int reportCommand(const ReportOptions& options);
/// For a PDF.
[[noreturn]] void drawReport(const ReportOptions& options);

struct BabelOptions {
    /// All of its words, to run it again on the emulated GPU.
    std::vector<std::string> commandLine;
    std::optional<std::string> api;
    std::optional<std::string> emulatedArchitecture;
    std::optional<std::string> config;
    /// Each of these two holds lists with commas.
    std::vector<std::string> devices;
    std::vector<std::string> kernels;
    std::optional<std::uint64_t> elements;
    std::optional<std::uint64_t> iterations;
    std::optional<std::string> duration;
    std::optional<std::string> order;
    std::optional<std::string> data;
    std::optional<std::string> nontemporal;
    std::optional<std::uint64_t> groupSize;
    std::optional<std::uint64_t> words;
    std::optional<std::uint64_t> chunks;
    /// Such as "MiB".
    std::string unit;
    bool isFloat = false;
    bool triadOnly = false;
    bool nstreamOnly = false;
    bool sweeps = false;
    bool silencesErrors = false;
    bool lists = false;
    bool printsNames = false;
    bool csv = false;
    bool json = false;
    bool streams = false;
};
int babelTest(const BabelOptions& options);

struct ConvertOptions {
    std::vector<std::string> files;
    std::string output;
    std::optional<std::string> format;
    RangeOptions range;
};
int convert(const ConvertOptions& options);

/// One launch of one capture.
struct LaunchChoice {
    std::string file;
    std::optional<std::uint64_t> launch;
};

struct ArgsOptions : LaunchChoice {
    bool json = false;
};
int args(const ArgsOptions& options);

/// With neither a launch nor a program, it lists the programs.
struct SourceOptions : LaunchChoice {
    std::optional<std::uint64_t> program;
    std::optional<std::string> output;
    std::optional<std::string> part;
    std::optional<std::uint64_t> device;
    bool json = false;
};
int source(const SourceOptions& options);

struct LanesOptions : LaunchChoice {
    std::vector<std::string> commands;
    // For an OpenCL kernel that has to be compiled
    std::optional<std::string> architecture;
    std::optional<std::uint64_t> waveSize;
    bool optimises = false;
    // For a live program
    std::optional<std::string> debugger;
    std::vector<std::string> program;
    std::vector<std::string> cores;
    std::optional<std::uint64_t> process;
    std::optional<std::string> timeout;
    std::optional<std::string> log;
};
int lanes(const LanesOptions& options);

struct ReplayCommandOptions : LaunchChoice {
    std::optional<std::string> on;
    std::optional<std::string> architecture;
    std::optional<std::uint64_t> waveSize;
    std::optional<std::uint64_t> device;
    std::optional<std::string> codeFile;
    std::vector<std::string> compilerWords;
    ComparingOptions comparing;
    std::optional<std::uint64_t> runs;
    bool checkOrder = false;
    bool json = false;
    // For a job
    bool collectives = false;
    std::vector<std::string> moreFiles;
    std::optional<std::string> library;
    std::optional<std::string> rendezvous;
    std::optional<std::string> timeout;
};
int replay(const ReplayCommandOptions& options);
int replayCollectivesCommand(const ReplayCommandOptions& options);

/// With no name, it lists the buffers.
struct BufferOptions : LaunchChoice {
    std::optional<std::string> name;
    std::optional<std::string> moment;
    std::optional<std::string> type;
    std::optional<std::string> shape;
    std::optional<std::string> offset;
    std::optional<std::uint64_t> stride;
    std::optional<std::uint64_t> pitch;
    std::optional<std::string> start;
    std::optional<std::uint64_t> count;
    std::optional<std::string> output;
    bool listsHistory = false;
    bool json = false;
};
int buffer(const BufferOptions& options);

struct ExtractOptions : LaunchChoice {
    std::string output;
};
int extract(const ExtractOptions& options);

struct CheckCommandOptions {
    std::vector<std::string> files;
    /// Each is a list with commas.
    std::vector<std::string> kinds;
    std::optional<std::string> launches;
    std::optional<std::string> timeLimit;
    std::vector<std::string> types;
    bool isQuick = false;
    bool json = false;
};
int check(const CheckCommandOptions& options);

struct DoctorOptions {
    std::vector<std::string> runtimes;
    bool testsItself = false;
    std::optional<std::string> emulatedArchitecture;
    std::optional<std::string> output;
    /// The self-test runs itself with this, as the program to record.
    std::optional<std::string> kernelsOf;
    bool json = false;
};
int doctor(const DoctorOptions& options);

struct ScreenshotOptions {
    std::vector<std::string> files;
    std::string output;
    std::optional<std::uint64_t> launch;
    std::optional<std::string> size;
    std::vector<std::string> laneCommands;
    std::optional<std::string> view;
    RangeOptions range;
    std::optional<std::string> baseline;
};
int screenshot(const ScreenshotOptions& options);

int openWindow(const std::vector<std::string>& files);

}  // namespace lanescope::cli
