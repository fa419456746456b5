#include "capture/collectives/library.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/strings.h"

namespace lanescope::collectives {
namespace {

using runtimes::Library;
using runtimes::Runtime;

Library open(const std::optional<std::string>& path, Api preferred) {
    if (path) {
        if (!::dlopen(path->c_str(), RTLD_LAZY))
            throw Error(fmt::format("'{}' cannot be loaded: {}.", *path,
                                    ::dlerror()));  // NOLINT(concurrency-mt-unsafe)
        return {{*path}, ""};
    }
    const char* rocm = std::getenv("ROCM_PATH");
    std::vector<std::string> names{"librccl.so.1", "librccl.so",
                                   fmt::format("{}/lib/librccl.so.1", rocm ? rocm : "/opt/rocm")};
    names.insert(preferred == Api::Cuda ? names.begin() : names.end(), {"libnccl.so.2", "libnccl.so"});
    return {names,
            "Neither RCCL nor NCCL is installed; name one with --library, such as the libnccl.so.2 in "
            "PyTorch's folder 'nvidia/nccl/lib'."};
}

std::vector<std::size_t> offsetsOf(const std::vector<std::uint64_t>& counts) {
    std::vector<std::size_t> offsets(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), std::size_t{0});
    return offsets;
}

}  // namespace

CollectivesLibrary::CollectivesLibrary(const std::optional<std::string>& path, Api preferred)
    : m_library(open(path, preferred)), m_runtime(findRuntime()) {}

Runtime CollectivesLibrary::findRuntime() const {
    require("ncclAllReduce");
    return find("hipMalloc") ? Runtime::hipIn(m_library) : Runtime::of(Api::Cuda);
}

void* CollectivesLibrary::find(const char* name) const {
    const auto [entry, isNew] = m_functions.try_emplace(name);
    if (isNew) entry->second = m_library.find(name);
    return entry->second;
}

void* CollectivesLibrary::require(const char* name) const {
    if (void* found = find(name)) return found;
    throw Error(fmt::format(
        "The library has no function {}; name NCCL or RCCL, or a newer one, with --library.", name));
}

const char* CollectivesLibrary::anyOf(std::initializer_list<const char*> names) const {
    const auto* found = std::ranges::find_if(names, [&](const char* name) { return find(name) != nullptr; });
    return found != names.end() ? *found : nullptr;
}

void CollectivesLibrary::check(int status, const char* name) const {
    if (status == 0) return;
    const auto describe = reinterpret_cast<const char* (*)(int)>(find("ncclGetErrorString"));
    const auto explain = reinterpret_cast<const char* (*)(Handle)>(find("ncclGetLastError"));
    const std::string_view detail = explain ? trimmed(explain(nullptr), " .\n") : "";
    throw Error(fmt::format("{} failed with {}{}{}.", name,
                            describe ? describe(status) : fmt::format("error {}", status),
                            detail.empty() ? "" : ": ", detail));
}

std::string CollectivesLibrary::title() const {
    const std::string name = m_runtime.isHip() ? "RCCL" : "NCCL";
    int version = 0;
    if (find("ncclGetVersion")) call("ncclGetVersion", &version);
    return version < 10'000
               ? name
               : fmt::format("{} {}.{}.{}", name, version / 10'000, version / 100 % 100, version % 100);
}

UniqueId CollectivesLibrary::makeId() const {
    UniqueId id;
    call("ncclGetUniqueId", &id);
    return id;
}

Handle CollectivesLibrary::join(const UniqueId& id, std::uint32_t size, std::int32_t rank) const {
    Handle communicator = nullptr;
    call("ncclCommInitRank", &communicator, static_cast<int>(size), id, rank);
    return communicator;
}

void CollectivesLibrary::reduce(const PlannedCall& planned, const Target& target) const {
    constexpr int kScalarOnHost = 1;
    const Call& it = planned.call;
    const int type = toNumber(it.type);
    int op = toNumber(it.reduction);
    // No trace has the factor, and the time does not depend on it.
    std::uint64_t factor = 0;
    if (it.reduction == Reduction::Custom)
        call("ncclRedOpCreatePreMulSum", &op, &factor, type, kScalarOnHost, target.communicator);
    std::byte* const from = target.memory + planned.sendOffset;
    std::byte* const to = target.memory + planned.receiveOffset;
    if (it.kind == Kind::Reduce) {
        call("ncclReduce", from, to, it.count, type, op, it.peer, target.communicator, target.stream);
    } else {
        call(it.kind == Kind::AllReduce ? "ncclAllReduce" : "ncclReduceScatter", from, to, it.count, type, op,
             target.communicator, target.stream);
    }
    if (it.reduction == Reduction::Custom) call("ncclRedOpDestroy", op, target.communicator);
}

void CollectivesLibrary::issueAsTransfers(const PlannedCall& planned, const Target& target) const {
    const Call& it = planned.call;
    std::byte* from = target.memory + planned.sendOffset;
    std::byte* to = target.memory + planned.receiveOffset;
    startGroup();
    for (std::int32_t peer = 0; std::cmp_less(peer, target.size); ++peer) {
        const auto countOf = [&](const std::vector<std::uint64_t>& uneven, Kind towardsRoot, Kind fromRoot) {
            if (it.kind == Kind::AllToAllv) return uneven[peer];
            return (it.kind == towardsRoot && peer != it.peer) ||
                           (it.kind == fromRoot && target.rank != it.peer)
                       ? 0
                       : it.count;
        };
        const std::uint64_t sent = countOf(planned.exchange.sent, Kind::Gather, Kind::Scatter);
        const std::uint64_t received = countOf(planned.exchange.received, Kind::Scatter, Kind::Gather);
        if (sent > 0)
            call("ncclSend", from, sent, int{toNumber(it.type)}, peer, target.communicator, target.stream);
        if (received > 0)
            call("ncclRecv", to, received, int{toNumber(it.type)}, peer, target.communicator, target.stream);
        from += sent * sizeOf(it.type);
        to += received * sizeOf(it.type);
    }
    endGroup();
}

void CollectivesLibrary::issue(const PlannedCall& planned, const Target& target) const {
    const Call& it = planned.call;
    const int type = toNumber(it.type);
    std::byte* const from = target.memory + planned.sendOffset;
    std::byte* const to = target.memory + planned.receiveOffset;
    const auto callOnTarget = [&](const char* name, auto... arguments) {
        name ? call(name, arguments..., target.communicator, target.stream)
             : issueAsTransfers(planned, target);
    };
    switch (it.kind) {
    case Kind::AllReduce:
    case Kind::ReduceScatter:
    case Kind::Reduce: return reduce(planned, target);
    case Kind::AllGather: return callOnTarget("ncclAllGather", from, to, it.count, type);
    case Kind::Broadcast: return callOnTarget("ncclBroadcast", from, to, it.count, type, it.peer);
    case Kind::Send: return callOnTarget("ncclSend", from, it.count, type, it.peer);
    case Kind::Recv: return callOnTarget("ncclRecv", to, it.count, type, it.peer);
    case Kind::Gather: return callOnTarget(anyOf({"ncclGather"}), from, to, it.count, type, it.peer);
    case Kind::Scatter: return callOnTarget(anyOf({"ncclScatter"}), from, to, it.count, type, it.peer);
    case Kind::AllToAll:
        return callOnTarget(anyOf({"ncclAlltoAll", "ncclAllToAll"}), from, to, it.count, type);
    case Kind::AllToAllv:
        const auto& [sent, received] = planned.exchange;
        return callOnTarget(anyOf({"ncclAlltoAllv", "ncclAllToAllv"}), from, sent.data(),
                            offsetsOf(sent).data(), to, received.data(), offsetsOf(received).data(), type);
    }
}

}  // namespace lanescope::collectives
