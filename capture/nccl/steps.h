#pragma once

// What a function means beyond its arguments. A step has any of these:
//
//     before(library)    returns the facts that are recorded with the call
//     after()            if the library took the call
//     afterFailure()
//
// The facts are words, in the order of their `struct` in nccl_functions.txt.

#include <optional>

#include "capture/nccl/communicators.h"

namespace lanescope::nccl {

struct NoFacts {};

struct IdFacts {
    std::uint64_t commId = 0;
};

struct NewIdFacts {
    const std::uint64_t* commId = nullptr;
};

struct ChildFacts {
    std::uint64_t commId = 0;
    std::int64_t rank = -1;
    std::int64_t nranks = 0;
    std::uint64_t newCommId = 0;
};

struct PlaceFacts {
    std::uint64_t commId = 0;
    std::int64_t rank = -1;
    std::int64_t nranks = 0;
    std::int64_t device = -1;
    /// The communicator's earlier operations.
    std::uint64_t opCount = 0;
    /// Its earlier collectives, or its earlier transfers with this peer in this direction.
    std::uint64_t sequence = 0;
    /// Its earlier operations in the open group.
    std::int64_t task = 0;
    std::uint64_t graphID = 0;
};

struct Plain {};

enum class Direction : std::uint8_t { All, In, Out };

struct Operation {
    Handle handle = nullptr;
    Handle stream = nullptr;
    Direction direction = Direction::All;
    std::int32_t peer = 0;
    Communicator* communicator = nullptr;
    Communicator::Count* sequence = nullptr;

    PlaceFacts before(Library& library);
    void after() const;
};

struct StartGroup {
    static void after();
};

struct EndGroup {
    static void after();
    static void afterFailure() { after(); }
};

struct MakeId {
    Handle id = nullptr;
    std::uint64_t hash = 0;

    NewIdFacts before(Library&) const { return {&hash}; }
    void after() { hash = hashOf(guest::valueAt<UniqueId>(id)); }
};

struct Join {
    const Handle* made = nullptr;
    std::uint64_t id = 0;

    void after() const;
};

struct JoinByFirstId {
    const Handle* made = nullptr;
    Handle ids = nullptr;

    IdFacts before(Library&) const { return {hashOf(guest::valueAt<UniqueId>(ids))}; }
    void after() const { Join{made, hashOf(guest::valueAt<UniqueId>(ids))}.after(); }
};

struct JoinAll {
    Handle made = nullptr;
    std::int32_t count = 0;
    std::uint64_t id = 0;

    IdFacts before(Library&);
    void after() const;
};

/// A split by `color`, or without one a shrink.
struct Derive {
    Handle parent = nullptr;
    const Handle* made = nullptr;
    std::optional<std::int32_t> color;
    std::uint64_t id = 0;

    ChildFacts before(Library& library);
    void after() const;
};

struct Use {
    Handle handle = nullptr;

    IdFacts before(Library&) const;
};

struct Leave {
    Handle handle = nullptr;

    /// The handle is forgotten first, since another thread can be given the same before this call returns.
    IdFacts before(Library& library) const;
};

}  // namespace lanescope::nccl
