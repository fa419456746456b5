#pragma once

// What a command does, in the form in which a queue and a command buffer both store it.

#include <string_view>

#include "capture/opencl/api.h"
#include "capture/opencl/data/launch.h"
#include "capture/spool/records.h"

namespace lanescope::opencl {

/// A number of bytes, a box of them, or a box of an image's pixels.
class Amount {
public:
    Amount() = default;
    Amount(size_t bytes) : m_bytes(bytes) {}
    Amount(const size_t* region, cl_mem image = nullptr) : m_region(region), m_image(image) {}

    /// For a call that has succeeded, since only then is the image known to be one. 0 if it is unknown.
    std::uint64_t bytes() const;
    bool needsRuntime() const { return m_image != nullptr; }

private:
    size_t m_bytes = 0;
    const size_t* m_region = nullptr;
    cl_mem m_image = nullptr;
};

/// Any command but a kernel.
struct Work {
    EventKind kind = EventKind::Command;
    Amount amount = {};
    CopyDirection direction = CopyDirection::Unknown;
    const void* destination = nullptr;
    const void* source = nullptr;
    std::string_view name = {};

    spool::TransferRecord record() const;
};

inline Work reading(Amount amount) {
    return {EventKind::Copy, amount, CopyDirection::DeviceToHost};
}
inline Work writing(Amount amount) {
    return {EventKind::Copy, amount, CopyDirection::HostToDevice};
}
inline Work copying(Amount amount) {
    return {EventKind::Copy, amount, CopyDirection::DeviceToDevice};
}
inline Work copying(const void* destination, const void* source, size_t bytes) {
    return {EventKind::Copy, bytes, CopyDirection::Unknown, destination, source};
}
inline Work filling(Amount amount) {
    return {EventKind::Fill, amount};
}
inline Work named(std::string_view name, Amount amount = {}) {
    return {.amount = amount, .name = name};
}

/// As the program passes it.
struct NdRange {
    cl_uint dimensions;
    const size_t* offset;
    const size_t* global;
    const size_t* local;

    /// Otherwise the call fails, or launches nothing.
    bool isValid() const { return dimensions >= 1 && dimensions <= 3 && global; }
};

inline constexpr size_t kOne = 1;
inline constexpr NdRange kOneWorkItem{1, nullptr, &kOne, &kOne};

struct Geometry {
    WorkRange range{.size = {1, 1, 1}};
    /// All 0 if it is left to the driver.
    Dim3 block;

    /// Takes those of the arrays that are not null.
    void update(const NdRange& given);
};

/// A LaunchRecord, and what follows it.
struct LaunchBody {
    LaunchBody(const data::KernelLaunch& kernel, const Geometry& geometry);

    std::size_t size() const { return sizeof record + range.size() + arguments.size(); }
    void copyTo(std::byte* place) const;

    spool::LaunchRecord record;
    ByteView range;
    ByteView arguments;
};

}  // namespace lanescope::opencl
