#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string_view>
#include <vector>

#include "core/trace/event.h"

namespace lanescope {

class Trace;

enum class ExportFormat : std::uint8_t {
    Lsc,
    Chrome,
    Perfetto,
    Atp,
    Csv,
    Sqlite,
    /// RCCL's replay logs. RcclBinary keeps the layout of a binary source, and is else the newer, B.
    RcclText,
    RcclBinary,
    RcclBinaryA,
    RcclBinaryB
};

struct ExportFormatName {
    ExportFormat format;
    /// Without its dot. It is also the format's name on the command line.
    std::string_view extension;
    std::string_view title;
};

inline constexpr std::array<ExportFormatName, 6> kExportFormats{{
    {ExportFormat::Lsc, "lsc", "Lanescope capture"},
    {ExportFormat::Chrome, "json", "Chrome JSON"},
    {ExportFormat::Perfetto, "pftrace", "Perfetto trace"},
    {ExportFormat::Atp, "atp", "Radeon Compute Profiler trace"},
    {ExportFormat::Csv, "csv", "CSV table"},
    {ExportFormat::Sqlite, "sqlite", "SQLite database"},
}};

/// For an extension, with or without its dot and in either case, or a word such as "chrome" or "perfetto".
std::optional<ExportFormat> exportFormatNamed(std::string_view name);
/// By the extension, or the one before ".gz".
std::optional<ExportFormat> exportFormatOf(const std::filesystem::path& path);

struct ExportOptions {
    ExportFormat format = ExportFormat::Lsc;
    /// An event that overlaps it is written whole.
    TimeRange range;
    std::stop_token stop;
    /// Is given the share done, from 0 to 1.
    std::function<void(double)> progress;
};

/// A name that ends in ".gz" is packed with gzip. A file that is there stays as it is until the new one is
/// whole. Returns what it wrote: that path, or for replay logs one beside it for each of several processes.
/// Throws Error or Cancelled.
std::vector<std::filesystem::path> exportTrace(const Trace& trace, const std::filesystem::path& path,
                                               const ExportOptions& options);

}  // namespace lanescope
