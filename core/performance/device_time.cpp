#include "core/performance/device_time.h"

namespace lanescope {

DeviceTimeMeter::DeviceTimeMeter(TimeRange range, TimeRange plotted) : m_range(range) {
    for (DeviceTime::OfClass& time : m_time.classes) time.overTime = Series(plotted);
}

void DeviceTimeMeter::add(TimeRange work, WorkClass workClass) {
    work = work.clippedTo(m_range);
    if (work.length() == 0) return;
    advanceTo(work.begin);
    Time& end = m_ends[toNumber(workClass)];
    end = std::max(end, work.end);
}

void DeviceTimeMeter::advanceTo(Time time) {
    Time coveredOnce = m_counted;
    Time coveredTwice = m_counted;
    for (std::size_t index = 0; index < kWorkClassCount; ++index) {
        const Time end = std::min(m_ends[index], time);
        if (end <= m_counted) continue;
        DeviceTime::OfClass& own = m_time.classes[index];
        own.busy += end - m_counted;
        coveredTwice = std::max(coveredTwice, std::min(end, coveredOnce));
        if (end <= coveredOnce) continue;
        own.exposed += end - coveredOnce;
        own.overTime.cover({coveredOnce, end});
        coveredOnce = end;
    }
    m_time.busy += coveredOnce - m_counted;
    m_time.overlap += coveredTwice - m_counted;
    m_counted = time;
}

DeviceTime DeviceTimeMeter::finish() && {
    advanceTo(m_range.end);
    return std::move(m_time);
}

}  // namespace lanescope
