#pragma once

// The user events that the program has yet to set. Work behind one cannot finish while a dump holds the
// program up. They are followed only with --dump.

#include <span>

#include "capture/opencl/api.h"

namespace lanescope::opencl::data {

bool isAnyUserEventOpen();

/// Whether a command with this wait list is known to be held up by one.
bool waitsForUserEvent(cl_command_queue queue, std::span<const cl_event> waitList);

/// Says that the queue's work did not finish. That is put down to the open events, until one is set.
void noteHeldUp(cl_command_queue queue);

}  // namespace lanescope::opencl::data
