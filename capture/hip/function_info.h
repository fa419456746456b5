#pragma once

// What hip_functions.txt says about each function. The tables are generated.

#include <cstdint>
#include <span>

#include "core/trace/values.h"

namespace lanescope::hip {

enum class Function : std::uint16_t;

enum class Source : std::uint8_t {
    Argument,
    /// The argument points at it.
    Text,
    /// The argument points at where the call stores it.
    Pointee,
    Result,
};

struct ValueInfo {
    const char* name;
    const char* type;
    ValueKind kind;
    Source source;
    /// Among the arguments, each of which is padded to 8 bytes.
    std::uint16_t offset;
    std::uint8_t pointeeOffset;
    std::uint8_t size;
    /// From 1, in kEnumerations.
    std::uint8_t enumeration;
};

struct FunctionInfo {
    const char* symbol;
    const char* name;
    std::span<const ValueInfo> values;
    std::uint16_t argumentBytes;
    /// From 1, in kEnumerations. 0 unless it returns an error code.
    std::uint8_t results;
    bool hasText;
    bool hasOutValues;
    bool reportsEarlierError;
    bool perThreadStream;
};

struct EnumeratorInfo {
    const char* name;
    std::int32_t value;
};

struct EnumerationInfo {
    const char* name;
    std::span<const EnumeratorInfo> enumerators;
};

/// These two are indexed by Function, which is in the order of the symbols.
extern const FunctionInfo kFunctions[];
extern void* const kWrappers[];
extern const EnumerationInfo kEnumerations[];

inline const FunctionInfo& infoOf(Function function) {
    return kFunctions[toNumber(function)];
}

}  // namespace lanescope::hip
