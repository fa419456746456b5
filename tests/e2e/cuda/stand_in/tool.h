#pragma once

// A stand-in for NVIDIA's driver and CUPTI, for testing the recorder without a GPU. It knows only the
// functions and kernels of tests/device/programs/driver.cpp, and runs them on the host. Its callbacks and
// records follow those seen from driver 580 and CUDA 13.0. STAND_IN_QUIRK names one way in which it then
// differs.
//
// This is what its driver tells its CUPTI.

#include <cupti.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string_view>

struct CUctx_st {
    std::uint32_t id = 0;
    CUstream defaultStream = nullptr;
};

struct CUstream_st {
    std::uint32_t id = 0;
    CUcontext context = nullptr;
    CUgraph capture = nullptr;
};

namespace stand_in {

struct Work {
    CUpti_ActivityKind kind{};
    const char* kernel = nullptr;
    std::uint64_t bytes = 0;
    CUpti_ActivityMemcpyKind direction{};
    CUstream stream = nullptr;
    std::uint32_t correlation = 0;
    std::uint64_t node = 0;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    /// Set after the times.
    std::shared_ptr<std::atomic<bool>> done = std::make_shared<std::atomic<bool>>();
};

struct Tool {
    void (*callBack)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) = nullptr;
    void (*submitted)(std::shared_ptr<const Work> work) = nullptr;
    std::uint64_t (*clock)() = nullptr;
};

extern Tool tool;

CUstream resolve(CUstream stream);
std::uint64_t idOf(CUgraphNode node);

inline bool hasQuirk(std::string_view quirk) {
    const char* chosen = std::getenv("STAND_IN_QUIRK");
    return chosen && quirk == chosen;
}

}  // namespace stand_in
