#pragma once

#include <malloc.h>

#include <cstddef>

namespace lanescope::test {

/// What this process has allocated and not freed. It is 0 under a sanitizer, which has a heap of its own.
inline std::size_t heapBytes() {
    const auto heap = ::mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

}  // namespace lanescope::test
