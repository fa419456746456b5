#pragma once

// One for each format of docs/exports.md. They throw Error or Cancelled.

#include "core/export/export.h"
#include "core/export/output_file.h"
#include "core/export/rows.h"

namespace lanescope::exporting {

void writeAtp(Rows& rows, OutputFile& output);
void writeChrome(Rows& rows, OutputFile& output);
void writeCsv(Rows& rows, OutputFile& output);
void writePerfetto(Rows& rows, OutputFile& output);
/// `path` must not exist.
void writeSqlite(Rows& rows, const std::filesystem::path& path);

/// As exportTrace().
std::vector<std::filesystem::path> writeReplayLogs(const Trace& trace, const std::filesystem::path& path,
                                                   const ExportOptions& options);

}  // namespace lanescope::exporting
