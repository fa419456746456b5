#pragma once

// Kernel launches, and what is saved to run one again. Enumerators' numbers are stored in files.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/dim3.h"
#include "core/trace/event.h"
#include "core/trace/ids.h"

namespace lanescope {

/// One load of device code into one process.
struct CodeObject {
    /// The ELF file.
    Blob image;
    /// The device address of the ELF's address 0: add it to a symbol's value. 0 if unknown.
    std::uint64_t loadAddress = 0;
    TrackId process{};

    friend bool operator==(const CodeObject&, const CodeObject&) = default;
};

struct Kernel {
    /// As in the code object, without ".kd".
    std::string mangledName;
    /// Demangled.
    std::string name;
    CodeObjectId codeObject = CodeObjectId::None;

    friend bool operator==(const Kernel&, const Kernel&) = default;
};

/// Host: pinned or registered host memory. Global: a variable, or a segment, of a code object.
enum class MemoryKind : std::uint8_t { Unknown, Device, Host, Managed, Global };

/// "device", "host", "managed", "global" or "unknown".
std::string_view toText(MemoryKind kind);

/// Memory that a kernel can address.
struct Allocation {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    MemoryKind kind = MemoryKind::Unknown;
    /// Counts its process's allocations from 1; 0 for memory that has a name instead.
    std::uint64_t ordinal = 0;
    /// A global's symbol.
    std::string name;

    constexpr bool contains(std::uint64_t pointer) const { return pointer - address < size; }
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
    /// In work-groups, rounded up.
    Dim3 grid;
    Dim3 block;
    /// The grid in work-items, for launches that give it so. The last work-groups may then be partial.
    std::optional<Dim3> workItems;
    std::uint32_t dynamicLds = 0;
    bool cooperative = false;
    /// The explicit arguments, laid out as in the kernel's argument segment.
    Bytes arguments;
    /// Why there are no arguments, as a whole sentence. Empty if they were recorded.
    std::string argumentsMissing;
    /// The allocations that words of `arguments` pointed into at the time.
    std::vector<Allocation> allocations;

    friend bool operator==(const Launch&, const Launch&) = default;
};

struct DumpRegion {
    Allocation allocation;
    Blob before;
    /// Absent if the launch never finished.
    std::optional<Blob> after;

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
