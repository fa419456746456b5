#pragma once

// The layouts of OpenCL C's types, and of those that a program declares. A driver gives only their names.

#include <map>
#include <string>

#include "core/clsource/tokens.h"
#include "core/debuginfo/type.h"

namespace lanescope {

class OpenClTypes {
public:
    static constexpr std::uint64_t kAnySize = UINT64_MAX;

    /// Takes the typedefs, structs, unions and enumerations of one preprocessed program.
    void addDeclarations(clsource::TokenView tokens);

    /// `name` is as a driver gives it: "float4", "real", "struct Ray". Null unless it is known for certain,
    /// and has this size. Where the device's macros choose among declarations, the size may tell which.
    TypePtr find(const std::string& name, std::uint64_t size) const;

private:
    class Parser;

    struct Declared {
        /// Null if the declaration was not understood.
        TypePtr type;
        std::uint64_t alignment = 1;
        /// Equal for equal layouts.
        std::size_t fingerprint = 0;
        /// As Token::branch.
        std::uint32_t branch = 0;
    };

    /// A tag is listed with its keyword.
    std::multimap<std::string, Declared, std::less<>> m_declared;
};

}  // namespace lanescope
