#include "core/debuginfo/itanium_tree.h"

#include <algorithm>
#include <cstdlib>
#include <memory_resource>
#include <type_traits>

namespace lanescope::debuginfo {
namespace {

using itanium::Node;

constexpr std::uint64_t kMaxDepth = 512;
constexpr std::uint64_t kMaxPrintedSize = std::uint64_t{1} << 22;

struct TooComplex {};

/// Allocates nodes, each behind an estimate of what printing it costs.
class MeasuringAllocator {
public:
    void reset() {}

    void* allocateNodeArray(std::size_t count) { return m_arena.allocate(count * sizeof(Node*)); }

    template <class T, class... Arguments>
    T* makeNode(Arguments&&... arguments) {
        Cost cost;
        (add(cost, arguments), ...);
        if constexpr (std::is_same_v<T, itanium::ParameterPackExpansion>) cost.size *= m_longestPack;
        if constexpr (std::is_same_v<T, itanium::ParameterPack>) notePack(arguments...);
        auto* memory = static_cast<Cost*>(allocate(cost, sizeof(T)));
        return new (memory) T(std::forward<Arguments>(arguments)...);
    }

private:
    struct alignas(std::max_align_t) Cost {
        std::uint64_t size = 1;
        std::uint64_t depth = 1;
    };

    void notePack(itanium::NodeArray elements) { m_longestPack = std::max(m_longestPack, elements.size()); }

    void* allocate(Cost cost, std::size_t size) {
        if (cost.size > kMaxPrintedSize || cost.depth > kMaxDepth) throw TooComplex{};
        return new (m_arena.allocate(sizeof(Cost) + size)) Cost(cost) + 1;
    }

    template <class Argument>
    static void add(Cost& cost, const Argument& argument) {
        if constexpr (std::is_null_pointer_v<Argument>) {
            return;
        } else if constexpr (std::is_convertible_v<Argument, const Node*>) {
            if (argument == nullptr) return;
            const Cost& child = reinterpret_cast<const Cost*>(argument)[-1];
            cost.size += child.size;
            cost.depth = std::max(cost.depth, child.depth + 1);
        } else if constexpr (std::is_same_v<Argument, itanium::NodeArray>) {
            for (const Node* element : argument) add(cost, element);
        } else if constexpr (std::is_same_v<Argument, std::string_view>) {
            cost.size += argument.size();
        }
    }

    std::pmr::monotonic_buffer_resource m_arena;
    std::size_t m_longestPack = 1;
};

}  // namespace

/// Every cycle of the grammar passes through one of the rules that this counts.
class ItaniumTree::Parser : public itanium::AbstractManglingParser<Parser, MeasuringAllocator> {
    using Base = AbstractManglingParser;

    template <class Rule>
    Node* nested(Rule rule) {
        if (++m_depth > kMaxDepth) throw TooComplex{};
        Node* node = rule();
        --m_depth;
        return node;
    }

    std::uint64_t m_depth = 0;

public:
    using Base::Base;

    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): LLVM's parser calls these by name.
    Node* parseType() {
        return nested([&] { return Base::parseType(); });
    }
    Node* parseQualifiedType() {
        return nested([&] { return Base::parseQualifiedType(); });
    }
    Node* parseExpr() {
        return nested([&] { return Base::parseExpr(); });
    }
    Node* parseBracedExpr() {
        return nested([&] { return Base::parseBracedExpr(); });
    }
    Node* parseTemplateArg() {
        return nested([&] { return Base::parseTemplateArg(); });
    }
    Node* parseTemplateParamDecl(TemplateParamList* parameters) {
        return nested([&] { return Base::parseTemplateParamDecl(parameters); });
    }
    Node* parseEncoding(bool withParameters = true) {
        return nested([&] { return Base::parseEncoding(withParameters); });
    }
    // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

ItaniumTree::ItaniumTree(std::string_view mangled) {
    // Without the prefix, LLVM would read a kernel called "f" as the type float.
    if (!mangled.starts_with("_Z")) return;
    m_parser = std::make_unique<Parser>(mangled.data(), mangled.data() + mangled.size());
    try {
        m_root = m_parser->parse();
    } catch (const TooComplex&) {
        m_root = nullptr;
    }
}

ItaniumTree::~ItaniumTree() = default;

const itanium::FunctionEncoding* ItaniumTree::function() const {
    const Node* node = m_root;
    if (node != nullptr && node->getKind() == Node::KDotSuffix) {
        static_cast<const itanium::DotSuffix*>(node)->match([&](const Node* name, auto) { node = name; });
    }
    if (node == nullptr || node->getKind() != Node::KFunctionEncoding) return nullptr;
    return static_cast<const itanium::FunctionEncoding*>(node);
}

std::string ItaniumTree::print(const Node& node, unsigned packIndex) {
    itanium::OutputBuffer buffer;
    if (packIndex != kNoPack) {
        buffer.CurrentPackIndex = packIndex;
        buffer.CurrentPackMax = packIndex + 1;
    }
    node.print(buffer);
    const std::unique_ptr<char, decltype(&std::free)> text(buffer.getBuffer(), std::free);
    return text ? std::string(text.get(), buffer.getCurrentPosition()) : std::string();
}

}  // namespace lanescope::debuginfo
