#pragma once

#include <QObject>

#include "core/lanes/launch_study.h"

namespace lanescope {

class BackgroundJob;
class LaneDebugger;

/// Keeps the launch's profile and the selected wave's path, which take runs of their own.
class LaneStudies : public QObject {
    Q_OBJECT

public:
    LaneStudies(LaneDebugger& debugger, QObject* parent);

    /// Null while they are being made, and for a live program.
    const std::shared_ptr<const LaunchProfile>& profile() const { return m_profile; }
    const std::shared_ptr<const WavePath>& path() const { return m_path; }

signals:
    void profileChanged();
    void pathChanged();

private:
    void follow();

    LaneDebugger& m_debugger;
    BackgroundJob* m_profileJob;
    BackgroundJob* m_pathJob;
    std::shared_ptr<const LaunchStudy> m_study;
    std::shared_ptr<const LaunchProfile> m_profile;
    std::shared_ptr<const WavePath> m_path;
    /// What the last path was asked for with.
    ThreadNumber m_thread = 0;
    std::uint64_t m_steps = 0;
};

}  // namespace lanescope
