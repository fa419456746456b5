#pragma once

#include "core/lanes/launch_study.h"
#include "core/replay/prepared_launch.h"

namespace lanescope::lanes {

class ReplayStudy final : public LaunchStudy {
public:
    explicit ReplayStudy(std::shared_ptr<const replaying::PreparedLaunch> prepared)
        : m_prepared(std::move(prepared)) {}

    LaunchProfile profile(std::uint64_t mostInstructions, const std::stop_token& stop) const override;
    WavePath pathOf(ThreadNumber thread, std::uint64_t mostSteps, const std::stop_token& stop) const override;

private:
    std::shared_ptr<const replaying::PreparedLaunch> m_prepared;
};

}  // namespace lanescope::lanes
