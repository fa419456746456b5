#include "core/import/launch_joiner.h"

#include "core/lsc/trace_builder.h"

namespace lanescope::import {

void LaunchJoiner::finish(TraceBuilder& builder, const Progress& progress) {
    constexpr std::uint64_t kLaunchesPerReport = 1 << 14;
    if (m_kernels.size() == 0) return;
    Launch launch;
    bool hasCall = m_calls.next();
    for (std::uint64_t done = 0; m_kernels.next(); ++done) {
        if (done % kLaunchesPerReport == 0) progress.reach(done, m_kernels.size());
        const Work& work = m_kernels.record();
        while (hasCall && m_calls.record().correlation < work.correlation) hasCall = m_calls.next();
        const bool isCalled = hasCall && m_calls.record().correlation == work.correlation;
        launch.callTime = isCalled ? m_calls.record().start : work.start;
        launch.correlation = work.correlation;
        launch.part = work.part;
        launch.kernel = work.kernel;
        launch.stream = work.stream;
        launch.grid = work.geometry.grid;
        launch.block = work.geometry.block;
        launch.workItems = work.geometry.workItems;
        launch.dynamicLds = work.geometry.dynamicLds;
        launch.argumentsMissing = "An imported trace holds no argument bytes.";
        builder.addLaunch(launch);
    }
}

}  // namespace lanescope::import
