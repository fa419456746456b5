#pragma once

// The layout of a value, whether it is known from DWARF or from a mangled name. Types are immutable, shared,
// and free of cycles: a pointer within what another points at refers only to a type that has no members.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace lanescope {

struct Type;
using TypePtr = std::shared_ptr<const Type>;

struct Type {
    enum class Kind {
        Opaque,  ///< Only the name is known.
        Bool,
        Signed,
        Unsigned,
        Float,  ///< IEEE, of 2, 4 or 8 bytes.
        BFloat16,
        Pointer,
        Struct,
        Union,
        Array,
    };

    enum class Space : std::uint8_t { Flat, Local, Private };

    struct Member {
        /// Empty for an anonymous struct or union, and for a base class.
        std::string name;
        TypePtr type;
        std::uint64_t bitOffset = 0;
        /// 0 unless it is a bit-field.
        std::uint32_t bitSize = 0;
        bool isBase = false;
    };

    struct Constant {
        std::string name;
        std::uint64_t bits = 0;
    };

    Kind kind = Kind::Opaque;
    /// As in C++: "const float*", "size_t", "Pair<int>".
    std::string name;
    /// In bytes. 0 where it is not known.
    std::uint64_t size = 0;
    /// Of a Struct or a Union. They come from a file, so they may not fit in `size`.
    std::vector<Member> members;
    /// Of an Array, which may be a vector type. Of a Pointer, what it points at, or null.
    TypePtr element;
    std::uint64_t count = 0;
    /// An enumeration is Signed or Unsigned, and has these.
    std::vector<Constant> enumerators;
    /// Of a Pointer: the memory that it is an offset in, and DWARF's entry for its target, or 0.
    Space space = Space::Flat;
    std::uint64_t targetEntry = 0;
};

/// By DWARF's number for AMD GPUs, in LLVM's older numbering or its newer one.
constexpr Type::Space spaceNumbered(std::uint64_t number) {
    if (number == 1 || number == 5) return Type::Space::Private;
    return number == 2 || number == 3 ? Type::Space::Local : Type::Space::Flat;
}

struct Parameter {
    /// Empty where it is not known.
    std::string name;
    TypePtr type;
};

}  // namespace lanescope
