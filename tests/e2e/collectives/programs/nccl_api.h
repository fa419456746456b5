#pragma once

// The part of nccl.h that the test programs use, and the GPU runtime under names that both vendors' compilers
// take. Enumerations are plain numbers here.

#include <cstddef>

#ifdef __NVCC__
#define GPU(name) cuda##name
#define ncclAllToAll ncclAlltoAll
#else
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#endif

using Stream = GPU(Stream_t);
using Comm = struct ncclComm*;

struct ncclUniqueId {
    char internal[128];
};

constexpr int kInt8 = 0;
constexpr int kInt32 = 2;
constexpr int kFloat32 = 7;
constexpr int kSum = 0;
constexpr int kMax = 2;
constexpr int kNoColor = -1;
constexpr int kScalarOnHost = 1;

extern "C" {
int ncclGetUniqueId(ncclUniqueId* id);
int ncclCommInitRank(Comm* comm, int size, ncclUniqueId id, int rank);
int ncclCommInitAll(Comm* comms, int count, const int* devices);
int ncclCommSplit(Comm comm, int color, int key, Comm* made, void* config);
int ncclCommDestroy(Comm comm);
int ncclCommCount(Comm comm, int* size);
int ncclCommUserRank(Comm comm, int* rank);
int ncclCommCuDevice(Comm comm, int* device);
int ncclCommRegister(Comm comm, void* buffer, size_t size, void** handle);
int ncclCommDeregister(Comm comm, void* handle);
int ncclMemAlloc(void** pointer, size_t size);
int ncclMemFree(void* pointer);
int ncclRedOpCreatePreMulSum(int* op, void* scalar, int type, int residence, Comm comm);
int ncclRedOpDestroy(int op, Comm comm);
int ncclGroupStart();
int ncclGroupEnd();
int ncclAllReduce(const void* from, void* to, size_t count, int type, int op, Comm comm, Stream stream);
int ncclReduce(const void* from, void* to, size_t count, int type, int op, int root, Comm comm,
               Stream stream);
int ncclReduceScatter(const void* from, void* to, size_t count, int type, int op, Comm comm, Stream stream);
int ncclAllGather(const void* from, void* to, size_t count, int type, Comm comm, Stream stream);
int ncclBroadcast(const void* from, void* to, size_t count, int type, int root, Comm comm, Stream stream);
int ncclBcast(void* buffer, size_t count, int type, int root, Comm comm, Stream stream);
int ncclGather(const void* from, void* to, size_t count, int type, int root, Comm comm, Stream stream);
int ncclScatter(const void* from, void* to, size_t count, int type, int root, Comm comm, Stream stream);
int ncclAllToAll(const void* from, void* to, size_t count, int type, Comm comm, Stream stream);
int ncclAllToAllv(const void* from, const size_t* sendCounts, const size_t* sendOffsets, void* to,
                  const size_t* receiveCounts, const size_t* receiveOffsets, int type, Comm comm,
                  Stream stream);
int ncclSend(const void* from, size_t count, int type, int peer, Comm comm, Stream stream);
int ncclRecv(void* to, size_t count, int type, int peer, Comm comm, Stream stream);
}
