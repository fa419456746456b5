#pragma once

#include <sys/resource.h>

#include <QApplication>

#include "widgets/common/background_job.h"

namespace lanescope {

inline std::uint64_t peakMemory() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

/// Runs the window until the jobs under `part` are done and what they changed is painted.
inline void finishWork(const QObject& part) {
    do {
        QApplication::processEvents(hasBusyJobs(part) ? QEventLoop::WaitForMoreEvents
                                                      : QEventLoop::AllEvents);
    } while (hasBusyJobs(part));
    QApplication::processEvents();
}

}  // namespace lanescope
