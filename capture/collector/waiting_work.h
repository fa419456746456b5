#pragma once

// What one call gave the device, while it waits for the Activity records that say when it ran.

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "capture/spool/records.h"

namespace lanescope::collector {

/// The call that some work comes from.
struct WorkOrigin {
    spool::Ticket ticket = 0;
    std::uint64_t correlation = 0;
    Time callTime = 0;
    /// Names the errors of its API.
    EnumId results = EnumId::None;
};

/// What every piece of announced work has.
struct Announced {
    /// As LaunchRecord::node.
    std::uint64_t node = 0;
    /// Empty for a copy or a fill that has no name of its own.
    StringId name = StringId::Empty;
    std::optional<TrackId> stream;
    /// Or its call failed, and so it must not be stored for want of a record.
    bool stored = false;
};

struct AnnouncedKernel : Announced {
    /// See hashKernelName().
    std::uint64_t nameHash = 0;
};

struct AnnouncedTransfer : Announced {
    /// Other if only the Activity records will tell.
    EventKind kind = EventKind::Other;
    CopyDirection direction = CopyDirection::Unknown;
    std::uint64_t bytes = 0;
};

/// Pieces of one kind, in the order of their announcement.
template <class Piece>
class Pieces {
public:
    std::size_t size() const { return m_pieces.size(); }
    /// How many are not stored.
    std::size_t left() const { return m_left; }
    std::uint32_t indexOf(const Piece& piece) const {
        return static_cast<std::uint32_t>(&piece - m_pieces.data());
    }

    void add(const Piece& piece) {
        m_pieces.push_back(piece);
        ++m_left;
    }

    void markStored(Piece& piece) {
        piece.stored = true;
        --m_left;
        while (m_firstLeft < m_pieces.size() && m_pieces[m_firstLeft].stored) ++m_firstLeft;
    }

    /// The first that is not stored and matches, or null.
    template <class Matches>
    Piece* findLeft(Matches matches) {
        for (std::size_t i = m_firstLeft; i < m_pieces.size(); ++i) {
            if (!m_pieces[i].stored && matches(m_pieces[i])) return &m_pieces[i];
        }
        return nullptr;
    }
    Piece* firstLeft() {
        return findLeft([](const Piece&) { return true; });
    }

    /// The one with this key, stored or not, or null.
    Piece* findNode(std::uint64_t node) {
        if (Piece* next = firstLeft(); next && next->node == node) return next;
        const auto nodeAt = [&](std::uint32_t index) { return m_pieces[index].node; };
        if (m_byNode.size() != m_pieces.size()) {
            m_byNode.resize(m_pieces.size());
            std::iota(m_byNode.begin(), m_byNode.end(), 0);
            std::ranges::sort(m_byNode, {}, nodeAt);
        }
        const auto found = std::ranges::lower_bound(m_byNode, node, {}, nodeAt);
        return found != m_byNode.end() && nodeAt(*found) == node ? &m_pieces[*found] : nullptr;
    }

    /// Keeps the room for one, which is what most calls have.
    void clear() {
        if (m_pieces.capacity() > 1) m_pieces = std::vector<Piece>();
        m_pieces.clear();
        m_byNode = std::vector<std::uint32_t>();
        m_left = m_firstLeft = 0;
    }

    auto members() { return std::tie(m_pieces, m_left, m_firstLeft); }

private:
    std::vector<Piece> m_pieces;
    /// Indices, made when a search first needs them.
    std::vector<std::uint32_t> m_byNode;
    std::uint32_t m_left = 0;
    /// Those before this one are stored.
    std::uint32_t m_firstLeft = 0;
};

/// A kernel's record that does not tell which of its call's kernels it is of. It waits for those of the
/// others.
struct HeldActivity {
    spool::ActivityRecord activity;
    /// Absent if it names no kernel.
    std::optional<std::uint64_t> nameHash;
    /// For when its call has fewer kernels of that name than there are records.
    StringId name = StringId::Empty;
};

/// All of WaitingWork that is plain data.
struct WorkState {
    WorkOrigin origin;
    /// For a graph launch, that of the whole.
    AnnouncedTransfer transfer;
    std::uint32_t transfersDue = 0;
    std::uint32_t transfersSeen = 0;
    EventFlags flags = EventFlags::None;
    /// Absent while nothing tells.
    std::optional<Api> api;
    bool callEnded = false;
    bool isGraph = false;
    bool timedAsWhole = false;
    /// It is among the latest graph launches, which stay for records that nobody announced.
    bool lingers = false;
};

struct WaitingWork : WorkState {
    /// They are the call's parts.
    Pieces<AnnouncedKernel> kernels;
    /// A graph's nodes besides its kernels.
    Pieces<AnnouncedTransfer> otherNodes;
    std::vector<HeldActivity> held;
    std::vector<std::uint64_t> aliases;

    std::size_t piecesLeft() const { return kernels.left() + otherNodes.left(); }

    auto members() { return std::tie(static_cast<WorkState&>(*this), kernels, otherNodes, held, aliases); }
};

}  // namespace lanescope::collector
