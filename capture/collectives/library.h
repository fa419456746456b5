#pragma once

// NCCL or RCCL, opened for a replay.

#include "capture/runtimes/module_runtime.h"
#include "core/collectives/replay_plan.h"

namespace lanescope::collectives {

using Handle = void*;

struct UniqueId {
    std::array<char, 128> bytes{};
};

/// All of it throws Error.
class CollectivesLibrary {
public:
    /// Without a path, the first that is installed, and that of `preferred` if both are.
    CollectivesLibrary(const std::optional<std::string>& path, Api preferred);

    /// The one that it is built on.
    const runtimes::Runtime& runtime() const { return m_runtime; }
    /// "NCCL 2.28.9".
    std::string title() const;

    UniqueId makeId() const;
    Handle join(const UniqueId& id, std::uint32_t size, std::int32_t rank) const;
    void leave(Handle communicator) const { call("ncclCommDestroy", communicator); }

    void startGroup() const { call("ncclGroupStart"); }
    void endGroup() const { call("ncclGroupEnd"); }

    struct Target {
        Handle communicator = nullptr;
        std::uint32_t size = 0;
        std::int32_t rank = 0;
        Handle stream = nullptr;
        std::byte* memory = nullptr;
    };
    void issue(const PlannedCall& planned, const Target& target) const;

private:
    /// The arguments must have the very types of the parameters.
    template <typename... Arguments>
    void call(const char* name, Arguments... arguments) const {
        check(reinterpret_cast<int (*)(Arguments...)>(require(name))(arguments...), name);
    }
    /// Null if it lacks it.
    void* find(const char* name) const;
    void* require(const char* name) const;
    /// The first that it has, or null.
    const char* anyOf(std::initializer_list<const char*> names) const;
    void check(int status, const char* name) const;

    runtimes::Runtime findRuntime() const;
    void reduce(const PlannedCall& planned, const Target& target) const;
    /// For the functions that only some versions have.
    void issueAsTransfers(const PlannedCall& planned, const Target& target) const;

    runtimes::Library m_library;
    /// Looking a symbol up takes longer than a small collective's launch.
    mutable std::unordered_map<std::string_view, void*> m_functions;
    runtimes::Runtime m_runtime;
};

}  // namespace lanescope::collectives
