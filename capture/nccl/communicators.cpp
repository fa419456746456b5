#include "capture/nccl/communicators.h"

#include <deque>
#include <map>

#include "capture/guest/call.h"
#include "capture/guest/pointed_values.h"
#include "capture/guest/process.h"

namespace lanescope::nccl {
namespace {

constexpr std::size_t kMostExpected = 4096;

struct Expected {
    const Handle* place;
    std::uint64_t id;
};

/// Guarded by registryMutex().
struct Registry {
    std::map<Handle, Communicator*> live;
    /// Threads' caches may point at any of them.
    std::deque<Communicator> all;
    std::deque<Expected> expected;

    void remove(Handle handle) {
        if (auto entry = live.extract(handle)) entry.mapped()->retired = true;
    }

    Communicator& add(Handle handle, std::uint64_t id) {
        remove(handle);
        Communicator& communicator = all.emplace_back();
        communicator.handle = handle;
        communicator.id = id;
        live[handle] = &communicator;
        return communicator;
    }

    /// Takes in those whose place now holds a handle that `accept` likes. The place may be gone, or reused.
    void collect(auto accept) {
        std::erase_if(expected, [&](const Expected& it) {
            if (!guest::isReadable(it.place)) return true;
            const auto handle = guest::valueAt<Handle>(it.place);
            if (!handle || live.contains(handle) || !accept(handle)) return false;
            add(handle, it.id);
            return true;
        });
    }
};

[[gnu::tls_model("initial-exec")]] constinit thread_local guest::ThreadCache<Communicator, 6> recent;

/// Runs `step` on the registry. If memory runs out, the program goes on with less recorded.
void withRegistry(auto step) {
    guest::carefully([&] {
        const std::lock_guard lock(guest::registryMutex());
        step(guest::immortal<Registry>());
    });
}

[[gnu::noinline]] Communicator* findInRegistry(Handle handle) {
    Communicator* found = nullptr;
    withRegistry([&](Registry& registry) {
        if (!registry.live.contains(handle)) registry.collect([&](Handle made) { return made == handle; });
        const auto entry = registry.live.find(handle);
        found = entry != registry.live.end() ? entry->second : &registry.add(handle, 0);
        recent.remember(handle, -1, found);
    });
    return found;
}

/// -1 if it does not say.
std::int32_t ask(Library& library, const char* query, Handle handle) {
    const auto function = reinterpret_cast<Status (*)(Handle, std::int32_t*)>(library.find(query));
    std::int32_t answer = -1;
    return function && function(handle, &answer) == kSuccess ? answer : -1;
}

[[gnu::noinline]] void describe(Library& library, Communicator& communicator) {
    const spool::ErrnoGuard errnoGuard;
    const guest::OwnCalls own;
    const std::int32_t size = ask(library, "ncclCommCount", communicator.handle);
    if (size <= 0) return;
    const std::int32_t rank = ask(library, "ncclCommUserRank", communicator.handle);
    const std::int32_t device = ask(library, "ncclCommCuDevice", communicator.handle);
    withRegistry([&](Registry&) {
        if (communicator.isDescribed) return;
        communicator.transfers = std::make_unique<Communicator::Count[]>(2 * static_cast<std::size_t>(size));
        communicator.size = size;
        communicator.rank = rank;
        communicator.device = device;
        communicator.isDescribed = true;
    });
}

}  // namespace

void addCommunicator(Handle handle, std::uint64_t id) {
    if (handle) withRegistry([&](Registry& registry) { registry.add(handle, id); });
}

void expectCommunicator(const Handle* place, std::uint64_t id) {
    withRegistry([&](Registry& registry) {
        std::erase_if(registry.expected, [&](const Expected& it) { return it.place == place; });
        if (registry.expected.size() == kMostExpected) registry.expected.pop_front();
        registry.expected.push_back({place, id});
    });
}

void collectExpectedCommunicators() {
    withRegistry([](Registry& registry) { registry.collect([](Handle) { return true; }); });
}

void removeCommunicator(Handle handle) {
    withRegistry([&](Registry& registry) { registry.remove(handle); });
}

Communicator* findCommunicator(Handle handle) {
    if (!handle) return nullptr;
    const Communicator* known = recent.find(handle, -1);
    // The cache only finds it; the registry owns it as one that can change.
    return known ? const_cast<Communicator*>(known) : findInRegistry(handle);
}

Communicator* describeCommunicator(Library& library, Handle handle) {
    Communicator* communicator = findCommunicator(handle);
    if (!communicator || communicator->isDescribed.load(std::memory_order_acquire)) return communicator;
    describe(library, *communicator);
    return communicator->isDescribed ? communicator : nullptr;
}

}  // namespace lanescope::nccl
