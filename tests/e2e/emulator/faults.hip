// Programs that go wrong. The tests find each expected source line by its comment.

#include <sys/mman.h>
#include <unistd.h>

#include <cassert>
#include <csignal>

#include "tests/e2e/emulator/cases.h"

__device__ int deviceVariable;

__global__ void storeEach(int* values) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = i;  // The store.
}

__global__ void loadOne(int* to, const int* from) {
    *to = *from;  // The load.
}

__global__ void checkItem(int bad) {
    const int item = blockIdx.x * blockDim.x + threadIdx.x;
    assert(item != bad);  // The assertion.
}

__global__ void trap(int bad) {
    if (static_cast<int>(threadIdx.x) == bad) __builtin_trap();  // The trap.
}

__global__ void garbage() {
    asm volatile(".long 0xffffffff");  // The unknown instruction.
}

namespace {

void finish() {
    HIP(hipGetLastError());
    HIP(hipDeviceSynchronize());
}

void overrun() {
    storeEach<<<3, 128>>>(deviceArray<int>(3 * 128 - 1));
    finish();
}

void nullPointer() {
    loadOne<<<1, 1>>>(deviceArray<int>(1), nullptr);
    finish();
}

void afterFree() {
    int* result = deviceArray<int>(1);
    int* freed = deviceArray<int>(1);
    loadOne<<<1, 1>>>(result, freed);
    finish();
    HIP(hipFree(freed));
    loadOne<<<1, 1>>>(result, freed);
    finish();
}

// The host's next mapping takes the place of the managed memory, and must not be open to the kernel.
void managedAfterFree() {
    int* freed = nullptr;
    HIP(hipMallocManaged(&freed, 4096));
    HIP(hipFree(freed));
    REQUIRE(mmap(freed, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == freed);
    storeEach<<<1, 64>>>(freed);
    finish();
}

std::vector<int> pageable;

// A copy this large has the runtime pin the vector, which must not open it to kernels.
void hostPointer() {
    pageable.assign(40'000'000, -1);
    upload(pageable);
    std::signal(SIGABRT, [](int) { _exit(pageable[0] == -1 ? 40 : 41); });
    storeEach<<<1, 64>>>(pageable.data());
    finish();
}

void unregistered() {
    pageable.resize(64);
    HIP(hipHostRegister(pageable.data(), 64 * sizeof(int), hipHostRegisterMapped));
    storeEach<<<1, 64>>>(pageable.data());
    finish();
    HIP(hipHostUnregister(pageable.data()));
    storeEach<<<1, 64>>>(pageable.data());
    finish();
}

void readOnlyMemory() {
    void* page = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    HIP(hipHostRegister(page, 4096, hipHostRegisterMapped));
    storeEach<<<1, 64>>>(static_cast<int*>(page));
    finish();
}

void peerMemory() {
    int* values = deviceArray<int>(64);
    HIP(hipSetDevice(1));
    storeEach<<<1, 64>>>(values);
    finish();
}

void unwrittenPointer() {
    std::puts("before");
    storeEach<<<1, 64>>>(download(deviceArray<int*>(1), 1)[0]);
    finish();
}

void failedAssertion() {
    checkItem<<<2, 128>>>(128 + 64 + 5);
    finish();
}

void trapped() {
    trap<<<1, 128>>>(70);
    finish();
}

void unknownInstruction() {
    garbage<<<1, 64>>>();
    finish();
}

void hostReads() {
    volatile int* values = upload(sequence(10));
    std::printf("%d\n", values[3]);
}

void hostWritesVariable() {
    void* address = nullptr;
    HIP(hipGetSymbolAddress(&address, HIP_SYMBOL(deviceVariable)));
    *static_cast<volatile int*>(address) = 1;
}

void ownCrash() {
    std::signal(SIGSEGV, [](int) { _exit(42); });
    deviceArray<int>(1);
    volatile int* volatile nowhere = nullptr;
    *nowhere = 1;
}

}  // namespace

int main(int argc, char** argv) {
    return runCase(argc, argv,
                   {{"overrun", overrun},
                    {"null-pointer", nullPointer},
                    {"after-free", afterFree},
                    {"managed-after-free", managedAfterFree},
                    {"host-pointer", hostPointer},
                    {"unregistered", unregistered},
                    {"read-only", readOnlyMemory},
                    {"peer-memory", peerMemory},
                    {"unwritten-pointer", unwrittenPointer},
                    {"assertion", failedAssertion},
                    {"trap", trapped},
                    {"unknown-instruction", unknownInstruction},
                    {"host-reads", hostReads},
                    {"host-writes-variable", hostWritesVariable},
                    {"own-crash", ownCrash}});
}
