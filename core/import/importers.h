#pragma once

// Each reads one format into an Assembler. They throw NotATrace, OverLimit, Error or Cancelled.

#include <filesystem>
#include <span>
#include <string_view>

#include "core/import/assembler.h"
#include "core/import/input.h"

namespace lanescope::import {

using Paths = std::span<const std::filesystem::path>;

/// Chrome's trace format, or rocprofv3's own.
void importJson(const Input& input, Assembler& assembler);
/// `processes` is where the value of "rocprofiler-sdk-tool" starts.
void importRocprofJson(const Input& input, const char* processes, Assembler& assembler);

void importSqlite(const Input& input, Assembler& assembler);

bool isPerfetto(std::string_view head);
void importPerfetto(const Input& input, Assembler& assembler);

bool isRocprofCsv(std::string_view head);
/// A table of totals, which has no times.
bool isStatisticsCsv(std::string_view head);
/// A table with some of the columns of a trace.
bool isIncompleteCsv(std::string_view head);
/// The files of one run.
void importRocprofCsv(Paths paths, Assembler& assembler, const Progress& progress);

bool isOwnCsv(std::string_view head);
void importOwnCsv(const Input& input, Assembler& assembler);

/// The file, or a part or fragment of one.
bool isAtp(const std::filesystem::path& path, std::string_view head);
/// All the files of the run that this one belongs to, in a fixed order.
std::vector<std::filesystem::path> atpFilesOf(const std::filesystem::path& path);
void importAtp(Paths files, Assembler& assembler, const Progress& progress);

bool isReplayLogText(std::string_view head);
void importReplayLogText(const Input& input, Assembler& assembler);
bool isReplayLogBinary(std::string_view head);
/// It starts as one, and goes on in neither of the known layouts.
bool hasRecordsOfAnotherLayout(std::string_view head);
void importReplayLogBinary(const Input& input, Assembler& assembler);

/// Whether any of its lines is NCCL's or RCCL's.
bool isDebugLog(std::string_view text);
void importDebugLog(const Input& input, Assembler& assembler);

}  // namespace lanescope::import
