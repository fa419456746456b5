#include "core/export/export.h"

#include "core/base/strings.h"
#include "core/exchange/trace_copy.h"
#include "core/export/writers.h"

namespace lanescope {
namespace {

namespace fs = std::filesystem;
using namespace exporting;

void writeLsc(const Trace& trace, const fs::path& path, TimeRange range, const Progress& progress) {
    TraceBuilder builder(path);
    copyTrace(trace, builder, {.range = range}, progress);
    builder.info() = exportedInfo(trace);
    builder.finish();
}

}  // namespace

std::optional<ExportFormat> exportFormatNamed(std::string_view name) {
    std::string word(name.substr(name.starts_with('.') ? 1 : 0));
    std::ranges::transform(word, word.begin(), toLower);
    if (isOneOf(word, {"chrome", "chrome-json"})) return ExportFormat::Chrome;
    if (isOneOf(word, {"perfetto", "perfetto-trace"})) return ExportFormat::Perfetto;
    if (isOneOf(word, {"db", "sqlite3"})) return ExportFormat::Sqlite;
    for (const auto& [known, format] : {std::pair("rccl-json", ExportFormat::RcclText),
                                        {"rccl-binary", ExportFormat::RcclBinary},
                                        {"rccl-binary-a", ExportFormat::RcclBinaryA},
                                        {"rccl-binary-b", ExportFormat::RcclBinaryB}}) {
        if (word == known) return format;
    }
    const auto found = std::ranges::find(kExportFormats, word, &ExportFormatName::extension);
    return found != kExportFormats.end() ? std::optional(found->format) : std::nullopt;
}

std::optional<ExportFormat> exportFormatOf(const fs::path& path) {
    return exportFormatNamed((path.extension() == ".gz" ? path.stem() : path).extension().native());
}

std::vector<fs::path> exportTrace(const Trace& trace, const fs::path& path, const ExportOptions& options) {
    if (options.format >= ExportFormat::RcclText) return writeReplayLogs(trace, path, options);
    const Progress progress(options.stop, options.progress);
    OutputFile output(path);
    if (options.format == ExportFormat::Lsc) {
        output.fillWith([&](const fs::path& file) { writeLsc(trace, file, options.range, progress); });
    } else {
        Rows rows(trace, options.range, progress);
        switch (options.format) {
        case ExportFormat::Chrome: writeChrome(rows, output); break;
        case ExportFormat::Perfetto: writePerfetto(rows, output); break;
        case ExportFormat::Atp: writeAtp(rows, output); break;
        case ExportFormat::Csv: writeCsv(rows, output); break;
        default: output.fillWith([&](const fs::path& file) { writeSqlite(rows, file); });
        }
    }
    progress.reach(1.0);
    output.commit();
    return {path};
}

}  // namespace lanescope
