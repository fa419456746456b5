#include "core/import/sources.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/base/text.h"
#include "core/import/importers.h"
#include "core/lsc/format.h"

namespace lanescope::import {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

/// rocprofv3 writes HOST/PID_*.csv, and TensorBoard plugins/profile/DATE/*.json.gz.
constexpr int kDeepestFolder = 4;
constexpr std::size_t kMostFilesInFolder = 20'000;

std::string_view whyNoTrace(const fs::path& path, std::string_view head) {
    if (head.empty()) return "it is empty";
    if (head.starts_with("NVIDIA Tegra Profiler Report") ||
        isOneOf(path.extension().native(), {".nsys-rep", ".qdrep"}))
        return "it is a report of Nsight Systems, whose format is closed; export it with 'nsys export --type "
               "sqlite FILE', and open the .sqlite file";
    if (head.starts_with("PK\x03\x04"))
        return "it is a zip archive or a workbook; unpack it, or save it as CSV";
    if (head.substr(std::min<std::size_t>(257, head.size())).starts_with("ustar"))
        return "it is a tar archive; unpack it first";
    for (const std::string_view mark : {"\x28\xb5\x2f\xfd"sv,
                                        "\xfd"
                                        "7zXZ"sv,
                                        "BZh"sv, "\x1f\x8b"sv}) {
        if (head.starts_with(mark)) return "it is packed in another way than once with gzip; unpack it first";
    }
    if (head.starts_with("version https://git-lfs"))
        return "it is a Git LFS pointer; fetch the file with 'git lfs pull'";
    if (path.native().ends_with(".xplane.pb"))
        return "it is TensorFlow's raw profile; open the .trace.json.gz beside it";
    if (isStatisticsCsv(head))
        return "it is a table of totals, with no timeline; open the run's trace files or their folder";
    if (isIncompleteCsv(head))
        return "it is a table that lacks the column of the names, the starts or the ends of its events";
    if (head.starts_with("//") && contains(head, "//==API Trace=="))
        return "it is a graphics frame trace of CodeXL, and only compute traces are read";
    if (hasRecordsOfAnotherLayout(head))
        return "it starts like a binary replay log of RCCL, but fits neither of the two layouts that are "
               "known; "
               "log as text, with a name that ends in .json";
    return "it is not a trace in a format that Lanescope reads: .lsc, Chrome or rocprof JSON, rocprof CSV, "
           "SQLite, Perfetto, .atp, or a log of RCCL or NCCL";
}

/// A log's line may start with a bracket too: "[rank0]:", or a time.
bool startsAsJson(std::string_view text) {
    const std::string_view rest = trimmed(text, "[ \t\r\n,");
    return rest.starts_with('{') && trimmed(rest.substr(1)).starts_with('"');
}

/// A program may print much before it turns to the library. Only a file that the user named is read to its
/// end.
bool holdsDebugLog(const fs::path& path, std::string_view head, bool isFromFolder, const Progress& progress) {
    if (isDebugLog(head)) return true;
    return !isFromFolder && head.size() >= kHeadSize / 2 && !contains(head, "\0"sv) &&
           isDebugLog(Input(path, progress).text());
}

Format formatOf(const fs::path& path, std::string_view head, bool isFromFolder, const Progress& progress) {
    if (head.starts_with(lsc::kMagic)) return Format::Lsc;
    if (head.starts_with("SQLite format 3\0"sv)) return Format::Sqlite;
    if (isReplayLogBinary(head)) return Format::ReplayLogBinary;
    if (isReplayLogText(head)) return Format::ReplayLogText;
    if (isPerfetto(head)) return Format::Perfetto;
    if (isAtp(path, head)) return Format::Atp;
    // A spreadsheet's empty first row starts with a comma, as a fragment of JSON does.
    const std::string_view text = trimmed(head, " \t\r\n,");
    const bool isObject = text.starts_with('{');
    if (!isObject && isOwnCsv(head)) return Format::OwnCsv;
    if (!isObject && isRocprofCsv(head)) return Format::RocprofCsv;
    if (!startsAsJson(text) && holdsDebugLog(path, head, isFromFolder, progress)) return Format::DebugLog;
    if (isObject || text.starts_with('[')) return Format::Json;
    throw NotATrace(refusalOf(path, whyNoTrace(path, head)));
}

/// What all files of one run start with. Nothing for a CSV file whose name does not say.
std::optional<std::string> runNameOf(const fs::path& path, Format format) {
    fs::path name = path.filename();
    if (name.extension() == ".gz") name = name.stem();
    // What follows the last dot of a log's name is often its process or its host.
    if (format >= Format::ReplayLogBinary && !isOneOf(name.extension().native(), {".json", ".bin"}))
        return name;
    std::string stem = name.stem();
    for (const std::string_view ending :
         {"results", "agent_info", "kernel_trace", "hip_api_trace", "hsa_api_trace", "marker_api_trace",
          "rccl_api_trace", "rccl_trace", "rocdecode_api_trace", "rocjpeg_api_trace", "memory_copy_trace",
          "memory_allocation_trace", "scratch_memory_trace", "counter_collection"}) {
        if (stem.ends_with(ending))
            return std::string(trimmed(stem.substr(0, stem.size() - ending.size()), "_"));
    }
    // The first rocprof writes NAME.csv beside NAME.db and NAME.json.
    std::error_code ignored;
    const auto hasTwin = [&](const char* extension) {
        return fs::exists(path.parent_path() / (stem + extension), ignored);
    };
    return format != Format::RocprofCsv || hasTwin(".db") || hasTwin(".json") ? std::optional(stem)
                                                                              : std::nullopt;
}

class SourceFinder {
public:
    explicit SourceFinder(const Progress& progress) : m_progress(progress) {}

    void addFile(const fs::path& path, bool isFromFolder) {
        m_progress.reach(0.0);
        const std::string head = readHead(path);
        const Format format = formatOf(path, head, isFromFolder, m_progress);
        if (!isNew(path)) return;
        Source source{format, {path}, path.filename(), isFromFolder};
        if (format == Format::Atp) {
            source.files = atpFilesOf(path);
            source.name = source.files.front().filename();
            for (const fs::path& file : source.files) isNew(file);
        }
        const std::optional<std::string> name = runNameOf(source.files.front(), format);
        const fs::path folder = fs::absolute(path).lexically_normal().parent_path();
        // Files of rocprofv2, and renamed ones, are one run until a table comes twice.
        const std::size_t repeat = name ? 0 : m_tableCounts[{folder, head.substr(0, head.find('\n'))}]++;
        const Run run{folder, name.value_or(""), repeat};
        if (format == Format::RocprofCsv) {
            const auto [entry, isFirst] = m_csvRuns.try_emplace(run, m_found.size());
            if (!isFirst) return addTable(m_found[entry->second].second, path, run);
        }
        m_found.emplace_back(run, std::move(source));
    }

    void addFolder(const fs::path& folder) {
        std::vector<fs::path> files;
        std::error_code error;
        for (fs::recursive_directory_iterator
                 entry(folder, fs::directory_options::skip_permission_denied, error),
             end;
             !error && entry != end; entry.increment(error)) {
            m_progress.reach(0.0);
            const bool isHidden = entry->path().filename().native().starts_with('.');
            if (isHidden || entry.depth() >= kDeepestFolder) entry.disable_recursion_pending();
            std::error_code ignored;
            if (!isHidden && entry->is_regular_file(ignored)) files.push_back(entry->path());
            if (files.size() > kMostFilesInFolder)
                throw Error(
                    refusalOf(folder, fmt::format("it holds more than {} files; name the folder of one run",
                                                  kMostFilesInFolder)));
        }
        if (error) throw Error(refusalOf(folder, error.message()));
        std::ranges::sort(files);
        bool hasTrace = false;
        std::string advice;
        for (const fs::path& file : files) {
            try {
                addFile(file, true);
                hasTrace = true;
            } catch (const NotATrace& refusal) {
                if (file.extension() == ".nsys-rep") advice = refusal.what();
            } catch (const Error& failure) {
                m_warnings.emplace_back(failure.what());
            }
        }
        if (!hasTrace)
            throw Error(!advice.empty() ? advice : refusalOf(folder, "it is a folder with no trace in it"));
    }

    Sources finish() {
        // A tool that wrote one run in several formats would else have it counted several times.
        std::map<Run, const Source*> best;
        for (const auto& [run, source] : m_found) {
            if (!source.isFromFolder) continue;
            const Source*& chosen = best[run];
            if (!chosen || source.format < chosen->format) chosen = &source;
        }
        Sources sources{{}, std::move(m_warnings)};
        // A job's output often lies beside its traces, and tells of the same calls.
        const bool hasTraces =
            std::ranges::any_of(m_found, [](const auto& it) { return it.second.format != Format::DebugLog; });
        std::vector<std::string> logs;
        for (const auto& [run, source] : m_found) {
            if (source.isFromFolder && source.format == Format::DebugLog && hasTraces) {
                logs.push_back(source.name);
            } else if (!source.isFromFolder || best[run] == &source) {
                sources.list.push_back(source);
            } else {
                sources.warnings.push_back(
                    fmt::format("'{}' is left out, as the same run as '{}'; name it to open it.", source.name,
                                best[run]->name));
            }
        }
        if (!logs.empty()) {
            sources.warnings.push_back(
                fmt::format("The folder has traces, so its {} left out, such as '{}'; name a log to open it.",
                            formatCount(logs.size(), "debug log is", "debug logs are"), logs.front()));
        }
        return sources;
    }

private:
    using Run = std::tuple<fs::path, std::string, std::size_t>;

    bool isNew(const fs::path& path) {
        std::error_code ignored;
        return m_seen.insert(fs::weakly_canonical(path, ignored)).second;
    }

    static void addTable(Source& source, const fs::path& path, const Run& run) {
        source.files.push_back(path);
        const auto& [folder, name, repeat] = run;
        source.name = name.empty() ? (folder.filename() / "*.csv").string() : name + "_*.csv";
    }

    const Progress& m_progress;
    std::vector<std::pair<Run, Source>> m_found;
    std::set<fs::path> m_seen;
    std::map<Run, std::size_t> m_csvRuns;
    std::map<std::pair<fs::path, std::string>, std::size_t> m_tableCounts;
    std::vector<std::string> m_warnings;
};

}  // namespace

Sources findSources(std::span<const fs::path> paths, const Progress& progress) {
    SourceFinder finder(progress);
    for (const fs::path& path : paths) {
        std::error_code ignored;
        fs::is_directory(path, ignored) ? finder.addFolder(path) : finder.addFile(path, false);
    }
    return finder.finish();
}

}  // namespace lanescope::import
