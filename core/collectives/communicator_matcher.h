#pragma once

#include "core/collectives/sequencer.h"

namespace lanescope::collectives {

/// Finds which members of which ranks are one communicator, and sets Member::communicator and Member::rank.
/// Seats count in `drafts`.
std::vector<Communicator> matchCommunicators(const Trace& trace, std::vector<RankDraft>& drafts);

}  // namespace lanescope::collectives
