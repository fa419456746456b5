#pragma once

// CUPTI numbers each call of the program's, and its activity records quote that number. So a ticket is made
// from it, and the recorder only has to remember which numbers to leave out.

#include "capture/cuda/driver_call.h"

namespace lanescope::cuda {

/// 0 for work that the device started by itself.
constexpr guest::Ticket ticketOf(std::uint32_t correlation) {
    constexpr guest::Ticket kFromCupti = guest::Ticket{1} << 46;
    return correlation != 0 ? guest::kTicketTag | kFromCupti | correlation : 0;
}

/// For a call that is about to submit work. Gives the program's call its ticket if it is being recorded, and
/// hides the work otherwise.
void beginWork(const DriverCall& call);

/// The recorder's own copies have the number of the launch that they are made for.
void hideTransfers(std::uint32_t correlation);

bool isHidden(EventKind kind, std::uint32_t correlation);

}  // namespace lanescope::cuda
