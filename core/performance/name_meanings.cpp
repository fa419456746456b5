#include "core/performance/name_meanings.h"

#include <array>
#include <string>

#include "core/base/strings.h"

namespace lanescope {
namespace {

bool isCommunication(std::string_view kernel) {
    // Template arguments and parameters can name a collective's types in a kernel that only computes.
    constexpr std::size_t kLongestName = 256;
    std::string word;
    for (const char letter : kernel.substr(0, std::min(kernel.find('<'), kLongestName))) {
        if (letter == '(' && !word.empty() && !word.ends_with(':') && !word.ends_with(' ')) break;
        if (letter != '_') word += toLower(letter);
    }
    return containsAny(word, {"nccl", "rccl", "msccl", "nvshmem", "rocshmem", "deepep", "crossdevicereduce",
                              "allreduce", "allgather", "reducescatter", "alltoall"});
}

}  // namespace

CallRole roleOfCall(std::string_view name) {
    if (name.starts_with("cl")) {
        if (isOneOf(name, {"clFinish", "clWaitForEvents"})) return CallRole::Synchronise;
        const bool allocates = name.starts_with("clCreateBuffer") || name.starts_with("clCreateImage") ||
                               isOneOf(name, {"clReleaseMemObject", "clSVMAlloc", "clSVMFree"});
        return allocates ? CallRole::Allocation : CallRole::Other;
    }
    if (!name.starts_with("hip") && !name.starts_with("cu")) return CallRole::Other;
    if (contains(name, "Graph"))
        return contains(name, "GraphLaunch") ? CallRole::GraphLaunch : CallRole::Other;
    if (contains(name, "Synchronize")) return CallRole::Synchronise;
    if (contains(name, "Memcpy"))
        return contains(name, "Async") ? CallRole::AsyncCopy : CallRole::BlockingCopy;
    const bool allocates = containsAny(name, {"Malloc", "Free", "MemAlloc", "HostAlloc", "HostRegister",
                                              "HostUnregister", "MemCreate", "MemRelease"}) &&
                           !containsAny(name, {"Async", "Allocation"});
    return allocates ? CallRole::Allocation : CallRole::Other;
}

WorkClass classOfWork(EventKind kind, std::string_view name) {
    switch (kind) {
    case EventKind::Kernel:
        if (name.starts_with("__amd_rocclr_")) return WorkClass::Copy;
        return isCommunication(name) ? WorkClass::Communication : WorkClass::Compute;
    case EventKind::Copy: return contains(name, "PtoP") ? WorkClass::Communication : WorkClass::Copy;
    case EventKind::Fill: return WorkClass::Copy;
    default: return WorkClass::Other;
    }
}

std::string_view toText(WorkClass workClass) {
    constexpr std::array<std::string_view, kWorkClassCount> kNames{"compute", "communication", "copy",
                                                                   "other"};
    return kNames[toNumber(workClass)];
}

}  // namespace lanescope
