#include "core/arguments/value_decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <set>

#include "core/arguments/image_text.h"
#include "core/base/text.h"
#include "core/numbers/scalar.h"

namespace lanescope {
namespace {

using Kind = ArgumentValue::Kind;
using Role = ArgumentValue::Role;

constexpr std::uint32_t kMaxDepth = 64;
constexpr std::size_t kMaxSummaryLength = 100;

template <class Real>
void setReal(ArgumentValue& value, Real real) {
    value.text = std::isnan(real) ? "nan" : fmt::format("{}", real);
    double shortest = 0;
    std::from_chars(value.text.data(), value.text.data() + value.text.size(), shortest);
    value.scalar = std::isfinite(real) ? ArgumentValue::Scalar(shortest) : ArgumentValue::Scalar(value.text);
}

bool isNumber(const Type& type) {
    switch (type.kind) {
    case Type::Kind::Bool:
    case Type::Kind::Signed:
    case Type::Kind::Unsigned: return type.size >= 1 && type.size <= 8;
    case Type::Kind::Float: return type.size == 2 || type.size == 4 || type.size == 8;
    case Type::Kind::BFloat16: return type.size == 2;
    default: return false;
    }
}

/// Bits of no known type: in hexadecimal, then as the number that they most likely are.
std::string describeBits(std::uint64_t bits, std::uint32_t size) {
    if (bits == 0) return "0";
    const std::string hex = fmt::format("0x{:0{}x}", bits, 2 * size);
    const double real =
        size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
    if (size >= 4 && std::abs(real) > 1e-12 && std::abs(real) < 1e12) {
        return fmt::format("{} (as {} {:g})", hex, size == 4 ? "float" : "double", real);
    }
    const unsigned unusedBits = 64 - 8 * size;
    return fmt::format("{} (as integer {})", hex,
                       static_cast<std::int64_t>(bits << unusedBits) >> unusedBits);
}

Role roleOf(MemoryKind kind) {
    switch (kind) {
    case MemoryKind::Svm: return Role::Svm;
    case MemoryKind::Buffer: return Role::Buffer;
    case MemoryKind::SubBuffer: return Role::SubBuffer;
    case MemoryKind::Image: return Role::Image;
    case MemoryKind::Pipe: return Role::Pipe;
    default: return Role::Pointer;
    }
}

std::string describeTarget(const ArgumentValue::Target& target) {
    const Allocation& allocation = target.allocation;
    const std::string name = describeAllocation(allocation);
    const std::string size = formatBytes(allocation.size);
    if (!isNamedByHandle(allocation.kind)) return fmt::format("{} + {}, of {}", name, target.offset, size);
    std::string text = name + ", ";
    if (allocation.kind == MemoryKind::Image) text += describeImage(allocation.image) + ", ";
    text += size;
    if (target.parent)
        text += fmt::format(" at {} + {}", describeAllocation(*target.parent), allocation.offset);
    return text;
}

/// "{x = 1, y = 2}", cut short after about a line.
std::string summarise(const ArgumentValue& value) {
    std::string text;
    for (const ArgumentValue& child : value.children) {
        if (!text.empty()) text += ", ";
        if (text.size() > kMaxSummaryLength) return '{' + text + "…}";
        if (value.kind == Kind::Struct) text += child.name + " = ";
        const bool nested = !child.children.empty();
        if (nested && child.text.size() > kMaxSummaryLength) {
            text += "{…}";
        } else {
            text += nested ? child.text : child.text.substr(0, child.text.find(" ("));
        }
    }
    return '{' + text + '}';
}

/// A derived class may reuse the name of a base's member.
void makeNamesUnique(std::vector<ArgumentValue>& members) {
    std::set<std::string> taken;
    for (std::size_t i = members.size(); i-- > 0;) {
        while (!taken.insert(members[i].name).second) members[i].name += fmt::format("#{}", i);
    }
}

/// A member whose type is only declared has no size of its own, and gets the room up to the next one.
std::uint64_t roomFor(const Type& record, const Type::Member& member) {
    std::uint64_t end = record.size;
    for (const Type::Member& other : record.members) {
        if (other.bitOffset > member.bitOffset) end = std::min(end, other.bitOffset / 8);
    }
    return end - member.bitOffset / 8;
}

}  // namespace

ArgumentValue ValueDecoder::decode(const Type& type, std::uint32_t offset, std::uint32_t size) {
    ArgumentValue value{.type = type.name, .offset = offset, .size = size};
    if (m_valuesLeft == 0 || m_depth == kMaxDepth) {
        value.text = "…";
        return value;
    }
    --m_valuesLeft;
    ++m_depth;
    const bool isRecord = type.kind == Type::Kind::Struct || type.kind == Type::Kind::Union;
    if (isNumber(type) && type.size == size) {
        decodeNumber(value, type, readBits(offset * 8ULL, size * 8), size * 8);
    } else if ((type.kind == Type::Kind::Signed || type.kind == Type::Kind::Unsigned) && size == 16) {
        value.kind = Kind::Scalar;
        value.text =
            fmt::format("0x{:016x}{:016x}", readBits(offset * 8ULL + 64, 64), readBits(offset * 8ULL, 64));
        value.scalar = value.text;
    } else if (type.kind == Type::Kind::Pointer && (size == 8 || size == 4)) {
        decodePointer(value);
        value.pointee = type.element;
    } else if (type.kind == Type::Kind::Array && type.size <= size && type.element->size != 0) {
        decodeArray(value, type);
    } else if (isRecord && type.size <= size) {
        decodeRecord(value, type);
    } else {
        decodeOpaque(value);
    }
    --m_depth;
    return value;
}

std::uint64_t ValueDecoder::readBits(std::uint64_t bitOffset, std::uint32_t bitCount) const {
    std::uint64_t bits = 0;
    for (std::uint32_t i = 0; i < bitCount; ++i) {
        const std::uint64_t position = bitOffset + i;
        bits |= (std::to_integer<std::uint64_t>(m_bytes[position / 8]) >> position % 8 & 1) << i;
    }
    return bits;
}

std::optional<ArgumentValue::Target> ValueDecoder::findTarget(std::uint64_t pointer) const {
    // The smallest that holds it, since a variable lies within a segment; or else one that it ends.
    const Allocation* best = nullptr;
    const auto rank = [&](const Allocation& allocation) {
        return std::pair(!allocation.contains(pointer), allocation.size);
    };
    for (const Allocation& allocation : m_allocations) {
        if (pointer == 0 || pointer - allocation.address > allocation.size) continue;
        if (isNamedByHandle(allocation.kind) && pointer != allocation.address) continue;
        if (best == nullptr || rank(allocation) < rank(*best)) best = &allocation;
    }
    if (best == nullptr) return std::nullopt;
    ArgumentValue::Target target{*best, pointer - best->address};
    for (const Allocation& allocation : m_allocations) {
        if (best->parent != 0 && allocation.address == best->parent && &allocation != best)
            target.parent = allocation;
    }
    return target;
}

void ValueDecoder::decodeNumber(ArgumentValue& value, const Type& type, std::uint64_t bits,
                                std::uint32_t bitCount) const {
    value.kind = Kind::Scalar;
    const unsigned unusedBits = 64 - bitCount;
    if (type.kind == Type::Kind::Bool) {
        value.scalar = bits != 0;
        value.text = bits != 0 ? "true" : "false";
    } else if (type.kind == Type::Kind::Signed) {
        const std::int64_t number = static_cast<std::int64_t>(bits << unusedBits) >> unusedBits;
        value.scalar = number;
        value.text = std::to_string(number);
    } else if (type.kind == Type::Kind::Unsigned) {
        value.scalar = bits;
        value.text = std::to_string(bits);
    } else if (type.kind == Type::Kind::BFloat16) {
        setReal(value, std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16)));
    } else if (type.size == 8) {
        setReal(value, std::bit_cast<double>(bits));
    } else {
        setReal(value, type.size == 2 ? static_cast<float>(toDouble(Scalar::Half, bits))
                                      : std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    }

    if (type.name == "char" && bits >= ' ' && bits <= '~')
        value.text += fmt::format(" '{}'", static_cast<char>(bits));
    const auto named = std::ranges::find_if(type.enumerators, [&](const Type::Constant& constant) {
        return constant.bits << unusedBits == bits << unusedBits;
    });
    if (named != type.enumerators.end()) value.text = fmt::format("{} ({})", named->name, value.text);
}

void ValueDecoder::decodePointer(ArgumentValue& value) const {
    const std::uint64_t pointer = readBits(value.offset * 8ULL, value.size * 8);
    value.kind = Kind::Pointer;
    value.text = fmt::format("{:#x}", pointer);
    value.scalar = value.text;
    value.target = findTarget(pointer);
    if (value.target) {
        value.role = roleOf(value.target->allocation.kind);
        value.text += fmt::format(" ({})", describeTarget(*value.target));
    } else {
        value.role = pointer == 0 ? Role::Null : Role::Pointer;
        value.text += pointer == 0 ? " (null)" : " (in no known allocation)";
    }
}

void ValueDecoder::decodeArray(ArgumentValue& value, const Type& type) {
    value.kind = Kind::Array;
    const auto stride = static_cast<std::uint32_t>(type.element->size);
    for (std::uint32_t i = 0; i < type.count && m_valuesLeft > 0; ++i) {
        value.children.push_back(decode(*type.element, value.offset + i * stride, stride));
        value.children.back().name = fmt::format("[{}]", i);
    }
    value.text = summarise(value);
}

void ValueDecoder::decodeRecord(ArgumentValue& value, const Type& type) {
    value.kind = Kind::Struct;
    for (const Type::Member& member : type.members) {
        if (m_valuesLeft > 0 && member.bitOffset / 8 < type.size) decodeMember(value, type, member);
    }
    makeNamesUnique(value.children);
    value.text = summarise(value);
}

void ValueDecoder::decodeMember(ArgumentValue& record, const Type& type, const Type::Member& member) {
    const auto start = static_cast<std::uint32_t>(member.bitOffset / 8);
    ArgumentValue value;
    if (member.bitSize != 0) {
        if (!isNumber(*member.type) || member.bitSize > 64 ||
            member.bitOffset + member.bitSize > type.size * 8)
            return;
        --m_valuesLeft;
        value.type = member.type->name;
        value.offset = record.offset + start;
        value.size = (member.bitOffset % 8 + member.bitSize + 7) / 8;
        decodeNumber(value, *member.type, readBits(record.offset * 8ULL + member.bitOffset, member.bitSize),
                     member.bitSize);
    } else {
        const bool sized = member.type->size != 0 || member.type->kind == Type::Kind::Array;
        const std::uint64_t size =
            sized ? std::min(member.type->size, type.size - start) : roomFor(type, member);
        value = decode(*member.type, record.offset + start, static_cast<std::uint32_t>(size));
    }

    // As in C++, the members of a base class or an anonymous union are the record's own.
    if (member.name.empty() &&
        (member.type->kind == Type::Kind::Struct || member.type->kind == Type::Kind::Union)) {
        std::ranges::move(value.children, std::back_inserter(record.children));
    } else {
        value.name = member.name.empty() ? fmt::format("+{}", start) : member.name;
        record.children.push_back(std::move(value));
    }
}

void ValueDecoder::decodeOpaque(ArgumentValue& value) {
    if (value.size >= 1 && value.size <= 8) {
        std::string type = std::move(value.type);
        value = decodeWord(value.offset, value.size);
        value.type = std::move(type);
        return;
    }
    value.kind = Kind::Struct;
    for (std::uint32_t done = 0; done < value.size && m_valuesLeft > 0; done += value.children.back().size) {
        --m_valuesLeft;
        const std::uint32_t left = value.size - done;
        const bool isPointer = left >= 8 && findTarget(readBits((value.offset + done) * 8ULL, 64));
        value.children.push_back(decodeWord(value.offset + done, isPointer ? 8 : std::min(left, 4U)));
        value.children.back().name = fmt::format("+{}", done);
    }
    value.text = summarise(value);
}

ArgumentValue ValueDecoder::decodeWord(std::uint32_t offset, std::uint32_t size) const {
    ArgumentValue value{.offset = offset, .size = size};
    const std::uint64_t bits = readBits(offset * 8ULL, size * 8);
    if (size == 8 && findTarget(bits)) {
        decodePointer(value);
    } else {
        value.scalar = bits;
        value.text = describeBits(bits, size);
    }
    return value;
}

}  // namespace lanescope
