#pragma once

#include <deque>
#include <map>

#include "core/collectives/sequencer.h"

namespace lanescope::collectives {

/// The communicators that one process has, by their handles, as its calls make and destroy them.
class Membership {
public:
    /// In ProcessDraft::ranks, and in that one's members.
    struct Place {
        std::uint32_t rank = 0;
        std::uint32_t member = 0;

        friend auto operator<=>(const Place&, const Place&) = default;
    };

    Membership(const Trace& trace, ProcessDraft& draft) : m_trace(trace), m_draft(draft) {}

    /// Takes any call that is no operation.
    void follow(const ApiCall& call, bool isInGroup);
    /// Nothing if neither the call nor an earlier one gives its communicator's size.
    std::optional<Place> placeOf(const ApiCall& operation);
    /// Gives places to those that no operation has used.
    void finish();

private:
    /// A member gets its place at its first operation, which tells its device if nothing did before.
    struct Known {
        Member member;
        Identity identity;
        std::int32_t device = -1;
        /// All of it, or as a text log has it only its lower half. 0 if it is not known yet.
        std::uint64_t handle = 0;
        std::optional<Place> place;
    };

    Member& memberOf(Known& known);
    void create(const ApiCall& call, bool isInGroup);
    void split(const ApiCall& call, bool isInGroup);
    Known& find(const ApiCall& call);
    std::optional<std::size_t> takeUnbound(const ApiCall& call);
    void settle(Known& known);

    const Trace& m_trace;
    ProcessDraft& m_draft;
    std::deque<Known> m_known;
    /// By handle.
    std::unordered_map<std::uint64_t, std::size_t> m_live;
    /// Those whose handles have not been seen, the oldest first.
    std::deque<std::size_t> m_unbound;
    std::map<std::int32_t, std::uint32_t> m_ranksByDevice;
};

}  // namespace lanescope::collectives
