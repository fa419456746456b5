#pragma once

// A device that can run the test's kernels. The runtimes are opened when they are first needed, so the
// command line depends on none. Every failure is an Error.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "capture/babel/kernels.h"
#include "core/base/bytes.h"
#include "core/trace/capture_info.h"

namespace lanescope::babel {

struct DeviceFacts {
    Api api = Api::Hip;
    /// Among the API's devices. OpenCL's count on through all platforms.
    std::uint32_t number = 0;
    std::string name;
    /// Empty if unknown.
    std::string pciAddress;
    std::uint64_t memory = 0;
    /// The largest cache; 0 if unknown.
    std::uint64_t cache = 0;
    std::uint32_t units = 0;
    std::uint32_t maxGroupSize = 0;
    bool isCpu = false;
    bool isEmulated = false;
};

enum class Buffer : std::uint8_t { A, B, C, Table, Out };
inline constexpr std::size_t kBufferCount = 5;

/// One thread makes it, uses it and ends it.
class Device {
public:
    virtual ~Device() = default;

    /// How much can be allocated in all, and at once.
    struct Room {
        std::uint64_t total = 0;
        std::uint64_t piece = 0;
    };
    virtual Room room() = 0;
    /// These two once, before the rest. The sizes are by Buffer.
    virtual void compile(const Shape& shape) = 0;
    virtual void allocate(const std::array<std::uint64_t, kBufferCount>& sizes) = 0;

    // These two return at once.
    virtual void launch(Kernel kernel, std::uint64_t groups, std::uint64_t elements) = 0;
    /// With the runtime's own function.
    virtual void copy(Buffer to, Buffer from, std::uint64_t size) = 0;

    // These wait for all earlier work.
    virtual void finish() = 0;
    virtual void write(Buffer to, std::uint64_t offset, ByteView bytes) = 0;
    virtual void read(Buffer from, std::uint64_t offset, std::span<std::byte> into) = 0;
};

/// Throws Error, which says why, if the API has none.
std::vector<DeviceFacts> listDevices(Api api);
std::unique_ptr<Device> openDevice(const DeviceFacts& facts);

// The parts of those two, in module_device.cpp for HIP and CUDA, and in opencl_device.cpp.
std::vector<DeviceFacts> listModuleDevices(Api api);
std::unique_ptr<Device> openModuleDevice(const DeviceFacts& facts);
std::vector<DeviceFacts> listOpenClDevices();
std::unique_ptr<Device> openOpenClDevice(const DeviceFacts& facts);

/// AMD's runtimes do not report the cache in front of the memory. 0 for an architecture that is not known.
std::uint64_t lastCacheOfAmd(std::string_view architecture);

/// "HIP device 0 (AMD Instinct MI300X)".
std::string describe(const DeviceFacts& facts);

}  // namespace lanescope::babel
