#include "capture/nccl/steps.h"

#include <unistd.h>
#include <utility>

#include "capture/guest/graph_capture.h"
#include "capture/spool/clock.h"
#include "core/base/communicator_ids.h"

namespace lanescope::nccl {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

struct OpenGroup {
    std::uint32_t depth;
    /// Threads differ in its upper half, so that no two groups have the same.
    std::uint64_t serial;
    bool expectsCommunicators;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local OpenGroup group{};
constinit std::atomic<std::uint64_t> groupingThreads = 0;

void increase(Communicator::Count& count) {
    count.store(count.load(kRelaxed) + 1, kRelaxed);
}

}  // namespace

PlaceFacts Operation::before(Library& library) {
    communicator = describeCommunicator(library, handle);
    if (!communicator) return {};
    Communicator& it = *communicator;
    if (direction == Direction::All) {
        sequence = &it.collectives;
    } else if (peer >= 0 && peer < it.size) {
        sequence =
            &it.transfers[static_cast<std::size_t>(peer) + (direction == Direction::Out ? it.size : 0)];
    }
    if (group.depth == 0 || it.group.load(kRelaxed) != group.serial) {
        it.group.store(group.serial, kRelaxed);
        it.tasks.store(0, kRelaxed);
    }
    return {.commId = it.id,
            .rank = it.rank,
            .nranks = it.size,
            .device = it.device,
            .opCount = it.operations.load(kRelaxed),
            .sequence = sequence ? sequence->load(kRelaxed) : 0,
            .task = static_cast<std::int64_t>(it.tasks.load(kRelaxed)),
            .graphID = guest::graphCaptureOf(stream)};
}

void Operation::after() const {
    if (!sequence) return;
    increase(*sequence);
    increase(communicator->operations);
    increase(communicator->tasks);
}

void StartGroup::after() {
    if (group.depth++ > 0) return;
    if (group.serial == 0) group.serial = ++groupingThreads << 32;
    ++group.serial;
}

void EndGroup::after() {
    if (group.depth == 0) return;
    if (--group.depth > 0) return;
    // What follows outside a group must not count on from this one's tasks.
    ++group.serial;
    if (std::exchange(group.expectsCommunicators, false)) collectExpectedCommunicators();
}

void Join::after() const {
    if (!made) return;
    if (*made) return addCommunicator(*made, id);
    expectCommunicator(made, id);
    group.expectsCommunicators = group.depth > 0;
}

IdFacts JoinAll::before(Library&) {
    id = childCommunicatorId(static_cast<std::uint64_t>(spool::now()), static_cast<std::uint64_t>(::getpid()),
                             0);
    return {id};
}

void JoinAll::after() const {
    for (std::int32_t rank = 0; made && rank < count; ++rank)
        Join{static_cast<const Handle*>(made) + rank, id}.after();
}

ChildFacts Derive::before(Library& library) {
    Communicator* it = describeCommunicator(library, parent);
    if (!it) return {};
    // Only the ranks that stay take part in a shrink, so those are counted apart.
    const std::uint64_t ordinal = color ? it->splits++ : ~it->shrinks++;
    if (it->id != 0 && color != kNoColor) id = childCommunicatorId(it->id, ordinal, color.value_or(0));
    return {it->id, it->rank, it->size, id};
}

void Derive::after() const {
    if (color != kNoColor) Join{made, id}.after();
}

IdFacts Use::before(Library&) const {
    const Communicator* communicator = findCommunicator(handle);
    return {communicator ? communicator->id : 0};
}

IdFacts Leave::before(Library& library) const {
    const IdFacts facts = Use{handle}.before(library);
    removeCommunicator(handle);
    return facts;
}

}  // namespace lanescope::nccl
