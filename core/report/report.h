#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "core/base/progress.h"
#include "core/report/document.h"
#include "core/trace/trace.h"

namespace lanescope::report {

/// A place that the user marked, and what they wrote of it.
struct Remark {
    TimeRange range{0, 0};
    std::string note;
};

struct Request {
    /// The names of the files.
    std::string title;
    TimeRange range;
    /// An earlier run to compare with, if any.
    std::shared_ptr<const Trace> baseline;
    std::vector<Remark> remarks;
};

enum class Format : std::uint8_t { Html, Pdf };

/// By its extension.
std::optional<Format> formatOf(const std::filesystem::path& path);

/// Analyses the trace, and sets out all that was found, the findings first. Throws Error or Cancelled.
Document makeReport(const Trace& trace, const Request& request, const std::stop_token& stop = {},
                    const Progress::Listener& listener = {});

/// One page that needs nothing else, and can load nothing else.
std::string toHtml(const Document& document);

/// For a terminal: no pictures, no minor columns, and at most `rows` rows of a table.
std::string toText(const Section& section, Time origin, std::size_t rows);

}  // namespace lanescope::report
