#pragma once

// The parts of studyJob() that have files of their own. Each needs Study::operations.

#include <stop_token>

#include "core/collectives/process_tracks.h"
#include "core/collectives/study.h"

namespace lanescope::collectives {

/// `calls` are the ones at which the rank was late.
std::vector<LateCause> findLateCauses(const Trace& trace, const Job& job, const Study& study,
                                      const ProcessTracks& process, std::span<const CallRef> calls);

/// Sets RankTime::communicating and RankTime::overlapped.
void measureOverlap(const Trace& trace, const Job& job, const ProcessTracks& process, std::uint32_t rank,
                    Study& study, const std::stop_token& stop);

Traffic measureTraffic(const Trace& trace, const Job& job, const Study& study);

}  // namespace lanescope::collectives
