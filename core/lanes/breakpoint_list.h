#pragma once

#include "core/expression/parser.h"
#include "core/lanes/lane_scope.h"

namespace lanescope::lanes {

/// What a watchpoint looks at: memory if its expression has an address, and else that expression.
struct Watched {
    expression::Node expression;
    TypePtr type;
    std::optional<std::uint64_t> address;
    WaveKey wave;
    std::uint32_t lane = 0;
    std::optional<CallFrame> frame;
    std::string function;

    /// Whether it exists only in that frame of that lane.
    bool isLocal() const {
        return !address || (*address & expression::kWindowMask) == expression::kPrivateWindow;
    }
};

/// The breakpoints and watchpoints of a debuggee, which it borrows. All of it throws Error, in GDB's words.
class BreakpointList {
public:
    struct Entry {
        Breakpoint breakpoint;
        std::optional<expression::Node> condition;
        std::optional<Watched> watched;
    };

    explicit BreakpointList(const Debuggee& debuggee) : m_debuggee(debuggee) {}

    /// It gives the number.
    Breakpoint add(Breakpoint breakpoint, std::optional<Watched> watched = {});
    void remove(std::uint32_t number);
    void setCondition(std::uint32_t number, const std::string& condition);
    Breakpoint& at(std::uint32_t number) { return find(number)->breakpoint; }
    void forgetHits();

    const std::vector<Entry>& entries() const { return m_entries; }

private:
    std::vector<Entry>::iterator find(std::uint32_t number);
    std::optional<expression::Node> parseCondition(const Entry& entry, const std::string& condition) const;

    const Debuggee& m_debuggee;
    std::vector<Entry> m_entries;
    std::uint32_t m_lastNumber = 0;
};

}  // namespace lanescope::lanes
