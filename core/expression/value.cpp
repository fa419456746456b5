#include "core/expression/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/error.h"
#include "core/debuginfo/known_types.h"
#include "core/numbers/scalar.h"

namespace lanescope::expression {
namespace {

using Kind = Type::Kind;

constexpr std::uint64_t kLargestValue = 1 << 20;

std::uint64_t extended(std::uint64_t bits, std::uint64_t count, bool isSigned) {
    if (count == 0 || count >= 64) return bits;
    const std::uint64_t atTop = bits << (64 - count);
    return isSigned ? static_cast<std::int64_t>(atTop) >> (64 - count) : atTop >> (64 - count);
}

void requireKnown(const Value& scalar) {
    if (!isScalar(*scalar.type)) throw Error("Argument to arithmetic operation not a number or boolean.");
    const char* why = whyUnknown(scalar);
    if (why == nullptr) return;
    throw Error(why == std::string_view("optimized out") ? "value has been optimized out"
                                                         : fmt::format("value is not available: {}", why));
}

/// The members that lead to the one of that name, from the innermost out. Empty if there is none.
std::vector<const Type::Member*> pathTo(const Type& type, const std::string& name,
                                        std::set<const Type*>& searched) {
    for (const Type::Member& it : type.members) {
        if (it.name == name) return {&it};
        // A damaged file can make the ways to one type as many as it likes.
        if (!it.name.empty() || !searched.insert(it.type.get()).second) continue;
        std::vector<const Type::Member*> path = pathTo(*it.type, name, searched);
        if (path.empty()) continue;
        path.push_back(&it);
        return path;
    }
    return {};
}

}  // namespace

TypePtr basicType(std::string_view name) {
    return debuginfo::findKnownType(name);
}

TypePtr pointerTo(const TypePtr& type) {
    return debuginfo::makePointer(type->name + '*', type);
}

TypePtr arrayOf(const TypePtr& type, std::uint64_t count) {
    return debuginfo::makeArray(fmt::format("{}[{}]", type->name, count), type, count);
}

const TypePtr& codeAddressType() {
    static const TypePtr type = debuginfo::makePointer("void (*)()", nullptr);
    return type;
}

Value valueOf(TypePtr type, std::uint64_t bits) {
    Value value{.type = std::move(type)};
    value.bytes.resize(std::min(value.type->size, kLargestValue));
    std::ranges::copy(std::as_bytes(std::span(&bits, 1)).first(std::min(value.bytes.size(), sizeof bits)),
                      value.bytes.begin());
    return value;
}

Value missingValue(TypePtr type, const char* why) {
    Value value = valueOf(std::move(type), 0);
    value.missing.assign(std::max<std::size_t>(value.bytes.size(), 1), true);
    value.whyMissing = why;
    return value;
}

Value textValue(std::string_view text) {
    const ByteView bytes = std::as_bytes(std::span(text));
    return {.type = arrayOf(basicType("char"), text.size()), .bytes = {bytes.begin(), bytes.end()}};
}

Value loaded(Value value, const Environment& environment) {
    if (!value.address || !value.bytes.empty()) return value;
    if (value.type->size > kLargestValue)
        throw Error(
            fmt::format("value requires {} bytes, which is more than max-value-size", value.type->size));
    value.bytes.resize(value.type->size);
    if (!environment.read(*value.address, value.bytes))
        throw Error("Cannot access memory at address " + addressText(*value.address));
    value.mayBeUnset =
        (*value.address & kWindowMask) == kLocalWindow || (*value.address & kWindowMask) == kPrivateWindow;
    return value;
}

Value partOf(const Value& whole, TypePtr type, std::uint64_t offset) {
    Value part{.type = std::move(type),
               .whyMissing = whole.whyMissing,
               .mayBeUnset = whole.mayBeUnset,
               .isFromEntry = whole.isFromEntry};
    if (whole.address) part.address = *whole.address + offset;
    const std::uint64_t size = part.type->size;
    if (offset > whole.bytes.size() || size > whole.bytes.size() - offset)
        return part.address ? part : missingValue(part.type, whole.whyMissing);
    const auto first = static_cast<std::ptrdiff_t>(offset);
    const auto end = static_cast<std::ptrdiff_t>(offset + size);
    part.bytes.assign(whole.bytes.begin() + first, whole.bytes.begin() + end);
    if (whole.missing.size() == whole.bytes.size())
        part.missing.assign(whole.missing.begin() + first, whole.missing.begin() + end);
    return part;
}

Value memberOf(const Value& whole, const Type::Member& member, const Environment& environment) {
    if (member.bitSize == 0) return partOf(whole, member.type, member.bitOffset / 8);
    const std::uint64_t skipped = member.bitOffset % 8;
    const std::uint64_t size = std::min<std::uint64_t>((skipped + member.bitSize + 7) / 8, 8);
    const Value storage = loaded(
        partOf(whole, debuginfo::makeType(Kind::Unsigned, {}, size), member.bitOffset / 8), environment);
    if (const char* why = whyUnknown(storage)) return missingValue(member.type, why);
    return valueOf(member.type, extended(rawBitsOf(storage) >> skipped, member.bitSize,
                                         member.type->kind == Kind::Signed));
}

bool hasMember(const Type& type, const std::string& name) {
    std::set<const Type*> searched;
    return !pathTo(type, name, searched).empty();
}

std::optional<Value> findMember(const Value& whole, const std::string& name, const Environment& environment) {
    std::set<const Type*> searched;
    std::vector<const Type::Member*> path = pathTo(*whole.type, name, searched);
    if (path.empty()) return std::nullopt;
    Value value = whole;
    for (; !path.empty(); path.pop_back()) value = memberOf(value, *path.back(), environment);
    return value;
}

Value withoutReference(Value value, const Environment& environment) {
    if (value.type->kind != Kind::Pointer || !value.type->name.ends_with('&')) return value;
    const TypePtr target = environment.pointeeOf(*value.type);
    if (!target) return value;
    value = loaded(std::move(value), environment);
    if (const char* why = whyUnknown(value)) return missingValue(target, why);
    return {.type = target, .address = integerOf(value)};
}

bool isScalar(const Type& type) {
    return type.kind >= Kind::Bool && type.kind <= Kind::Pointer && type.size >= 1 && type.size <= 8;
}

const char* whyUnknown(const Value& scalar) {
    if (std::ranges::count(scalar.missing, true) != 0) return scalar.whyMissing;
    const std::uint64_t unset =
        scalar.bytes.size() == 8 ? std::uint64_t{kUnsetWord} << 32 | kUnsetWord : kUnsetWord;
    return scalar.mayBeUnset && rawBitsOf(scalar) == unset ? "uninitialized" : nullptr;
}

std::uint64_t rawBitsOf(const Value& scalar) {
    std::uint64_t bits = 0;
    std::ranges::copy(ByteView(scalar.bytes).first(std::min(scalar.bytes.size(), sizeof bits)),
                      reinterpret_cast<std::byte*>(&bits));
    return bits;
}

std::uint64_t integerOf(const Value& scalar) {
    requireKnown(scalar);
    const Type& type = *scalar.type;
    const std::uint64_t bits = rawBitsOf(scalar);
    if (type.kind == Kind::Float || type.kind == Kind::BFloat16) {
        const double real = realOf(scalar);
        if (!(real >= -0x1p63 && real < 0x1p64)) throw Error("The value does not fit in an integer.");
        return real < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(real))
                        : static_cast<std::uint64_t>(real);
    }
    if (type.space != Type::Space::Flat)
        return (type.space == Type::Space::Local ? kLocalWindow : kPrivateWindow) + bits;
    return extended(bits, 8 * type.size, type.kind == Kind::Signed);
}

double realOf(const Value& scalar) {
    requireKnown(scalar);
    const Type& type = *scalar.type;
    if (type.kind == Kind::BFloat16) return toDouble(Scalar::BFloat16, rawBitsOf(scalar));
    if (type.kind == Kind::Float)
        return toDouble(type.size == 2   ? Scalar::Half
                        : type.size == 4 ? Scalar::Float
                                         : Scalar::Double,
                        rawBitsOf(scalar));
    const std::uint64_t bits = integerOf(scalar);
    return type.kind == Kind::Signed ? static_cast<double>(static_cast<std::int64_t>(bits))
                                     : static_cast<double>(bits);
}

std::string addressText(std::uint64_t address) {
    const std::uint64_t window = address & kWindowMask;
    if (window != kLocalWindow && window != kPrivateWindow) return fmt::format("{:#x}", address);
    return fmt::format("{}#{:#x}", window == kLocalWindow ? "local" : "private_lane", address - window);
}

}  // namespace lanescope::expression
