#include "core/debuginfo/mangled_types.h"

#include <charconv>

#include "core/debuginfo/itanium_tree.h"
#include "core/debuginfo/known_types.h"

namespace lanescope {
namespace {

using namespace debuginfo;
using itanium::Node;
using itanium::NodeArray;

constexpr std::size_t kMaxParameters = 4096;
/// A type is printed again for each pointer around it, which a forged name can turn into hours.
constexpr std::size_t kMostPrinted = 16 << 20;

struct TooLong {};

template <class T>
const T* as(const Node* node) {
    return node->getKind() == itanium::NodeKind<T>::Kind ? static_cast<const T*>(node) : nullptr;
}

/// The first of the values that a node was made from.
template <class T>
auto firstPart(const T* node) {
    std::conditional_t<std::is_same_v<T, itanium::ParameterPack> || std::is_same_v<T, itanium::TemplateArgs>,
                       NodeArray, const Node*>
        result{};
    node->match([&](auto first, auto...) { result = first; });
    return result;
}

/// The length of the pack that `pattern` expands, found as LLVM finds it: by printing.
unsigned packLength(const Node& pattern) {
    itanium::OutputBuffer buffer;
    pattern.print(buffer);
    std::free(buffer.getBuffer());
    return buffer.CurrentPackMax == ItaniumTree::kNoPack ? 1 : buffer.CurrentPackMax;
}

/// Makes the type of one parameter, which may be one element of a pack.
class TypeMaker {
public:
    /// It adds the length of all that it prints to `printed`, and throws TooLong.
    TypeMaker(unsigned packIndex, std::size_t& printed) : m_packIndex(packIndex), m_printed(printed) {}

    TypePtr make(const Node* node) const {
        node = resolve(node);
        if (const auto* qualified = as<itanium::QualType>(node)) return make(firstPart(qualified));
        if (const auto* pointer = as<itanium::PointerType>(node))
            return makePointer(spell(node), make(pointer->getPointee()));
        if (const auto* reference = as<itanium::ReferenceType>(node))
            return makePointer(spell(node), make(firstPart(reference)));
        if (const auto* vector = as<itanium::VectorType>(node); vector && vector->getDimension()) {
            return makeArray(spell(node), make(vector->getBaseType()), number(vector->getDimension()));
        }
        if (TypePtr type = makeLibraryTemplate(node)) return type;
        if (TypePtr type = findKnownType(print(node))) return type;
        return makeType(Type::Kind::Opaque, print(node), 0);
    }

private:
    const Node* resolve(const Node* node) const {
        const auto* pack = as<itanium::ParameterPack>(node);
        return pack && m_packIndex < firstPart(pack).size() ? firstPart(pack)[m_packIndex] : node;
    }

    std::string print(const Node* node) const {
        std::string text = ItaniumTree::print(*node, m_packIndex);
        m_printed += text.size();
        if (m_printed > kMostPrinted) throw TooLong{};
        return text;
    }

    std::uint64_t number(const Node* node) const {
        const std::string text = print(node);
        std::uint64_t value = 0;
        std::from_chars(text.data(), text.data() + text.size(), value);
        return value;
    }

    /// As it is usually declared, and as DWARF gives it: "const float*", not "float const*".
    std::string spell(const Node* node) const {
        node = resolve(node);
        if (const auto* pointer = as<itanium::PointerType>(node)) {
            const std::string printed = print(node);
            return printed.ends_with('*') ? spell(pointer->getPointee()) + '*' : printed;
        }
        if (const auto* qualified = as<itanium::QualType>(node)) {
            const std::string inner = spell(firstPart(qualified));
            std::string qualifiers;
            if ((qualified->getQuals() & itanium::QualConst) != 0) qualifiers += " const";
            if ((qualified->getQuals() & itanium::QualVolatile) != 0) qualifiers += " volatile";
            if (qualifiers.empty() || inner.ends_with('*')) return inner + qualifiers;
            return qualifiers.substr(1) + ' ' + inner;
        }
        const TypePtr known = makeLibraryTemplate(node);
        return known ? known->name : print(node);
    }

    TypePtr makeLibraryTemplate(const Node* node) const {
        const auto* instance = as<itanium::NameWithTemplateArgs>(node);
        const auto* arguments = instance ? as<itanium::TemplateArgs>(instance->TemplateArgs) : nullptr;
        if (arguments == nullptr || firstPart(arguments).size() != 2) return nullptr;
        const std::string name = print(instance->Name);
        if (name != "HIP_vector_type" && name != "std::array") return nullptr;
        const TypePtr element = make(firstPart(arguments)[0]);
        const std::uint64_t count = number(firstPart(arguments)[1]);
        return name == "std::array" ? makeArray(print(node), element, count) : makeHipVector(element, count);
    }

    unsigned m_packIndex;
    std::size_t& m_printed;
};

}  // namespace

std::optional<std::vector<Parameter>> parametersFromMangledName(std::string_view name) try {
    const ItaniumTree tree(name);
    if (tree.function() == nullptr) return std::nullopt;
    std::vector<Parameter> parameters;
    std::size_t printed = 0;
    for (const Node* node : tree.function()->getParams()) {
        if (const auto* expansion = as<itanium::ParameterPackExpansion>(node)) {
            const unsigned length = packLength(*expansion->getChild());
            for (unsigned i = 0; i < length; ++i) {
                parameters.push_back({{}, TypeMaker(i, printed).make(expansion->getChild())});
            }
        } else {
            parameters.push_back({{}, TypeMaker(ItaniumTree::kNoPack, printed).make(node)});
        }
        if (parameters.size() > kMaxParameters) return std::nullopt;
    }
    return parameters;
} catch (const TooLong&) {
    return std::nullopt;
}

}  // namespace lanescope
