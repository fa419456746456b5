#include "core/performance/time_order.h"

#include "core/base/error.h"
#include "core/performance/name_meanings.h"

namespace lanescope {

void TimeOrder::add(const Work& work) {
    const Event& event = work.event;
    if (std::exchange(m_callName, work.cause.name) != work.cause.name)
        m_isOfGraph = roleOfCall(m_trace.text(m_callName)) == CallRole::GraphLaunch;
    m_work.add({event.start, event.end, work.cause.start, work.cause.end, work.id.position, work.id.track,
                work.device, event.name, event.flags, work.workClass, m_isOfGraph});
    if (work.isTimed() && work.cause.isKnown())
        m_calls.add({std::min(work.cause.start, event.start), work.device});
}

void TimeOrder::visit(const std::function<void(TrackId, Time)>& visitCall,
                      const std::function<void(const TimedWork&)>& visitWork, const std::stop_token& stop) {
    bool hasCall = m_calls.next();
    while (m_work.next()) {
        if (stop.stop_requested()) throw Cancelled();
        for (; hasCall && m_calls.record().start <= m_work.record().start; hasCall = m_calls.next())
            visitCall(m_calls.record().device, m_calls.record().start);
        visitWork(m_work.record());
    }
}

}  // namespace lanescope
