#include "core/arguments/opencl_signatures.h"

#include <algorithm>
#include <array>

namespace lanescope {
namespace {

using clsource::closingBracket;
using clsource::Token;
using clsource::TokenView;

/// In the order in which they are shown.
constexpr auto kQualifiers =
    std::to_array<std::string_view>({"global", "constant", "local", "read_only", "write_only", "read_write",
                                     "pipe", "const", "volatile", "restrict", "private"});

std::string_view keywordOf(const Token& token) {
    return token.text.starts_with("__") ? token.text.substr(2) : token.text;
}

bool isAttribute(TokenView tokens, std::size_t at) {
    return tokens[at] == "__attribute__" && at + 1 < tokens.size() && tokens[at + 1] == "(";
}

ParameterKind kindOf(const KernelParameter& parameter) {
    const std::string& qualifiers = parameter.qualifiers;
    if (qualifiers.starts_with("global")) return ParameterKind::Global;
    if (qualifiers.starts_with("constant")) return ParameterKind::Constant;
    if (qualifiers.starts_with("local")) return ParameterKind::Local;
    if (qualifiers.find("pipe") != std::string::npos) return ParameterKind::Pipe;
    if (parameter.type.starts_with("image") && parameter.type.ends_with("_t")) return ParameterKind::Image;
    if (parameter.type == "sampler_t") return ParameterKind::Sampler;
    return parameter.type == "queue_t" ? ParameterKind::Queue : ParameterKind::Value;
}

std::optional<KernelParameter> readParameter(TokenView tokens) {
    std::array<bool, kQualifiers.size()> qualified{};
    std::vector<std::string_view> words;
    std::string stars;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const auto* qualifier = std::ranges::find(kQualifiers, keywordOf(tokens[at]));
        if (isAttribute(tokens, at)) {
            at = closingBracket(tokens, at + 1);
        } else if (qualifier != kQualifiers.end()) {
            // After the star, only "restrict" says anything of the memory.
            if (stars.empty() || *qualifier == "restrict")
                qualified.at(qualifier - kQualifiers.begin()) = true;
        } else if (tokens[at] == "*" || tokens[at] == "[") {
            stars += '*';
            if (tokens[at] == "[") at = closingBracket(tokens, at);
        } else if (tokens[at].isName()) {
            words.push_back(tokens[at].text);
        } else {
            return std::nullopt;
        }
    }
    if (words.size() < 2) return std::nullopt;

    KernelParameter parameter{std::string(words.back())};
    const auto append = [](std::string& text, std::string_view word) {
        text.append(text.empty() ? "" : " ").append(word);
    };
    for (const std::string_view word : std::span(words).first(words.size() - 1)) append(parameter.type, word);
    parameter.type += stars;
    for (std::size_t i = 0; i + 1 < kQualifiers.size(); ++i) {
        if (qualified.at(i)) append(parameter.qualifiers, kQualifiers.at(i));
    }
    parameter.kind = kindOf(parameter);
    if (parameter.kind == ParameterKind::Value) parameter.qualifiers.clear();
    return parameter;
}

std::optional<std::vector<KernelParameter>> readParameters(TokenView list, std::uint32_t branch) {
    std::vector<KernelParameter> parameters;
    if (std::ranges::any_of(list, [&](const Token& it) { return it.branch != branch; })) return std::nullopt;
    if (list.size() == 1 && list[0] == "void") return parameters;
    while (!list.empty()) {
        std::size_t end = 0;
        for (; end < list.size() && list[end] != ","; ++end) {
            if (list[end] == "(") end = std::min(closingBracket(list, end), list.size() - 1);
        }
        std::optional<KernelParameter> parameter = readParameter(list.first(end));
        if (!parameter) return std::nullopt;
        parameters.push_back(std::move(*parameter));
        list = list.subspan(std::min(end + 1, list.size()));
    }
    return parameters;
}

}  // namespace

void OpenClSignatures::addKernels(TokenView tokens) {
    bool isKernel = false;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (isAttribute(tokens, at)) {
            at = closingBracket(tokens, at + 1);
        } else if (keywordOf(tokens[at]) == "kernel") {
            isKernel = true;
        } else if (isKernel && tokens[at] == "(") {
            const Token& name = tokens[at - 1];
            const std::size_t close = closingBracket(tokens, at);
            const bool isDefinition = close + 1 < tokens.size() && tokens[close + 1] != ";";
            if (isDefinition) {
                const auto parameters = readParameters(tokens.subspan(at + 1, close - at - 1), name.branch);
                const auto known = m_kernels.emplace(name.text, parameters).first;
                if (known->second != parameters) known->second.reset();
            }
            isKernel = false;
            at = close;
        }
    }
}

const std::vector<KernelParameter>* OpenClSignatures::find(const std::string& kernel) const {
    const auto found = m_kernels.find(kernel);
    return found == m_kernels.end() || !found->second ? nullptr : &*found->second;
}

}  // namespace lanescope
