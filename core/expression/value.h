#pragma once

// What an expression yields, and the world in which it is worked out.

#include <optional>
#include <string_view>

#include "core/base/bytes.h"
#include "core/debuginfo/type.h"

namespace lanescope::expression {

/// Every address is a flat one. These windows reach the work-group's LDS and the lane's private memory.
inline constexpr std::uint64_t kLocalWindow = std::uint64_t{1} << 48;
inline constexpr std::uint64_t kPrivateWindow = std::uint64_t{2} << 48;
inline constexpr std::uint64_t kWindowMask = ~std::uint64_t{0xFFFF'FFFF};
/// What fresh registers, LDS and private memory hold.
inline constexpr std::uint32_t kUnsetWord = 0x7FF7'DEAD;

struct Value {
    TypePtr type;
    /// Where it lies, if that is in memory. Then `bytes` is empty until it is loaded.
    std::optional<std::uint64_t> address;
    Bytes bytes;
    /// For each byte, unless all are known. The reason is to stand in angle brackets.
    std::vector<bool> missing;
    const char* whyMissing = "optimized out";
    /// An operator works on each of its elements.
    bool isVector = false;
    /// It is a variable's, in which kUnsetWord means that nothing has been written.
    bool mayBeUnset = false;
    /// It rests on what the launch was given for a parameter, which the code may have changed since.
    bool isFromEntry = false;
};

class Environment {
public:
    virtual ~Environment() = default;

    /// A variable, a constant, or a built-in such as threadIdx. A name that starts with $ is a register, a
    /// convenience variable or a value of the history.
    virtual std::optional<Value> find(const std::string& name) const = 0;
    /// These give null if there is none.
    virtual TypePtr findType(const std::string& name) const = 0;
    virtual TypePtr pointeeOf(const Type& pointer) const = 0;
    virtual bool read(std::uint64_t address, std::span<std::byte> bytes) const = 0;
    /// "<scale(float*)+16>", or empty.
    virtual std::string nameOfCode(std::uint64_t address) const = 0;
};

/// One of C's own, by its name.
TypePtr basicType(std::string_view name);
TypePtr pointerTo(const TypePtr& type);
TypePtr arrayOf(const TypePtr& type, std::uint64_t count);
const TypePtr& codeAddressType();

/// From the low bytes of `bits`.
Value valueOf(TypePtr type, std::uint64_t bits);
Value missingValue(TypePtr type, const char* why = "optimized out");
Value textValue(std::string_view text);

// All that follows throws Error, in GDB's words.

Value loaded(Value value, const Environment& environment);
Value partOf(const Value& whole, TypePtr type, std::uint64_t offset);
Value memberOf(const Value& whole, const Type::Member& member, const Environment& environment);
/// These two also look in bases and anonymous members.
bool hasMember(const Type& type, const std::string& name);
std::optional<Value> findMember(const Value& whole, const std::string& name, const Environment& environment);
/// What a reference refers to; any other value as it is.
Value withoutReference(Value value, const Environment& environment);

bool isScalar(const Type& type);
/// Why a loaded scalar has no value, or null if it has one.
const char* whyUnknown(const Value& scalar);
/// Of a loaded scalar: zero-extended, and whatever they hold.
std::uint64_t rawBitsOf(const Value& scalar);
/// The same extended by its sign, or a pointer as a flat address.
std::uint64_t integerOf(const Value& scalar);
double realOf(const Value& scalar);

/// "0x7f00", "local#0x10" or "private_lane#0x8".
std::string addressText(std::uint64_t address);

}  // namespace lanescope::expression
