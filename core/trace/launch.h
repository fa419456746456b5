#pragma once

// Kernel launches, and what is saved to run one again. Enumerators' numbers are stored in files.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/dim3.h"
#include "core/trace/capture_info.h"
#include "core/trace/event.h"
#include "core/trace/ids.h"

namespace lanescope {

/// One load of device code into one process.
struct CodeObject {
    /// The ELF file: an AMD code object, or the cubin of a CUDA kernel.
    Blob image;
    /// The device address of the ELF's address 0: add it to a symbol's value. 0 if unknown.
    std::uint64_t loadAddress = 0;
    TrackId process{};

    friend bool operator==(const CodeObject&, const CodeObject&) = default;
};

/// What a parameter's bytes hold. Global and Constant: a pointer, or a buffer's handle. Local: the size of
/// that memory, in 64 bits. The last four: a handle, and after a sampler's its settings (docs/format.md).
enum class ParameterKind : std::uint8_t {
    Unknown,
    Value,
    Global,
    Constant,
    Local,
    Image,
    Pipe,
    Sampler,
    Queue,
};

/// A kernel's parameter as its driver describes it. Texts that the driver does not give are empty.
struct KernelParameter {
    std::string name;
    std::string type;
    /// Such as "const restrict" or "read_only".
    std::string qualifiers;
    ParameterKind kind = ParameterKind::Unknown;
    /// Its place in Launch::arguments.
    std::uint32_t offset = 0;
    std::uint32_t size = 0;

    auto members() { return std::tie(name, type, qualifiers, kind, offset, size); }
    friend bool operator==(const KernelParameter&, const KernelParameter&) = default;
};

/// What a kernel needs, as its driver reports it.
struct KernelResources {
    static constexpr std::uint32_t kUnknown = UINT32_MAX;

    /// These two are for each work-item.
    std::uint32_t registers = kUnknown;
    std::uint32_t privateBytes = kUnknown;
    /// For each work-group. CUDA calls it shared memory, and OpenCL local memory.
    std::uint32_t staticLds = kUnknown;
    std::uint32_t maxGroupSize = kUnknown;

    friend bool operator==(const KernelResources&, const KernelResources&) = default;
};

struct Kernel {
    /// As in the code object, without ".kd".
    std::string mangledName;
    /// Demangled.
    std::string name;
    CodeObjectId codeObject = CodeObjectId::None;
    Api api = Api::Hip;
    /// Absent where they are to be read from the code object, or are not known.
    std::optional<std::vector<KernelParameter>> parameters;
    KernelResources resources;
    ProgramId program = ProgramId::None;

    friend bool operator==(const Kernel&, const Kernel&) = default;
};

enum class MemoryKind : std::uint8_t {
    Unknown,
    Device,
    /// Pinned or registered host memory.
    Host,
    Managed,
    /// A variable, or a segment, of a code object.
    Global,
    /// OpenCL's shared virtual memory.
    Svm,
    // These have a handle in place of an address.
    Buffer,
    SubBuffer,
    Image,
    Pipe,
    /// A HIP or CUDA array.
    Array,
    /// Memory that has an address only where it is mapped.
    Physical,
};

inline constexpr MemoryKind kLastMemoryKind = MemoryKind::Physical;

constexpr bool isNamedByHandle(MemoryKind kind) {
    return kind >= MemoryKind::Buffer;
}

/// "device", "host", "managed", "global", "svm", "buffer", "sub-buffer" and so on, or "unknown".
std::string_view toText(MemoryKind kind);

/// All 0 for memory that is no image.
struct ImageLayout {
    /// OpenCL's numbers, such as CL_MEM_OBJECT_IMAGE2D, CL_RGBA and CL_UNORM_INT8.
    std::uint32_t type = 0;
    std::uint32_t channelOrder = 0;
    std::uint32_t channelType = 0;
    std::uint32_t pixelBytes = 0;
    std::uint64_t width = 0;
    std::uint64_t height = 0;
    std::uint64_t depth = 0;
    std::uint64_t layers = 0;
    std::uint64_t rowPitch = 0;

    friend bool operator==(const ImageLayout&, const ImageLayout&) = default;
};

/// Memory that a kernel can address.
struct Allocation {
    /// Or its handle: see isNamedByHandle().
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    MemoryKind kind = MemoryKind::Unknown;
    /// Counts its process's allocations from 1; 0 for memory that has a name instead.
    std::uint64_t ordinal = 0;
    /// A global's symbol.
    std::string name;
    /// The `address` of the allocation that it is a view of, from `offset` on. 0 if it owns its memory.
    std::uint64_t parent = 0;
    std::uint64_t offset = 0;
    ImageLayout image;
    /// The ordinal of its device, or -1 if that is unknown or it has none.
    std::int32_t device = -1;

    constexpr bool contains(std::uint64_t pointer) const {
        return isNamedByHandle(kind) ? pointer == address : pointer - address < size;
    }
    friend bool operator==(const Allocation&, const Allocation&) = default;
};

struct AllocationLifetime {
    Allocation allocation;
    TrackId process{};
    Time allocated = 0;
    /// Absent if it was held to the end.
    std::optional<Time> freed;

    friend bool operator==(const AllocationLifetime&, const AllocationLifetime&) = default;
};

/// The work-items of an OpenCL launch, exactly as it gave them. Unused dimensions have size 1.
struct WorkRange {
    std::array<std::uint64_t, 3> size{};
    std::array<std::uint64_t, 3> offset{};
    std::uint32_t dimensions = 0;

    friend bool operator==(const WorkRange&, const WorkRange&) = default;
};

/// A trace numbers its launches from 0 by `callTime`, then `correlation`, then `part`.
struct Launch {
    /// The start of the call that launched it.
    Time callTime = 0;
    /// These two are those of its kernel event, which may come much later, or never.
    std::uint64_t correlation = 0;
    std::uint32_t part = 0;
    KernelId kernel = KernelId::None;
    /// The track of its stream, whose ancestors are its device and process.
    TrackId stream{};
    /// In work-groups, rounded up. Both are all 0 if the size of the work-groups was left to the driver.
    Dim3 grid;
    Dim3 block;
    /// The grid in work-items, for launches that give it so. The last work-groups may then be partial.
    /// Here and in `grid`, a size beyond 32 bits is UINT32_MAX: see `range`.
    std::optional<Dim3> workItems;
    std::uint32_t dynamicLds = 0;
    bool cooperative = false;
    /// The explicit arguments, laid out as in the kernel's argument segment.
    Bytes arguments;
    /// Why there are no arguments, as a whole sentence. Empty if they were recorded.
    std::string argumentsMissing;
    /// The allocations that words of `arguments` pointed into at the time, and those that they are views of.
    std::vector<Allocation> allocations;
    std::optional<WorkRange> range;
    /// In work-groups. All 0 for a launch without clusters.
    Dim3 cluster;
    StackId stack = StackId::None;

    friend bool operator==(const Launch&, const Launch&) = default;
};

struct DumpRegion {
    Allocation allocation;
    Blob before;
    /// Absent if the launch never finished.
    std::optional<Blob> after;
    /// Not 0 where only a window of a larger allocation was saved. Then `allocation` has the window's address
    /// and size, which starts so far into an allocation of this size.
    std::uint64_t wholeSize = 0;
    std::uint64_t offsetInWhole = 0;

    friend bool operator==(const DumpRegion&, const DumpRegion&) = default;
};

/// The memory that one launch could reach.
struct Dump {
    /// Those of its launch.
    std::uint64_t correlation = 0;
    std::uint32_t part = 0;
    std::vector<DumpRegion> regions;
    /// Why the launch was not dumped, as a whole sentence. Empty if it was.
    std::string skipped;

    friend bool operator==(const Dump&, const Dump&) = default;
};

}  // namespace lanescope
