#include "core/isa/assembly_parser.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>

#include "core/base/parse_number.h"
#include "core/isa/common_names.h"

namespace lanescope::isa {
namespace {

using Kind = Operand::Kind;

bool removePrefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

bool unwrap(std::string_view& text, std::string_view open, char close) {
    if (text.size() <= open.size() || !text.ends_with(close) || !removePrefix(text, open)) return false;
    text.remove_suffix(1);
    return true;
}

/// Takes the text up to the next space or comma outside brackets.
std::string_view takeToken(std::string_view& text) {
    std::size_t end = 0;
    for (int depth = 0; end < text.size() && (depth > 0 || (text[end] != ' ' && text[end] != ',')); ++end) {
        if (text[end] == '(' || text[end] == '[') ++depth;
        if (text[end] == ')' || text[end] == ']') --depth;
    }
    const std::string_view token = text.substr(0, end);
    text.remove_prefix(std::min(text.find_first_not_of(", ", end), text.size()));
    return token;
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
    const bool negative = removePrefix(text, "-");
    const int base = removePrefix(text, "0x") ? 16 : 10;
    const auto value = parseNumber(text, base);
    if (!value) return std::nullopt;
    return static_cast<std::int64_t>(negative ? 0 - *value : *value);
}

std::optional<Operand> parseConstant(std::string_view text) {
    if (const auto integer = parseInteger(text))
        return Operand{.kind = Kind::Integer, .literal = text.starts_with("0x"), .value = *integer};
    double real = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), real);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return Operand{.kind = Kind::Real, .value = std::bit_cast<std::int64_t>(real)};
}

/// "v7" or "s[4:5]".
std::optional<Operand> parseNumberedRegisters(std::string_view text) {
    struct File {
        std::string_view prefix;
        Kind kind;
        unsigned first;
        unsigned count;
    };
    static constexpr std::array kFiles{
        File{"v", Kind::Vector, 0, kFirstAgpr},
        File{"a", Kind::Vector, kFirstAgpr, kVectorRegisterCount - kFirstAgpr},
        File{"s", Kind::Scalar, 0, kSgprCount},
        File{"ttmp", Kind::Scalar, kFirstTrapTemporary, kM0 - kFirstTrapTemporary},
    };
    const auto* file =
        std::ranges::find_if(kFiles, [&](const File& f) { return text.starts_with(f.prefix); });
    if (file == kFiles.end()) return std::nullopt;
    text.remove_prefix(file->prefix.size());
    const bool range = unwrap(text, "[", ']');
    const auto first = parseInteger(text.substr(0, text.find(':')));
    const auto last = range ? parseInteger(text.substr(text.find(':') + 1)) : first;
    if (!first || !last || *first < 0 || *last < *first || *last >= file->count) return std::nullopt;
    return Operand{.kind = file->kind,
                   .count = static_cast<std::uint8_t>(*last - *first + 1),
                   .index = static_cast<std::uint16_t>(file->first + *first)};
}

std::optional<Operand> parseNamedValue(std::string_view text) {
    if (text == "off") return Operand{};
    if (text == "null") return Operand{.kind = Kind::Null};
    if (text == "m0") return Operand{.kind = Kind::Scalar, .count = 1, .index = kM0};

    static constexpr std::array<std::pair<std::string_view, std::uint16_t>, 4> kPairs{
        {{"vcc", kVcc}, {"exec", kExec}, {"flat_scratch", kFlatScratch}, {"xnack_mask", kXnackMask}}};
    for (const auto& [name, index] : kPairs) {
        if (!removePrefix(text, name)) continue;
        if (text.empty()) return Operand{.kind = Kind::Scalar, .count = 2, .index = index};
        if (text != "_lo" && text != "_hi") return std::nullopt;
        return Operand{
            .kind = Kind::Scalar, .count = 1, .index = static_cast<std::uint16_t>(index + (text == "_hi"))};
    }

    // In the order of Special.
    static constexpr std::array<std::string_view, 7> kSpecials{
        "src_scc",          "src_vccz",         "src_execz",        "src_shared_base",
        "src_shared_limit", "src_private_base", "src_private_limit"};
    const auto* special = std::ranges::find(kSpecials, text);
    if (special == kSpecials.end()) return std::nullopt;
    return Operand{.kind = Kind::Special, .index = static_cast<std::uint16_t>(special - kSpecials.begin())};
}

bool isSymbolic(std::string_view text) {
    return std::ranges::any_of(
        std::array{"hwreg(", "sendmsg(", "gpr_idx(", "swizzle(", "vmcnt(", "expcnt(", "lgkmcnt("},
        [&](const char* prefix) { return text.starts_with(prefix); });
}

std::optional<Operand> parseOperand(std::string_view text) {
    if (isSymbolic(text)) return Operand{.kind = Kind::Integer, .value = kSymbolic};
    if (auto constant = parseConstant(text)) return constant;
    const bool signExtend = unwrap(text, "sext(", ')');
    const bool negate = !signExtend && (removePrefix(text, "-") || unwrap(text, "neg(", ')'));
    const bool absolute = unwrap(text, "|", '|');
    const bool highHalf = text.ends_with(".h");
    if (highHalf || text.ends_with(".l")) text.remove_suffix(2);
    std::optional<Operand> operand = parseNumberedRegisters(text);
    if (!operand) operand = parseNamedValue(text);
    if (!operand) operand = parseConstant(text);
    if (!operand) return std::nullopt;
    operand->signExtend = signExtend;
    operand->negate = negate;
    operand->highHalf = highHalf;
    operand->absolute = absolute;
    return operand;
}

std::optional<std::int64_t> parseModifierValue(std::string_view name, std::string_view text) {
    if (isSymbolic(text)) return kSymbolic;
    if (unwrap(text, "[", ']')) {
        const int width = name == "quad_perm" ? 2 : name == "dpp8" ? 3 : 1;
        std::int64_t packed = 0;
        for (int shift = 0; !text.empty(); shift += width) {
            const auto item = parseInteger(takeToken(text));
            if (!item || *item < 0 || *item >> width != 0 || shift > 24) return std::nullopt;
            packed |= *item << shift;
        }
        return packed;
    }
    // In the order of Part and of UnusedBits.
    static constexpr std::array<std::string_view, 7> kParts{"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                                            "WORD_0", "WORD_1", "DWORD"};
    static constexpr std::array<std::string_view, 3> kUnused{"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"};
    if (const auto* part = std::ranges::find(kParts, text); part != kParts.end())
        return part - kParts.begin();
    if (const auto* bits = std::ranges::find(kUnused, text); bits != kUnused.end())
        return bits - kUnused.begin();
    return parseInteger(text);
}

std::optional<Modifier> parseModifier(std::string_view text) {
    const std::size_t colon = text.find(':');
    const std::string_view name = text.substr(0, colon);
    if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") != std::string_view::npos)
        return std::nullopt;
    const auto value = colon == std::string_view::npos ? 1 : parseModifierValue(name, text.substr(colon + 1));
    if (!value) return std::nullopt;
    return Modifier{std::string(name), *value};
}

std::string_view withoutEncoding(std::string_view mnemonic) {
    for (const std::string_view suffix : {"_dpp", "_sdwa", "_e32", "_e64"}) {
        if (mnemonic.ends_with(suffix)) mnemonic.remove_suffix(suffix.size());
    }
    return mnemonic;
}

}  // namespace

Instruction parseAssembly(std::string_view text) {
    Instruction instruction{.text = std::string(text)};
    if (const std::size_t joint = text.find(" :: "); joint != std::string_view::npos) {
        instruction.paired.push_back(parseAssembly(text.substr(joint + 4)));
        text = text.substr(0, joint);
    }
    instruction.mnemonic = withoutEncoding(takeToken(text));
    // Their operands are prose, and concern only timing.
    for (const std::string_view hint : {"s_delay_alu", "s_waitcnt_depctr", "s_version"}) {
        if (instruction.mnemonic == hint) text = {};
    }
    instruction.valid = true;
    while (instruction.valid && !text.empty()) {
        const std::string_view token = takeToken(text);
        if (const auto operand = instruction.modifiers.empty() ? parseOperand(token) : std::nullopt) {
            instruction.operands.push_back(*operand);
        } else if (auto modifier = parseModifier(token)) {
            instruction.modifiers.push_back(std::move(*modifier));
        } else {
            instruction.valid = false;
        }
    }
    useCommonName(instruction);
    return instruction;
}

}  // namespace lanescope::isa
