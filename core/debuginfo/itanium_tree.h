#pragma once

// LLVM's parse of a mangled name, made safe for names from a stranger's file: a short name can nest deeply
// enough to overflow the stack, or repeat itself enough to print terabytes. Such a name does not parse.
// For this folder only, since it includes LLVM.

#include <llvm/Demangle/ItaniumDemangle.h>

#include <memory>
#include <string>
#include <string_view>

namespace lanescope::debuginfo {

namespace itanium = llvm::itanium_demangle;

class ItaniumTree {
public:
    /// The nodes point into `mangled`.
    explicit ItaniumTree(std::string_view mangled);
    ~ItaniumTree();
    ItaniumTree(const ItaniumTree&) = delete;
    ItaniumTree& operator=(const ItaniumTree&) = delete;

    /// Null if the name is not mangled.
    const itanium::Node* root() const { return m_root; }
    /// Null unless it names a function.
    const itanium::FunctionEncoding* function() const;

    /// `packIndex` chooses the element of any parameter pack within `node`.
    static std::string print(const itanium::Node& node, unsigned packIndex = kNoPack);
    static constexpr unsigned kNoPack = ~0U;

private:
    class Parser;
    std::unique_ptr<Parser> m_parser;
    const itanium::Node* m_root = nullptr;
};

}  // namespace lanescope::debuginfo
