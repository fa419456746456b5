#pragma once

#include <filesystem>
#include <stop_token>

#include "core/report/report.h"

namespace lanescope {

/// A4 pages. Any thread may call it, once there is a QGuiApplication.
std::string toPdf(const report::Document& document);

/// As HTML or PDF, whole or not at all. Throws Error or Cancelled.
void writeReport(const Trace& trace, const report::Request& request, const std::filesystem::path& path,
                 report::Format format, const std::stop_token& stop = {});

}  // namespace lanescope
