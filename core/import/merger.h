#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/base/progress.h"
#include "core/collectives/clocks.h"
#include "core/lsc/trace_builder.h"

namespace lanescope::import {

/// Joins traces into one timeline, on the clock of the first. Each keeps its own processes.
class Merger {
public:
    /// Throws Error or Cancelled.
    void add(std::shared_ptr<const Trace> trace, const std::string& name, const Progress& progress);
    void warn(std::string sentence) { m_warnings.push_back(std::move(sentence)); }
    bool isEmpty() const { return !m_first && m_count == 0; }
    std::shared_ptr<const Trace> finish(const Progress& progress);

private:
    void copy(const std::shared_ptr<const Trace>& file, const std::string& name, const Progress& progress);
    struct Placement {
        Time shift = 0;
        /// The part of that which its collectives ask for.
        Time correction = 0;
    };
    Placement place(const std::shared_ptr<const Trace>& file, const std::string& name,
                    const Progress& progress);
    void addInfo(const Trace& trace, const std::string& name);

    TraceBuilder m_builder;
    collectives::FileAligner m_aligner;
    /// It waits for a second, since one trace needs no copy.
    std::shared_ptr<const Trace> m_first;
    std::string m_firstName;
    std::uint64_t m_count = 0;
    std::optional<TimeRange> m_span;
    /// As property::kClockOrigin.
    std::optional<Time> m_origin;
    std::vector<std::string> m_warnings;
};

}  // namespace lanescope::import
