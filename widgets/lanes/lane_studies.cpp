#include "widgets/lanes/lane_studies.h"

#include <algorithm>

#include "widgets/common/background_job.h"
#include "widgets/lanes/lane_debugger.h"

namespace lanescope {
namespace {

constexpr std::uint64_t kFirstSteps = 1 << 21;
constexpr std::uint64_t kMostSteps = 1 << 25;

}  // namespace

LaneStudies::LaneStudies(LaneDebugger& debugger, QObject* parent)
    : QObject(parent),
      m_debugger(debugger),
      m_profileJob(new BackgroundJob(this)),
      m_pathJob(new BackgroundJob(this)) {
    connect(&debugger, &LaneDebugger::snapshotChanged, this, &LaneStudies::follow);
}

void LaneStudies::follow() {
    const std::shared_ptr<const LaneSnapshot>& now = m_debugger.snapshot();
    if (const auto study = now ? now->study : nullptr; study != m_study) {
        m_study = study;
        m_thread = 0;
        m_profile.reset();
        m_path.reset();
        m_profileJob->cancel();
        m_pathJob->cancel();
        emit profileChanged();
        emit pathChanged();
        if (study)
            m_profileJob->start([this, study](const std::stop_token& stop) {
                return [this, profile = std::make_shared<const LaunchProfile>(
                                  study->profile(kUsualProfileLength, stop))] {
                    m_profile = profile;
                    emit profileChanged();
                };
            });
    }
    if (!m_study || (now->wave.thread == m_thread && (now->wave.step < m_steps || m_steps == kMostSteps)))
        return;
    m_thread = now->wave.thread;
    m_steps = std::clamp(2 * now->wave.step, kFirstSteps, kMostSteps);
    m_pathJob->start(
        [this, study = m_study, thread = m_thread, steps = m_steps](const std::stop_token& stop) {
            return [this, path = std::make_shared<const WavePath>(study->pathOf(thread, steps, stop))] {
                m_path = path;
                emit pathChanged();
            };
        });
}

}  // namespace lanescope

#include "moc_lane_studies.cpp"
