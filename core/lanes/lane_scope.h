#pragma once

#include "core/expression/value.h"
#include "core/lanes/code_map.h"
#include "core/lanes/dwarf_location.h"
#include "core/lanes/timeline.h"

namespace lanescope::lanes {

/// A launch under the debugger, as far as looking at it goes.
struct Debuggee {
    explicit Debuggee(std::shared_ptr<const replaying::PreparedLaunch> launch)
        : prepared(std::move(launch)), code(prepared->code()) {}

    WaveTable& waves() const { return timeline->waves(); }

    std::shared_ptr<const replaying::PreparedLaunch> prepared;
    CodeMap code;
    std::unique_ptr<Timeline> timeline = std::make_unique<Timeline>(*prepared);
    /// $1 is the first.
    std::vector<expression::Value> history;
};

/// What names mean for one lane, in one of its frames. It borrows all that it is given.
class LaneScope final : public expression::Environment, private FrameState {
public:
    /// For a wave that has ended, there are only globals and the kernel's arguments.
    LaneScope(const Debuggee& debuggee, const interpreter::WorkGroup& group, const interpreter::Wave& wave,
              std::uint32_t lane, std::optional<CallFrame> frame);

    std::span<const VariableInfo> variables() const;
    expression::Value valueOf(const VariableInfo& variable) const;

    std::optional<expression::Value> find(const std::string& name) const override;
    TypePtr findType(const std::string& name) const override;
    TypePtr pointeeOf(const Type& pointer) const override;
    bool read(std::uint64_t address, std::span<std::byte> bytes) const override;
    std::string nameOfCode(std::uint64_t address) const override;

private:
    std::uint32_t lane() const override { return m_lane; }
    bool isActive() const override { return wasActiveAt(calls()); }
    std::optional<std::uint32_t> readRegister(std::uint64_t number, std::uint32_t lane) const override;
    std::optional<std::uint64_t> stackAddress(std::uint64_t number) const override;
    std::uint64_t loadAddress() const override { return m_code.loadAddress(); }
    std::uint64_t staticLdsSize() const override { return m_code.kernel().groupSegmentSize; }

    std::size_t calls() const { return m_frame ? m_frame->calls : 0; }
    /// Those of the function that so many calls lead to. Null if they were not kept.
    const interpreter::ScalarRegisters* scalarsAt(std::size_t calls) const;
    bool wasActiveAt(std::size_t calls) const;
    bool isInPrologue() const;
    std::optional<expression::Value> asPassed(const VariableInfo& parameter) const;
    std::optional<expression::Value> findMemberOfThis(const std::string& name) const;
    expression::Value findConvenience(const std::string& name) const;
    expression::Value findInHistory(std::string_view name) const;

    const Debuggee& m_debuggee;
    const replaying::KernelCode& m_code;
    const interpreter::WorkGroup& m_group;
    const interpreter::Wave& m_wave;
    std::uint32_t m_lane;
    std::optional<CallFrame> m_frame;
    /// In the ELF file.
    std::uint64_t m_address;
    const FrameVariables* m_variables;
};

}  // namespace lanescope::lanes
