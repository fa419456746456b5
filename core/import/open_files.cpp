#include "core/import/open_files.h"
#include "core/extract/launch_folder.h"

#include "core/exchange/json_cursor.h"
#include "core/import/importers.h"
#include "core/import/merger.h"
#include "core/import/sources.h"
#include "core/lsc/reader.h"

namespace lanescope {
namespace import {
namespace {

using TracePointer = std::shared_ptr<const Trace>;

TracePointer openLsc(const std::filesystem::path& path, OpenOptions options, const Progress& progress) {
    RandomAccessFile file = openForReading(path);
    Progress rest = progress;
    if (!lsc::isLsc(file)) {
        Input input(path, progress);
        file = input.takeFile();
        rest = input.progress();
    }
    options.progress = [&](double share) { rest.reach(share); };
    return std::make_shared<const Trace>(lsc::readLsc(std::move(file), options));
}

void read(const Source& source, Assembler& assembler, const Progress& progress) {
    if (source.format == Format::Atp) return importAtp(source.files, assembler, progress);
    if (source.format == Format::RocprofCsv) return importRocprofCsv(source.files, assembler, progress);
    const Input input(source.files.front(), progress);
    switch (source.format) {
    case Format::Sqlite: importSqlite(input, assembler); break;
    case Format::Perfetto: importPerfetto(input, assembler); break;
    case Format::OwnCsv: importOwnCsv(input, assembler); break;
    case Format::ReplayLogBinary: importReplayLogBinary(input, assembler); break;
    case Format::ReplayLogText: importReplayLogText(input, assembler); break;
    case Format::DebugLog: importDebugLog(input, assembler); break;
    default: importJson(input, assembler);
    }
    for (const std::string& warning : input.warnings()) assembler.warn(warning);
}

TracePointer open(const Source& source, std::span<const std::string> warnings, const OpenOptions& options,
                  const Progress& progress) {
    constexpr double kReadingShare = 0.8;
    if (source.format == Format::Lsc) return openLsc(source.files.front(), options, progress);
    Assembler assembler;
    try {
        read(source, assembler, progress.part(0, kReadingShare));
    } catch (const OverLimit& limit) {
        throw Error(refusalOf(source.files.front(), limit.what()));
    }
    for (const std::string& warning : warnings) assembler.warn(warning);
    return assembler.finish(source.name, progress.part(kReadingShare, 1));
}

TracePointer merge(const Sources& sources, const OpenOptions& options, const Progress& progress) {
    constexpr double kIndexingShare = 0.1;
    Merger merger;
    for (const std::string& warning : sources.warnings) merger.warn(warning);
    std::string refusal;
    const Progress reading = progress.part(0, 1 - kIndexingShare);
    const std::size_t count = sources.list.size();
    for (std::size_t i = 0; i < count; ++i) {
        const Source& source = sources.list[i];
        const Progress stage = reading.part(Progress::shareOf(i, count), Progress::shareOf(i + 1, count));
        TracePointer trace;
        try {
            trace = open(source, {}, options, stage.part(0, 0.6));
        } catch (const NotATrace& error) {
            if (!source.isFromFolder) throw;
            refusal = error.what();
            continue;
        }
        merger.add(std::move(trace), source.name, stage.part(0.6, 1));
    }
    if (merger.isEmpty()) throw Error(refusal);
    return merger.finish(progress.part(1 - kIndexingShare, 1));
}

}  // namespace
}  // namespace import

std::shared_ptr<const Trace> openFiles(std::span<const std::filesystem::path> paths,
                                       const OpenOptions& options) {
    if (paths.empty()) throw Error("Name a file to open.");
    const Progress progress(options.stop, options.progress);
    if (paths.size() == 1 && isLaunchFolder(paths.front())) return openLaunchFolder(paths.front(), progress);
    const import::Sources sources = import::findSources(paths, progress.withoutReports());
    const import::Source& first = sources.list.front();
    // A capture is opened in place, and so cannot take on the warnings about its folder.
    if (sources.list.size() == 1 && (first.format != import::Format::Lsc || sources.warnings.empty()))
        return import::open(first, sources.warnings, options, progress);
    return import::merge(sources, options, progress);
}

}  // namespace lanescope
