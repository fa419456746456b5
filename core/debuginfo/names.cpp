#include "core/debuginfo/names.h"

#include <algorithm>
#include <cctype>

#include "core/debuginfo/itanium_tree.h"

namespace lanescope {
namespace {

using debuginfo::ItaniumTree;

constexpr std::string_view kAnonymous = "(anonymous namespace)::";
constexpr std::size_t kMaxShortArguments = 72;

bool isNameCharacter(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$';
}

/// Where the bracket opens that the last character of `text` closes.
std::size_t findOpening(std::string_view text, char opening) {
    int depth = 0;
    for (std::size_t i = text.size(); i-- > 0;) {
        if (text[i] == text.back()) ++depth;
        if (text[i] == opening && --depth == 0) return i;
    }
    return std::string_view::npos;
}

/// A kernel's name as other tools print it. Kernels return void, though some spell it with enable_if.
std::string_view withoutSignature(std::string_view name) {
    for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"}) {
        if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
    }
    if (name.starts_with("void ")) name.remove_prefix(5);
    if (const std::size_t end = name.find(">::type ");
        name.starts_with("std::enable_if<") && end != std::string_view::npos)
        name.remove_prefix(end + 8);
    if (name.ends_with(')')) {
        const std::size_t opening = findOpening(name, '(');
        // "Memcpy HtoD (Pageable -> Device)" is no function.
        if (opening != std::string_view::npos && opening > 0 && name[opening - 1] != ' ') {
            name = name.substr(0, opening);
        }
    }
    return name;
}

std::string_view withoutTemplateArguments(std::string_view name) {
    return name.ends_with('>') ? name.substr(0, findOpening(name, '<')) : name;
}

/// The length of the lambda's name that starts `text`, as GCC, Nsight or LLVM prints one; 0 if none does.
std::size_t lambdaLength(std::string_view text) {
    const char opening = text.starts_with("{lambda") ? '{' : (text.starts_with("[lambda") ? '[' : '(');
    if (opening == '(' && !text.starts_with("'lambda")) return 0;
    const char closing = opening == '{' ? '}' : (opening == '[' ? ']' : ')');
    int depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == opening) ++depth;
        if (text[i] == closing && --depth == 0) return i + 1;
    }
    return text.size();
}

/// Drops every "scope::", in template arguments too. A lambda has no name but that of the function that it is
/// in, so it becomes "function::λ", however deeply it is nested.
std::string withoutScopes(std::string_view name) {
    constexpr std::string_view kLambda = "λ";
    std::string result;
    while (!name.empty()) {
        if (name.starts_with(kAnonymous)) {
            name.remove_prefix(kAnonymous.size());
        } else if (const std::size_t length = lambdaLength(name)) {
            if (!result.ends_with(kLambda)) result += kLambda;
            name.remove_prefix(length);
        } else if (result.ends_with(kLambda) && name.starts_with("::operator()")) {
            name.remove_prefix(12);
            if (name.starts_with(' ')) name.remove_prefix(1);
        } else if (name.starts_with("::")) {
            name.remove_prefix(2);
            if (result.ends_with(" const")) result.resize(result.size() - 6);
            if (result.ends_with(')')) result.resize(std::min(result.size(), findOpening(result, '(')));
            if (lambdaLength(name) > 0) {
                if (!result.ends_with(kLambda)) result += "::";
                continue;
            }
            result.resize(withoutTemplateArguments(result).size());
            while (!result.empty() && isNameCharacter(result.back())) result.pop_back();
        } else {
            result += name.front();
            name.remove_prefix(1);
        }
    }
    return result;
}

std::string withoutSpaces(std::string_view text) {
    std::string result(text);
    std::erase(result, ' ');
    return result;
}

bool endsWithScoped(std::string_view name, std::string_view query) {
    if (!name.ends_with(query)) return false;
    name.remove_suffix(query.size());
    return name.empty() || name.ends_with("::");
}

}  // namespace

std::string demangle(std::string_view name) {
    const ItaniumTree tree(name);
    return tree.root() != nullptr ? ItaniumTree::print(*tree.root()) : std::string(name);
}

std::string functionName(std::string_view name) {
    const ItaniumTree tree(name);
    if (const auto* function = tree.function()) return ItaniumTree::print(*function->getName());
    return std::string(withoutSignature(name));
}

std::string shortKernelName(std::string_view name) {
    // Bounds the work on a forged name; real ones are far shorter.
    constexpr std::size_t kMaxLength = 1 << 16;
    const std::string whole = functionName(name);
    if (whole.size() > kMaxLength) return whole.substr(0, whole.find('<')).substr(0, kMaxLength);
    std::string shortened = withoutScopes(whole);
    const std::size_t stem = withoutTemplateArguments(shortened).size();
    if (stem == 0) return std::string(name);
    if (shortened.size() - stem <= kMaxShortArguments) return shortened;
    // Libraries' kernels differ only in their template arguments. The cut must not split a UTF-8 sequence.
    std::size_t cut = stem + kMaxShortArguments - 2;
    while (cut > stem && (static_cast<unsigned char>(shortened[cut]) & 0xc0) == 0x80) --cut;
    shortened.replace(cut, std::string::npos, "…>");
    return shortened;
}

bool namesFunction(std::string_view query, std::string_view name) {
    if (query == name) return true;
    const std::string wanted = withoutSpaces(query);
    const std::string function = withoutSpaces(functionName(name));
    if (wanted.ends_with(')')) {
        const std::string whole = withoutSpaces(demangle(name));
        const std::size_t parameters = whole.ends_with(')') ? findOpening(whole, '(') : std::string::npos;
        if (parameters != std::string::npos && endsWithScoped(function + whole.substr(parameters), wanted)) {
            return true;
        }
    }
    return endsWithScoped(function, wanted) || endsWithScoped(withoutTemplateArguments(function), wanted);
}

}  // namespace lanescope
