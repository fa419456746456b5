#include "capture/guest/graph_capture.h"

#include <array>
#include <atomic>

namespace lanescope::guest {
namespace {

constinit std::array<std::atomic<CaptureQuery>, toNumber(Api::Cuda) + 1> queries{};

}  // namespace

void offerCaptureQuery(Api api, CaptureQuery query) {
    queries[toNumber(api)] = query;
}

std::uint64_t graphCaptureOf(Handle stream) {
    for (const std::atomic<CaptureQuery>& offered : queries) {
        const CaptureQuery query = offered.load(std::memory_order_acquire);
        if (const std::uint64_t capture = query ? query(stream) : 0) return capture;
    }
    return 0;
}

}  // namespace lanescope::guest
