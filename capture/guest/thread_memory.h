#pragma once

// A library that is opened late, as a layer or by injection, can have only about a kilobyte of thread
// variables of the kind that costs nothing to reach. So larger ones are on the heap.

#include <cstddef>

namespace lanescope::guest {

/// Points `owner`, a thread's variable, at `size` bytes of zeros, unless there is no room. When the thread
/// ends, they are freed and it is made null again.
void allocateForThread(void*& owner, std::size_t size);

}  // namespace lanescope::guest
