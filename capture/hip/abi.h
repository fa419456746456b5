#pragma once

// The little of HIP's public binary interface that the recorder needs. It includes no HIP header, so that one
// build serves every release, and names only what has been the same in all of them.

#include <cstdint>

#include "capture/guest/handle.h"
#include "core/base/dim3.h"

namespace lanescope::hip {

using guest::addressOf;
using guest::Handle;
using guest::valueAt;

enum Status : std::int32_t {
    kSuccess = 0,
    kNotReady = 600,
    kNotSupported = 801,
    kCaptureInvalidated = 901,
    kCaptureUnjoined = 904,
    kGraphUpdateFailed = 910,
};

enum CopyKind : std::int32_t { kHostToHost, kHostToDevice, kDeviceToHost, kDeviceToDevice, kAnyDirection };

inline constexpr std::uint64_t kLegacyStream = 1;
inline constexpr std::uint64_t kPerThreadStream = 2;

struct Extent {
    std::uint64_t width, height, depth;

    std::uint64_t volume() const { return width * height * depth; }
};

struct PitchedPointer {
    Handle pointer;
    std::uint64_t pitch, width, height;
};

struct ChannelFormat {
    std::int32_t x, y, z, w, kind;
};

/// HIP_ARRAY_DESCRIPTOR
struct ArrayDescriptor {
    std::uint64_t width, height;
    std::uint32_t format, channels;
};

/// HIP_ARRAY3D_DESCRIPTOR
struct VolumeDescriptor {
    Extent extent;
    std::uint32_t format, channels, flags;
};

struct MemoryLocation {
    std::int32_t type, id;
};

struct IpcHandle {
    char reserved[64];
};

/// hipLaunchParams
struct StubLaunchParameters {
    Handle function;
    Dim3 grid, block;
    Handle arguments;
    std::uint64_t dynamicLds;
    Handle stream;
};

/// hipFunctionLaunchParams
struct HandleLaunchParameters {
    Handle function;
    Dim3 grid, block;
    std::uint32_t dynamicLds;
    Handle stream;
    Handle arguments;
};

/// hipLaunchConfig_t with a 64-bit `Size`, and HIP_LAUNCH_CONFIG with a 32-bit one.
template <class Size>
struct LaunchConfig {
    Dim3 grid, block;
    Size dynamicLds;
    Handle stream;
    Handle attributes;
    std::uint32_t attributeCount;
};

/// hipKernelNodeParams
struct KernelNodeParameters {
    Dim3 block;
    Handle extra;
    Handle function;
    Dim3 grid;
    Handle arguments;
    std::uint32_t dynamicLds;
};

/// hipMemAllocNodeParams
struct MemoryNodeParameters {
    std::int32_t allocationType, handleTypes;
    MemoryLocation location;
    char otherPoolProperties[72];
    Handle accesses;
    std::uint64_t accessCount;
    std::uint64_t size;
    Handle address;
};

/// hipGraphNodeType, from ROCm 5.3.
enum NodeType : std::int32_t {
    kKernelNode = 0,
    kCopyNode,
    kFillNode,
    kHostNode,
    kChildGraphNode,
    kEmptyNode,
    kWaitNode,
    kRecordNode,
    kAllocationNode = 10,
    kReleaseNode = 11
};

/// The start of hipGraphNodeParams. The type's own parameters begin at `rest`.
struct AnyNodeParameters {
    NodeType type;
    std::int32_t reserved[3];
    Handle rest;
};

/// The start of hipMemAllocationProp, from ROCm 6.
struct PhysicalMemoryProperties {
    std::int32_t allocationType, handleType;
    MemoryLocation location;
};

}  // namespace lanescope::hip
