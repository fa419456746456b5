#pragma once

// The little of NVTX's binary interface that the recorder needs, so that it builds without NVIDIA's headers.
// Versions 2 and 3 share it.

#include <cstddef>
#include <cstdint>

namespace lanescope::markers::nvtx {

/// What a push or a pop returns when no tool is attached.
inline constexpr int kNoPushPopTracking = -2;

inline constexpr std::uint32_t kCallbacksTable = 1;

enum Module : std::int32_t { kCore = 1, kCuda = 2, kOpenCl = 3, kCudaRuntime = 4, kDomains = 5 };

// The places of functions in their modules' tables. A function for wide text follows the one named here.
enum CoreFunction : std::uint32_t {
    kMarkEx = 1,
    kMark = 2,
    kRangeStartEx = 4,
    kRangeStart = 5,
    kRangeEnd = 7,
    kRangePushEx = 8,
    kRangePush = 9,
    kRangePop = 11,
    kNameCategory = 12,
    kNameOsThread = 14,
};

enum DomainFunction : std::uint32_t {
    kDomainMarkEx = 1,
    kDomainRangeStartEx = 2,
    kDomainRangeEnd = 3,
    kDomainRangePushEx = 4,
    kDomainRangePop = 5,
    kDomainResourceCreate = 6,
    kDomainNameCategory = 8,
    kDomainRegisterString = 10,
    kDomainCreate = 12,
};

/// What an extension gives a tool to fill in.
struct Extension {
    struct Segment {
        std::size_t id;
        std::size_t slotCount;
        void** slots;
    };

    std::uint16_t version;
    std::uint16_t size;
    std::uint16_t module;
    std::uint16_t compatibility;
    std::size_t segmentCount;
    Segment* segments;
};
inline constexpr std::uint16_t kPayloadModule = 2;
enum PayloadFunction : std::uint32_t { kRangePushPayload = 3, kRangePopPayload = 4 };

enum NamingFunction : std::uint32_t {
    kNameCuDevice = 1,
    kNameCuStream = 5,
    kNameCudaDevice = 1,
    kNameCudaStream = 3,
    kNameClCommandQueue = 5,
};

using Function = void (*)();

struct Callbacks {
    std::size_t size;
    /// Each entry points at the variable through which the program calls a function.
    int (*getFunctionTable)(Module module, Function*** table, unsigned* size);
};

enum MessageType : std::int32_t { kNoMessage, kAscii, kUnicode, kRegistered };

struct Message {
    MessageType type;
    const void* value;
};

inline constexpr std::int32_t kArgb = 1;

enum PayloadType : std::int32_t { kNoPayload, kUint64, kInt64, kDouble, kUint32, kInt32, kFloat };

struct EventAttributes {
    std::uint16_t version;
    std::uint16_t size;
    std::uint32_t category;
    std::int32_t colorType;
    std::uint32_t color;
    PayloadType payloadType;
    std::uint64_t payload;
    Message message;
};

enum ResourceType : std::int32_t {
    kNoResource = 0,
    kNativeThread = 0x10003,
    kCuDevice = 0x40001,
    kCuStream = 0x40003,
    kCudaDevice = 0x50000,
    kCudaStream = 0x50001,
    kClCommandQueue = 0x60003,
};

struct ResourceAttributes {
    std::uint16_t version;
    std::uint16_t size;
    ResourceType type;
    std::uint64_t identifier;
    Message message;
};

}  // namespace lanescope::markers::nvtx
