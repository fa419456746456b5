#include "capture/collector/collector.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "capture/collector/earlier_spools.h"
#include "capture/collector/harvester.h"
#include "capture/collector/type_answers.h"
#include "capture/spool/clock.h"
#include "capture/spool/guest.h"
#include "capture/spool/name_pattern.h"
#include "capture/spool/schedule.h"
#include "core/base/error.h"
#include "core/base/launcher_variables.h"
#include "core/base/temporary_folder.h"
#include "core/buffers/buffer_types.h"

namespace lanescope {
namespace {

using namespace std::chrono_literals;
using collector::Harvester;
using collector::SpoolFolder;

constexpr std::chrono::milliseconds kPollInterval = 20ms;

void checkPattern(const std::optional<std::string>& pattern, const char* flag) {
    if (!pattern) return;
    const spool::NamePattern compiled(*pattern);
    if (compiled.error().empty()) return;
    throw Error(
        fmt::format("'{}' is not a regular expression that {} can use ({}); put a backslash before "
                    "brackets that stand for themselves.",
                    *pattern, flag, compiled.error()));
}

std::uint64_t usualDumpBudget(const std::filesystem::path& output) {
    std::error_code ignored;
    const std::uint64_t free =
        std::filesystem::space(std::filesystem::absolute(output, ignored).parent_path(), ignored).available;
    return std::min(std::uint64_t{16} << 30, free / 2);
}

spool::Settings settingsFor(const CollectorOptions& options) {
    [[maybe_unused]] const NamedTypes checked(options.types);
    checkPattern(options.dumpPattern, "--dump");
    checkPattern(options.excludePattern, "--exclude");
    return {.timing = options.timing,
            .emulated = options.emulatedArch.has_value(),
            .dump = options.dumpPattern.has_value(),
            .dumpPattern = options.dumpPattern.value_or(""),
            .firstDumped = options.dumpRange.first,
            .lastDumped = options.dumpRange.last,
            .dumpsOnNan = options.dumpsOnNan,
            .dumpBudget = options.dumpBudget.value_or(usualDumpBudget(options.output)),
            .substitutes = options.substitutes,
            .exclude = options.excludePattern.has_value(),
            .excludePattern = options.excludePattern.value_or(""),
            .allCalls = options.allCalls,
            .backtrace = options.backtrace,
            .range = options.range.value_or(""),
            .variables = options.variables};
}

std::string hostName() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    return name.data();
}

/// Leaves no partial file behind if it throws.
SpoolFolder makeSpool(const CollectorOptions& options, const spool::Settings& settings,
                      TraceBuilder& builder) {
    try {
        const auto parent =
            options.spoolParent.empty() ? TemporaryFolder::defaultParent() : options.spoolParent;
        return SpoolFolder::create(parent, settings, builder.partialPath());
    } catch (...) {
        builder.abandon();
        throw;
    }
}

Ending endingOf(ProgramEnd end) {
    switch (end.kind) {
    case ProgramEnd::Kind::Exited: return {Ending::Kind::Exit, end.number};
    case ProgramEnd::Kind::Signalled: return {Ending::Kind::Signal, end.number};
    case ProgramEnd::Kind::Unknown: break;
    }
    return {};
}

CollectedCapture finishCapture(Harvester& harvester, const std::filesystem::path& output) {
    CollectedCapture capture = harvester.finish();
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(output, error);
    capture.fileBytes = error ? 0 : size;
    return capture;
}

}  // namespace

class Collector::Impl {
public:
    Impl(CollectorOptions given, const spool::Settings& settings)
        : options(std::move(given)),
          earlierSpools(options.output),
          builder(options.output),
          harvester(builder, makeSpool(options, settings, builder)),
          presence(spool::announceCollector(harvester.folder().path())),
          schedule(harvester.folder().path(),
                   {options.paused, options.delay, options.duration, options.range.has_value()}) {
        CaptureInfo& info = builder.info();
        info.command = options.command;
        info.host = hostName();
        info.startedAt =
            std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
        info.properties[property::kClockOrigin] =
            std::to_string(info.startedAt - spool::kernelTime(CLOCK_BOOTTIME));
        // A rank that hangs before its first call leaves no process to say so.
        if (const auto place = placeInJob()) info.properties[property::kRank] = std::to_string(place->rank);
        info.emulatedArch = options.emulatedArch.value_or("");
        info.spoolFolder = harvester.folder().path();
        for (const std::string& type : options.types) info.properties[property::kElementTypes] += type + '\n';
        if (options.dumpsOnNan) info.properties[property::kDumpOnNan] = "yes";
        harvester.answerWith(typeAnswers);
        if (options.dumpPattern && !options.omitsSources) harvester.saveSourceFiles();
        harvester.passNoticesTo(options.notify);
        harvester.flush();
        earlierSpools.removeOrphans();
    }

    CollectorOptions options;
    collector::EarlierSpools earlierSpools;
    TraceBuilder builder;
    Harvester harvester;
    collector::TypeAnswers typeAnswers{builder, harvester.folder().path()};
    UniqueFd presence;
    spool::Schedule schedule;
    /// What stopped poll(), for finish() to report.
    std::exception_ptr failure;
};

Collector::Collector(CollectorOptions options) {
    const spool::Settings settings = settingsFor(options);
    m_impl = std::make_unique<Impl>(std::move(options), settings);
}

Collector::~Collector() = default;

std::vector<std::pair<std::string, std::string>> Collector::environment() const {
    return {{spool::kFolderVariable, m_impl->harvester.folder().path()}};
}

std::chrono::milliseconds Collector::poll() {
    if (m_impl->failure) return 1s;
    try {
        const Time now = spool::now();
        const bool caughtUp = m_impl->harvester.read(now);
        m_impl->harvester.flushIfDue(now);
        return caughtUp ? kPollInterval : 0ms;
    } catch (const std::exception&) {
        m_impl->failure = std::current_exception();
        return 1s;
    }
}

CollectedCapture Collector::finish(ProgramEnd end) {
    if (m_impl->failure) std::rethrow_exception(m_impl->failure);
    m_impl->builder.info().ending = endingOf(end);
    CollectedCapture capture = finishCapture(m_impl->harvester, m_impl->options.output);
    m_impl->earlierSpools.removeOrphans();
    return capture;
}

void Collector::abandon() noexcept {
    m_impl->harvester.folder().remove();
    m_impl->builder.abandon();
}

std::vector<std::string> partialCapturesIn(const std::vector<std::string>& paths) {
    std::vector<std::string> files;
    for (const std::string& path : paths) {
        std::error_code error;
        std::filesystem::directory_iterator entry(path, error);
        if (error) files.push_back(path);
        for (; !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
            if (entry->path().extension() == ".partial") files.push_back(entry->path());
        }
    }
    return files;
}

bool canRecoverCapture(const std::filesystem::path& partial) {
    const std::optional<Checkpoint> checkpoint = readCheckpoint(partial);
    const auto folder = checkpoint ? SpoolFolder::claim(checkpoint->info.spoolFolder, partial) : std::nullopt;
    return folder && !folder->isInUse();
}

CollectedCapture recoverCapture(const std::filesystem::path& partial, const std::filesystem::path& output) {
    const std::optional<Checkpoint> checkpoint = readCheckpoint(partial);
    if (!checkpoint) {
        throw Error(
            fmt::format("'{}' is not a partial capture whose collector has died, so there is nothing to "
                        "recover.",
                        partial.string()));
    }
    const std::optional<SpoolFolder> folder = SpoolFolder::claim(checkpoint->info.spoolFolder, partial);
    if (!folder) {
        throw Error(fmt::format("The spool of '{}' is not on this machine; open the file as it is.",
                                partial.string()));
    }
    if (folder->isInUse()) {
        throw Error(fmt::format(
            "The program recorded in '{}' is still running; recover the capture once it has ended.",
            partial.string()));
    }
    // Carrying on cuts the file back to its checkpoint, which only a spool that can be read makes up for.
    if (!collector::CheckpointStore(folder->path()).load(checkpoint->state)) {
        throw Error(fmt::format(
            "Its spool '{}' is damaged, or was made by another release of Lanescope, which can recover it.",
            folder->path()));
    }
    TraceBuilder builder(partial, output);
    Harvester harvester(builder, *folder);
    harvester.restore(checkpoint->state);
    return finishCapture(harvester, output);
}

}  // namespace lanescope
