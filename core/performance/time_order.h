#pragma once

#include <functional>
#include <stop_token>

#include "core/performance/idle_time.h"
#include "core/trace/external_sorter.h"
#include "core/trace/trace.h"

namespace lanescope {

/// Puts work, and the starts of the calls of timed work, into the order of time.
class TimeOrder {
public:
    explicit TimeOrder(const Trace& trace) : m_trace(trace) {}

    void add(const Work& work);
    /// Once. A call comes before its work, whatever the clocks say. Throws Error or Cancelled.
    void visit(const std::function<void(TrackId device, Time)>& visitCall,
               const std::function<void(const TimedWork&)>& visitWork, const std::stop_token& stop);

private:
    struct Call {
        Time start;
        TrackId device;

        bool operator<(const Call& other) const { return start < other.start; }
    };

    const Trace& m_trace;
    ExternalSorter<TimedWork> m_work;
    ExternalSorter<Call> m_calls;
    /// The last call's name, and whether it launches a graph.
    StringId m_callName = StringId::Empty;
    bool m_isOfGraph = false;
};

}  // namespace lanescope
