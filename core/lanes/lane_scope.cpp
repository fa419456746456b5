#include "core/lanes/lane_scope.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/debuginfo/names.h"
#include "core/lanes/launch_builtins.h"
#include "core/lanes/wave_registers.h"

namespace lanescope::lanes {
namespace {

using namespace expression;

static_assert(kLocalWindow == interpreter::kSharedAperture &&
              kPrivateWindow == interpreter::kPrivateAperture && kUnsetWord == interpreter::kPoison);

constexpr const char* kLaneUnused = "lane unused";
constexpr unsigned kStackPointer = 32;
constexpr unsigned kFramePointer = 33;
constexpr unsigned kBasePointer = 34;

}  // namespace

LaneScope::LaneScope(const Debuggee& debuggee, const interpreter::WorkGroup& group,
                     const interpreter::Wave& wave, std::uint32_t lane, std::optional<CallFrame> frame)
    : m_debuggee(debuggee),
      m_code(debuggee.prepared->code()),
      m_group(group),
      m_wave(wave),
      m_lane(lane),
      m_frame(frame),
      m_address((frame ? frame->pc : debuggee.waves().dispatch().entry()) - m_code.loadAddress()),
      m_variables(m_code.debugInfo().variablesAt(
          m_address, frame ? frame->inlining : m_code.debugInfo().framesAt(m_address).size() - 1)) {}

std::span<const VariableInfo> LaneScope::variables() const {
    return m_variables != nullptr ? std::span(m_variables->variables) : std::span<const VariableInfo>();
}

const interpreter::ScalarRegisters* LaneScope::scalarsAt(std::size_t calls) const {
    if (calls == m_wave.callStack.size()) return &m_wave.scalars;
    return calls < m_wave.callers.size() ? &m_wave.callers[calls]->scalars : nullptr;
}

bool LaneScope::wasActiveAt(std::size_t calls) const {
    const auto* scalars = scalarsAt(calls);
    return scalars == nullptr || ((*scalars)[isa::kExec + m_lane / 32] >> m_lane % 32 & 1) != 0;
}

bool LaneScope::isInPrologue() const {
    return m_code.debugInfo().skipPrologue(m_address) != m_address;
}

std::optional<std::uint32_t> LaneScope::readRegister(std::uint64_t number, std::uint32_t lane) const {
    const auto* scalars = scalarsAt(calls());
    if (scalars == nullptr) return std::nullopt;
    if (number - kFirstSgpr < 64) return (*scalars)[number - kFirstSgpr];
    if (number - kSgpr64 < isa::kSgprCount - 64) return (*scalars)[number - kSgpr64 + 64];
    if (number >= kFirstVgpr + kWave64Distance) number -= kWave64Distance;
    if (lane >= m_wave.size) return std::nullopt;
    const bool isInnermost = calls() == m_wave.callStack.size();
    if (const std::uint64_t index = number - kFirstVgpr; index < m_wave.vgprCount)
        return (isInnermost ? m_wave.vectors : m_wave.callers[calls()]->vectors)[index][lane];
    if (number - kFirstAgpr < m_wave.agprCount && isInnermost) return m_wave.agpr(number - kFirstAgpr, lane);
    return std::nullopt;
}

std::optional<std::uint64_t> LaneScope::stackAddress(std::uint64_t number) const {
    const std::uint64_t pointer = number - kFirstSgpr;
    // A kernel's frame starts its private memory, whatever its frame pointer holds. One without a stack has
    // none.
    if (calls() == 0)
        return number == 0 || (pointer == kFramePointer && m_wave.privateSize != 0)
                   ? std::optional(kPrivateWindow)
                   : std::nullopt;
    const auto* own = scalarsAt(calls());
    const auto* callers = scalarsAt(calls() - 1);
    if (pointer < kStackPointer || pointer > kBasePointer || own == nullptr || callers == nullptr)
        return std::nullopt;
    // Before the prologue and after the epilogue, it points into the caller's frame.
    if ((*own)[pointer] < (*callers)[kStackPointer] || (*own)[pointer] > (*own)[kStackPointer])
        return std::nullopt;
    return kPrivateWindow +
           (*own)[pointer] / (m_debuggee.waves().dispatch().target().setsUpScratch() ? 1 : m_wave.size);
}

/// A kernel's parameter, from the argument segment.
std::optional<Value> LaneScope::asPassed(const VariableInfo& parameter) const {
    const std::vector<ArgumentSlot>& slots = m_code.kernel().arguments;
    const auto all = variables();
    const auto fromEnd = static_cast<std::size_t>(all.data() + all.size() - &parameter);
    // In damaged DWARF, the parameters need not come last.
    if (!parameter.isParameter || fromEnd > slots.size() || calls() != 0 ||
        (m_frame && !m_frame->isOutermost) ||
        std::cmp_not_equal(std::ranges::count(all, true, &VariableInfo::isParameter), slots.size())) {
        return std::nullopt;
    }
    const ArgumentSlot& slot = slots[slots.size() - fromEnd];
    if (slot.size != parameter.type->size) return std::nullopt;
    return Value{.type = parameter.type,
                 .address = m_debuggee.waves().dispatch().settings().kernargAddress + slot.offset};
}

Value LaneScope::valueOf(const VariableInfo& variable) const {
    if (m_lane >= m_wave.usedLanes) return missingValue(variable.type, kLaneUnused);
    // A lane that was switched off at the call has no frame here.
    if (calls() > 0 && !wasActiveAt(calls() - 1)) return missingValue(variable.type, kLaneInactive);
    if (!m_frame) return asPassed(variable).value_or(missingValue(variable.type));
    Value value = readVariable(variable, m_variables->frameBase, *this);
    const bool isOnStack = value.address && (*value.address & kWindowMask) == kPrivateWindow;
    if (isOnStack && isInPrologue()) value = missingValue(variable.type, "not yet set");
    if (value.address || std::ranges::count(value.missing, true) == 0) return value;
    std::optional<Value> passed = asPassed(variable);
    if (!passed) return value;
    passed->isFromEntry = !isInPrologue() && m_wave.executed != 0;
    return *passed;
}

std::optional<Value> LaneScope::findMemberOfThis(const std::string& name) const {
    const auto all = variables();
    const auto self = std::ranges::find(all, "this", &VariableInfo::name);
    const TypePtr type = self != all.end() ? pointeeOf(*self->type) : nullptr;
    if (!type || !hasMember(*type, name)) return std::nullopt;
    const Value pointer = loaded(valueOf(*self), *this);
    const char* why = whyUnknown(pointer);
    return findMember(
        why != nullptr ? missingValue(type, why) : Value{.type = type, .address = integerOf(pointer)}, name,
        *this);
}

std::optional<Value> LaneScope::find(const std::string& name) const {
    if (name.starts_with('$')) return findConvenience(name);
    for (const VariableInfo& variable : variables()) {
        if (variable.name == name && (m_frame || variable.isParameter)) return valueOf(variable);
    }
    if (auto member = findMemberOfThis(name)) return member;
    if (auto builtin = findBuiltin(name, m_debuggee.prepared->saved().launch, m_debuggee.waves().dispatch(),
                                   m_group, m_group.workItem(m_wave.index, m_lane).value_or(Dim3{}))) {
        return m_lane < m_wave.usedLanes ? builtin : missingValue(builtin->type, kLaneUnused);
    }
    const std::optional<VariableInfo> global = m_code.debugInfo().findGlobal(name);
    if (!global) return std::nullopt;
    // A constant is the same for a lane that is switched off.
    const bool isConstant = global->location.size() == 2 && global->location[1].code == kStackValue &&
                            global->location[0].code == kConstant;
    return isConstant ? expression::valueOf(global->type, global->location[0].first)
                      : readVariable(*global, {}, *this);
}

Value LaneScope::findInHistory(std::string_view name) const {
    const std::vector<Value>& history = m_debuggee.history;
    const bool countsBack = name == "$" || name.starts_with("$$");
    const std::uint64_t number = name == "$" ? 0
                                 : name == "$$"
                                     ? 1
                                     : parseNumber(name.substr(countsBack ? 2 : 1)).value_or(UINT64_MAX);
    if (countsBack || number == 0) {
        if (history.empty() && number == 0) throw Error("History is empty.");
        if (number >= history.size()) throw Error(fmt::format("History does not go back to $${}.", number));
        return history[history.size() - 1 - number];
    }
    if (number > history.size()) throw Error(fmt::format("History has not yet reached ${}.", number));
    return history[number - 1];
}

Value LaneScope::findConvenience(const std::string& name) const {
    if (name.find_first_not_of("$0123456789") == std::string::npos) return findInHistory(name);
    const auto number = [](std::uint64_t value) {
        return expression::valueOf(basicType(value <= INT32_MAX ? "int" : "long"), value);
    };
    if (name == "$_lane") return number(m_frame ? m_lane : 0);
    if (name == "$_lane_count") return number(m_frame ? m_wave.usedLanes : 0);
    if (name == "$_thread" || name == "$_gthread")
        return number(m_frame ? m_debuggee.waves().numbering().threadAt(m_group.id(), m_wave.index) : 0);
    if (!m_frame) throw Error("No registers.");
    if (name == "$_step") return number(m_wave.executed);
    if (name == "$_wave_id")
        return textValue(
            fmt::format("({},{},{})/{}", m_group.id().x, m_group.id().y, m_group.id().z, m_wave.index));
    const auto found =
        findRegister(m_wave, m_debuggee.waves().dispatch().target(), std::string_view(name).substr(1));
    if (!found) throw Error(fmt::format("This wave has no register or convenience variable \"{}\".", name));
    return registerValue(*found);
}

TypePtr LaneScope::findType(const std::string& name) const {
    return m_code.debugInfo().findType(name);
}

TypePtr LaneScope::pointeeOf(const Type& pointer) const {
    return m_code.debugInfo().pointeeOf(pointer);
}

bool LaneScope::read(std::uint64_t address, std::span<std::byte> bytes) const {
    const std::uint64_t window = address & kWindowMask;
    const std::uint64_t offset = address - window;
    if (window == kPrivateWindow) return m_frame && m_wave.readPrivate(m_lane, offset, bytes);
    if (window != kLocalWindow) return m_debuggee.waves().dispatch().memory().read(address, bytes);
    if (!m_frame || offset + bytes.size() > m_group.lds().size()) return false;
    std::ranges::copy(m_group.lds().subspan(offset, bytes.size()), bytes.begin());
    return true;
}

std::string LaneScope::nameOfCode(std::uint64_t address) const {
    const ElfSymbol* function = m_code.debugInfo().functionAt(address - loadAddress());
    if (function == nullptr) return {};
    const std::uint64_t offset = address - loadAddress() - function->address;
    return fmt::format("<{}{}>", demangle(function->name), offset == 0 ? "" : '+' + std::to_string(offset));
}

}  // namespace lanescope::lanes
