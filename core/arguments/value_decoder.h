#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/arguments/arguments.h"
#include "core/debuginfo/type.h"

namespace lanescope {

/// Turns the bytes of one launch's arguments into values. It borrows both of its inputs.
class ValueDecoder {
public:
    ValueDecoder(ByteView bytes, std::span<const Allocation> allocations)
        : m_bytes(bytes), m_allocations(allocations) {}

    /// The value that fills these bytes, which lie within the input. If `type` does not fit them, the value
    /// keeps only the type's name.
    ArgumentValue decode(const Type& type, std::uint32_t offset, std::uint32_t size);
    std::uint64_t readBits(std::uint64_t bitOffset, std::uint32_t bitCount) const;

private:
    std::optional<ArgumentValue::Target> findTarget(std::uint64_t pointer) const;

    void decodeNumber(ArgumentValue& value, const Type& type, std::uint64_t bits,
                      std::uint32_t bitCount) const;
    void decodePointer(ArgumentValue& value) const;
    void decodeArray(ArgumentValue& value, const Type& type);
    void decodeRecord(ArgumentValue& value, const Type& type);
    void decodeMember(ArgumentValue& record, const Type& type, const Type::Member& member);
    void decodeOpaque(ArgumentValue& value);
    ArgumentValue decodeWord(std::uint32_t offset, std::uint32_t size) const;

    ByteView m_bytes;
    std::span<const Allocation> m_allocations;
    /// Unions within unions can multiply a few bytes into any number of values.
    std::uint32_t m_valuesLeft = 200'000;
    std::uint32_t m_depth = 0;
};

}  // namespace lanescope
