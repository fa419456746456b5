// Stands in for RCCL on the emulated GPU. It moves no data, and is like the real one in what a recorder and a
// replay can see: creation waits for all ranks, a group is one kernel for each communicator, that kernel
// waits for its peers and touches the ends of its buffers, and some functions are made of others.
//
// The ranks meet in files under $STAND_IN_FOLDER, where each also lists its operations.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "tests/e2e/collectives/programs/nccl_api.h"

constexpr int kMostRanks = 64;
constexpr int kMostTasks = 16;
constexpr int kInvalidArgument = 4;

struct Shared {
    std::atomic<int> joined;
    std::atomic<int> splitting[8];
    int colorsAndKeys[8][kMostRanks][2];
    unsigned arrivals[kMostRanks];
    unsigned sends[kMostRanks][kMostRanks];
    unsigned receives[kMostRanks][kMostRanks];
};

struct ncclComm {
    std::string name;
    int rank;
    int size;
    int device;
    int splits;
    Shared* shared;
    Shared* onDevice;
};

struct Task {
    /// It counts up its own counter, and waits until the others have got as far.
    unsigned* own;
    unsigned* others;
    int otherCount;
    const char* lastRead;
    char* lastWritten;
};

struct Plan {
    int count;
    Task tasks[kMostTasks];
};

__global__ void ncclDevKernel_Generic(Plan plan) {
    unsigned reached[kMostTasks];
    for (int i = 0; i < plan.count; ++i) reached[i] = atomicAdd(plan.tasks[i].own, 1U) + 1;
    for (int i = 0; i < plan.count; ++i) {
        const Task& task = plan.tasks[i];
        for (int other = 0; other < task.otherCount; ++other) {
            while (*static_cast<volatile unsigned*>(task.others + other) < reached[i])
                __builtin_amdgcn_s_sleep(127);
        }
        const char value = task.lastRead ? *static_cast<const volatile char*>(task.lastRead) : 0;
        if (task.lastWritten) *task.lastWritten = value;
    }
}

namespace {

struct Pending {
    Comm comm;
    Stream stream;
    Plan plan;
};

thread_local int depth = 0;
thread_local std::vector<Pending> pending;
thread_local std::vector<std::function<void()>> deferred;

std::string pathOf(const std::string& name) {
    return std::string(std::getenv("STAND_IN_FOLDER")) + '/' + name;
}

size_t sizeOf(int type) {
    return std::vector<size_t>{1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1}.at(type);
}

void flush() {
    for (const auto& step : std::exchange(deferred, {})) step();
    for (const Pending& it : std::exchange(pending, {}))
        ncclDevKernel_Generic<<<1, 1, 0, it.stream>>>(it.plan);
}

void later(std::function<void()> step) {
    deferred.push_back(std::move(step));
    if (depth == 0) flush();
}

Comm join(const std::string& name, int size, int rank) {
    const int file = open(pathOf(name).c_str(), O_CREAT | O_RDWR, 0600);
    if (file < 0 || ftruncate(file, sizeof(Shared)) != 0) std::abort();
    auto* comm = new ncclComm{name, rank, size};
    comm->shared =
        static_cast<Shared*>(mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    close(file);
    if (hipGetDevice(&comm->device) != 0 || hipHostRegister(comm->shared, sizeof(Shared), 0) != 0 ||
        hipHostGetDevicePointer(reinterpret_cast<void**>(&comm->onDevice), comm->shared, 0) != 0)
        std::abort();
    ++comm->shared->joined;
    return comm;
}

void await(const std::atomic<int>& count, int size) {
    while (count < size) usleep(500);
}

/// `peer` is the root of a collective. The sizes are in elements.
int enqueue(const char* name, const void* from, size_t read, void* to, size_t written, size_t count, int type,
            int peer, Comm comm, Stream stream) {
    if (!comm || peer < 0 || peer >= comm->size) return kInvalidArgument;
    // It lets a benchmark see the recorder's cost alone.
    static const bool doesNothing = std::getenv("STAND_IN_DOES_NOTHING") != nullptr;
    if (doesNothing) return 0;

    Dl_info library{};
    dladdr(&kMostRanks, &library);
    const std::string list = std::string(std::strrchr(library.dli_fname, '/') + 1) + '-' +
                             (std::getenv("OMPI_COMM_WORLD_RANK") ?: "0") + ".txt";
    if (FILE* file = std::fopen(pathOf(list).c_str(), "a")) {
        std::fprintf(file, "%s count %zu type %d peer %d as %d of %d\n", name, count, type, peer, comm->rank,
                     comm->size);
        std::fclose(file);
    }

    Shared& shared = *comm->onDevice;
    Task task{&shared.arrivals[comm->rank], shared.arrivals, comm->size,
              read > 0 ? static_cast<const char*>(from) + read * sizeOf(type) - 1 : nullptr,
              written > 0 ? static_cast<char*>(to) + written * sizeOf(type) - 1 : nullptr};
    if (const bool sends = std::strcmp(name, "Send") == 0; sends || std::strcmp(name, "Recv") == 0) {
        task.own = sends ? &shared.sends[comm->rank][peer] : &shared.receives[peer][comm->rank];
        task.others = sends ? &shared.receives[comm->rank][peer] : &shared.sends[peer][comm->rank];
        task.otherCount = 1;
    }
    auto entry =
        std::find_if(pending.begin(), pending.end(), [&](const Pending& it) { return it.comm == comm; });
    if (entry == pending.end()) entry = pending.insert(entry, {comm, stream, {}});
    if (entry->plan.count == kMostTasks) std::abort();
    entry->plan.tasks[entry->plan.count++] = task;
    if (depth == 0) flush();
    return 0;
}

}  // namespace

extern "C" {

int ncclGetUniqueId(ncclUniqueId* id) {
    static std::atomic<int> count;
    *id = {};
    std::snprintf(id->internal, sizeof id->internal, "comm-%d-%d-%p", getpid(), count++,
                  static_cast<void*>(&count));
    return 0;
}

int ncclCommInitRank(Comm* comm, int size, ncclUniqueId id, int rank) {
    Comm made = *comm = join(id.internal, size, rank);
    later([made] { await(made->shared->joined, made->size); });
    return 0;
}

int ncclCommInitAll(Comm* comms, int count, const int*) {
    ncclUniqueId id;
    ncclGetUniqueId(&id);
    ncclGroupStart();
    for (int rank = 0; rank < count; ++rank) ncclCommInitRank(comms + rank, count, id, rank);
    return ncclGroupEnd();
}

int ncclCommSplit(Comm comm, int color, int key, Comm* made, void*) {
    *made = nullptr;
    later([=] {
        const int round = comm->splits++;
        auto& all = comm->shared->colorsAndKeys[round];
        all[comm->rank][0] = color;
        all[comm->rank][1] = key;
        ++comm->shared->splitting[round];
        await(comm->shared->splitting[round], comm->size);
        if (color == kNoColor) return;
        int size = 0;
        int rank = 0;
        for (int other = 0; other < comm->size; ++other) {
            if (all[other][0] != color) continue;
            ++size;
            rank += std::make_pair(all[other][1], other) < std::make_pair(key, comm->rank);
        }
        *made = join(comm->name + '.' + std::to_string(round) + '.' + std::to_string(color), size, rank);
    });
    return 0;
}

int ncclCommDestroy(Comm comm) {
    if (!comm) return 0;
    if (hipHostUnregister(comm->shared) != 0) std::abort();
    delete comm;
    return 0;
}

int ncclCommCount(Comm comm, int* size) {
    *size = comm->size;
    return 0;
}

int ncclCommUserRank(Comm comm, int* rank) {
    *rank = comm->rank;
    return 0;
}

int ncclCommCuDevice(Comm comm, int* device) {
    *device = comm->device;
    return 0;
}

int ncclCommRegister(Comm, void* buffer, size_t, void** handle) {
    *handle = static_cast<char*>(buffer) + 1;
    return 0;
}

int ncclCommDeregister(Comm, void*) {
    return 0;
}

int ncclMemAlloc(void** pointer, size_t size) {
    return hipMalloc(pointer, size);
}

int ncclMemFree(void* pointer) {
    return hipFree(pointer);
}

int ncclRedOpCreatePreMulSum(int* op, void*, int, int, Comm comm) {
    // As in the real one, the ranks get different numbers.
    *op = 100 + comm->rank;
    return 0;
}

int ncclRedOpDestroy(int, Comm) {
    return 0;
}

int ncclGroupStart() {
    ++depth;
    return 0;
}

int ncclGroupEnd() {
    if (--depth == 0) flush();
    return 0;
}

int ncclAllReduce(const void* from, void* to, size_t count, int type, int op, Comm comm, Stream stream) {
    return enqueue(op < 100 ? "AllReduce" : "AllReduce(custom)", from, count, to, count, count, type, 0, comm,
                   stream);
}

int ncclReduce(const void* from, void* to, size_t count, int type, int, int root, Comm comm, Stream stream) {
    return enqueue("Reduce", from, count, to, comm->rank == root ? count : 0, count, type, root, comm,
                   stream);
}

int ncclReduceScatter(const void* from, void* to, size_t count, int type, int, Comm comm, Stream stream) {
    return enqueue("ReduceScatter", from, count * comm->size, to, count, count, type, 0, comm, stream);
}

int ncclAllGather(const void* from, void* to, size_t count, int type, Comm comm, Stream stream) {
    return enqueue("AllGather", from, count, to, count * comm->size, count, type, 0, comm, stream);
}

int ncclBroadcast(const void* from, void* to, size_t count, int type, int root, Comm comm, Stream stream) {
    return enqueue("Broadcast", from, comm->rank == root ? count : 0, to, count, count, type, root, comm,
                   stream);
}

int ncclBcast(void* buffer, size_t count, int type, int root, Comm comm, Stream stream) {
    return ncclBroadcast(buffer, buffer, count, type, root, comm, stream);
}

int ncclGather(const void* from, void* to, size_t count, int type, int root, Comm comm, Stream stream) {
    return enqueue("Gather", from, count, to, comm->rank == root ? count * comm->size : 0, count, type, root,
                   comm, stream);
}

int ncclScatter(const void* from, void* to, size_t count, int type, int root, Comm comm, Stream stream) {
    return enqueue("Scatter", from, comm->rank == root ? count * comm->size : 0, to, count, count, type, root,
                   comm, stream);
}

int ncclAllToAll(const void* from, void* to, size_t count, int type, Comm comm, Stream stream) {
    return enqueue("AllToAll", from, count * comm->size, to, count * comm->size, count, type, 0, comm,
                   stream);
}

int ncclAllToAllv(const void* from, const size_t* sendCounts, const size_t* sendOffsets, void* to,
                  const size_t* receiveCounts, const size_t* receiveOffsets, int type, Comm comm,
                  Stream stream) {
    ncclGroupStart();
    for (int peer = 0; sendCounts && peer < comm->size; ++peer) {
        if (sendCounts[peer] > 0)
            ncclSend(static_cast<const char*>(from) + sendOffsets[peer] * sizeOf(type), sendCounts[peer],
                     type, peer, comm, stream);
        if (receiveCounts[peer] > 0)
            ncclRecv(static_cast<char*>(to) + receiveOffsets[peer] * sizeOf(type), receiveCounts[peer], type,
                     peer, comm, stream);
    }
    return ncclGroupEnd();
}

int ncclSend(const void* from, size_t count, int type, int peer, Comm comm, Stream stream) {
    return enqueue("Send", from, count, nullptr, 0, count, type, peer, comm, stream);
}

int ncclRecv(void* to, size_t count, int type, int peer, Comm comm, Stream stream) {
    return enqueue("Recv", nullptr, 0, to, count, count, type, peer, comm, stream);
}

}  // extern "C"
