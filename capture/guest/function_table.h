#pragma once

// What an API's table of functions says about each of them. The arrays are generated (generator/table.h), and
// hold no pointers, so that a process that makes no GPU call does not pay to relocate them.
//
// Each function is described to the collector at its first call in a process.

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/trace/capture_info.h"
#include "core/trace/values.h"

namespace lanescope::guest {

inline constexpr std::size_t kMaxApis = 8;
/// NCCL and RCCL have a table of functions, but no device or kernel of their own, and so are no Api of a
/// trace.
inline constexpr Api kCollectivesApi{kMaxApis - 1};
/// Of functions, and of enumerations.
inline constexpr std::uint32_t kIdsPerApi = 1U << 12;

/// Where a name starts in FunctionTable::names.
using NameOffset = std::uint32_t;

enum class Source : std::uint8_t {
    Argument,
    /// The argument points at it.
    Text,
    /// The argument points at elements of `size` bytes, and another one counts them, or else the table.
    Array,
    /// The argument points at pairs of 64-bit numbers, which end where a key is 0.
    Properties,
    /// The argument points at where the call stores it.
    Pointee,
    Result,
};

struct ValueInfo {
    NameOffset name;
    NameOffset type;
    ValueKind kind;
    Source source;
    /// Among the arguments.
    std::uint16_t offset;
    std::uint16_t size;
    /// From 1, in FunctionTable::enumerations.
    std::uint16_t enumeration;
    /// For a Pointee, where in it the value is. For an Array, where among the arguments the count is, or
    /// the count itself if `countSize` is 0.
    std::uint16_t innerOffset;
    std::uint8_t countSize;
};

struct FunctionInfo {
    static constexpr std::uint16_t kReturnsStatus = UINT16_MAX;

    NameOffset symbol;
    NameOffset name;
    std::uint32_t firstValue;
    std::uint16_t valueCount;
    std::uint16_t argumentBytes;
    /// From 1, in FunctionTable::enumerations. 0 unless it gives an error code.
    std::uint16_t results;
    /// Among the arguments, the pointer through which it stores that code.
    std::uint16_t statusOffset;
    /// Some value is a Text, an Array or Properties.
    bool hasText;
    bool hasOutValues;
    bool reportsEarlierError;
    bool perThreadStream;
    /// The compiler calls it when a program starts or ends.
    bool implicit;
    /// It is left out unless the user says otherwise.
    bool trivial;
    /// No Text, Array or Properties comes before this one among its values.
    std::uint8_t firstText;
};

struct EnumeratorInfo {
    NameOffset name;
    std::int64_t value;
};

struct EnumerationInfo {
    NameOffset name;
    std::uint32_t firstEnumerator;
    std::uint32_t enumeratorCount;
};

enum class Treatment : std::uint8_t {
    Undefined,
    Record,
    /// The user left it out.
    Count,
    /// No collector is listening.
    PassThrough,
};

struct FunctionTable {
    Api api;
    /// A code, such as "not ready", that is neither success nor failure. 0 if there is none.
    std::int32_t harmlessCode;
    /// If not null, it is called before a function is defined. False lets this one call pass unseen.
    bool (*prepare)(std::uint16_t function);
    const char* names;
    /// In the order of their symbols.
    std::span<const FunctionInfo> functions;
    const ValueInfo* values;
    std::span<const EnumerationInfo> enumerations;
    const EnumeratorInfo* enumerators;
    /// These two say what the process's spool file has been told, by function and by enumeration.
    std::atomic<Treatment>* treatments;
    std::atomic<bool>* enumerationDefined;
    /// Longer arrays are cut.
    std::size_t maxArrayBytes;
    /// As in FunctionRecord.
    bool describesBuffers;

    const char* text(NameOffset name) const { return names + name; }
    const char* symbolOf(std::uint16_t function) const { return text(functions[function].symbol); }
    std::span<const ValueInfo> valuesOf(const FunctionInfo& info) const {
        return {values + info.firstValue, info.valueCount};
    }
    std::optional<std::uint16_t> find(std::string_view symbol) const;

    /// What stands in the spool for a function or an enumeration.
    std::uint32_t idOf(std::uint16_t index) const { return toNumber(api) * kIdsPerApi + index; }

    /// Undefined if the definition found no room in the spool.
    Treatment treatmentOf(std::uint16_t function) const {
        const Treatment known = treatments[function].load(std::memory_order_acquire);
        return known != Treatment::Undefined ? known : define(function);
    }
    Treatment define(std::uint16_t function) const;
};

}  // namespace lanescope::guest
