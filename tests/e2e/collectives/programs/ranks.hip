// One rank of a job: ranks SCENARIO FOLDER. The ranks share their ids through the folder. hipcc builds it for
// the stand-in, and nvcc for NCCL.

#include <unistd.h>

#include <chrono>
#include <fstream>
#include <thread>
#include <vector>

#include "tests/e2e/collectives/programs/nccl_api.h"
#include "tests/support/scenario.h"

__global__ void prepareBatch(float* data, int rounds) {
    for (int i = 0; i < rounds; ++i) data[threadIdx.x] = data[threadIdx.x] * 0.5F + static_cast<float>(i);
}

namespace {

constexpr size_t kElements = 1 << 16;

int variable(const char* ofOpenMpi, const char* ofTorch, int otherwise) {
    const char* text = std::getenv(ofOpenMpi) ? std::getenv(ofOpenMpi) : std::getenv(ofTorch);
    return text ? std::atoi(text) : otherwise;
}

const int rank = variable("OMPI_COMM_WORLD_RANK", "RANK", 0);
const int size = variable("OMPI_COMM_WORLD_SIZE", "WORLD_SIZE", 1);
/// The one that misbehaves.
const bool isOdd = rank == size / 2;

Comm join(const std::string& name) {
    const std::string path = std::string(parameter) + "/id-" + name;
    ncclUniqueId id;
    if (rank == 0) {
        CHECK(ncclGetUniqueId(&id));
        std::ofstream(path).write(id.internal, sizeof id);
    }
    while (!std::ifstream(path).read(id.internal, sizeof id)) usleep(1000);
    Comm comm = nullptr;
    CHECK(ncclCommInitRank(&comm, size, id, rank));
    return comm;
}

/// Tells the test that this rank has made the last call that it will make.
void announceStuck() {
    std::ofstream(std::string(parameter) + "/stuck-" + std::to_string(rank)) << getpid();
}

struct Rank {
    explicit Rank(const std::string& name = "world") : comm(join(name)) {
        CHECK(GPU(StreamCreate)(&stream));
        CHECK(GPU(Malloc)(&input, 4 * kElements * size));
        CHECK(GPU(Malloc)(&output, 4 * kElements * size));
    }
    ~Rank() {
        finish();
        CHECK(ncclCommDestroy(comm));
        CHECK(GPU(Free)(input));
        CHECK(GPU(Free)(output));
    }

    void finish() const { CHECK(GPU(StreamSynchronize)(stream)); }
    void allReduce(size_t count) const {
        CHECK(ncclAllReduce(input, input, count, kFloat32, kSum, comm, stream));
    }
    void passAlong(size_t count) const {
        CHECK(ncclGroupStart());
        CHECK(ncclSend(input, count, kFloat32, (rank + 1) % size, comm, stream));
        CHECK(ncclRecv(output, count, kFloat32, (rank + size - 1) % size, comm, stream));
        CHECK(ncclGroupEnd());
    }
    void step(int rounds = 10, size_t count = 4096) const {
        prepareBatch<<<1, 64, 0, stream>>>(input, rounds);
        allReduce(count);
        CHECK(ncclAllGather(input, output, 256, kFloat32, comm, stream));
        passAlong(1024);
        finish();
    }

    Comm comm;
    Stream stream = nullptr;
    float* input = nullptr;
    float* output = nullptr;
};

void steps() {
    const Rank it;
    for (int step = 0; step < 8; ++step) it.step();
}

void slowHost() {
    const Rank it;
    for (int step = 0; step < 8; ++step) {
        if (isOdd) std::this_thread::sleep_for(std::chrono::milliseconds(150));
        it.step();
    }
}

void wrongCount() {
    const Rank it;
    for (int step = 0; step < 8; ++step) it.step(10, isOdd && step == 5 ? 4000 : 4096);
}

void missing() {
    const Rank it;
    for (int step = 0; step < 3; ++step) it.step();
    if (isOdd) {
        CHECK(GPU(Memset)(it.output, 0, 64));
        announceStuck();
        pause();
    }
    it.allReduce(4096);
    announceStuck();
}

void neverJoins() {
    if (!isOdd) join("world");
    announceStuck();
    pause();
}

void splitInHalves(const Rank& it) {
    Comm half = nullptr;
    Comm most = nullptr;
    CHECK(ncclCommSplit(it.comm, rank % 2, -rank, &half, nullptr));
    CHECK(ncclGroupStart());
    CHECK(ncclCommSplit(it.comm, size > 2 && rank == 0 ? kNoColor : 7, rank, &most, nullptr));
    CHECK(ncclGroupEnd());
    CHECK(ncclAllReduce(it.input, it.output, 100 + rank % 2, kInt32, kMax, half, it.stream));
    if (most) CHECK(ncclBroadcast(it.input, it.output, 77, kInt8, 1, most, it.stream));
    it.finish();
    CHECK(ncclCommDestroy(half));
    if (most) CHECK(ncclCommDestroy(most));
}

void exchangeUnevenly([[maybe_unused]] const Rank& it) {
#ifndef __NVCC__
    std::vector<size_t> sent, received, offsets;
    for (int peer = 0; peer < size; ++peer) {
        sent.push_back(10 * rank + peer + 1);
        received.push_back(10 * peer + rank + 1);
        offsets.push_back(1000 * peer);
    }
    CHECK(ncclAllToAllv(it.input, sent.data(), offsets.data(), it.output, received.data(), offsets.data(),
                        kFloat32, it.comm, it.stream));
    CHECK(ncclAllToAllv(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, kFloat32, it.comm, it.stream));
#endif
}

void kinds() {
    const Rank it;
    report("input", it.input);
    CHECK(ncclAllReduce(it.input + 8, it.output, 1000, kFloat32, kSum, it.comm, it.stream));
    CHECK(ncclReduce(it.input, it.output, 2000, kInt32, kMax, 1, it.comm, it.stream));
    CHECK(ncclReduceScatter(it.input, it.output, 3000, kFloat32, kSum, it.comm, it.stream));
    CHECK(ncclAllGather(it.output + 4000 * rank, it.output, 4000, kFloat32, it.comm, it.stream));
    CHECK(ncclBcast(it.input, 5000, kInt8, 1, it.comm, it.stream));
    CHECK(ncclGather(it.input, it.output, 600, kFloat32, 0, it.comm, it.stream));
    CHECK(ncclScatter(it.input, it.output, 700, kFloat32, 1, it.comm, it.stream));
    CHECK(ncclAllToAll(it.input, it.output, 800, kFloat32, it.comm, it.stream));
    exchangeUnevenly(it);
    it.passAlong(900);
    CHECK(ncclGroupStart());
    CHECK(ncclGroupStart());
    it.allReduce(10);
    CHECK(ncclGroupEnd());
    CHECK(ncclAllReduce(it.output, it.output, 30, kFloat32, kSum, it.comm, it.stream));
    CHECK(ncclGroupEnd());

    void* memory = nullptr;
    void* handle = nullptr;
    int scaled = 0;
    float factor = 0.5F;
    CHECK(ncclMemAlloc(&memory, 1 << 21));
    CHECK(ncclCommRegister(it.comm, memory, 1 << 21, &handle));
    CHECK(ncclRedOpCreatePreMulSum(&scaled, &factor, kFloat32, kScalarOnHost, it.comm));
    CHECK(ncclAllReduce(memory, memory, 50, kFloat32, scaled, it.comm, it.stream));
    CHECK(ncclRedOpDestroy(scaled, it.comm));
    it.finish();
    CHECK(ncclCommDeregister(it.comm, handle));
    CHECK(ncclMemFree(memory));
    splitInHalves(it);
}

void graph() {
    const Rank it;
    it.step();
    GPU(Graph_t) captured = nullptr;
    GPU(GraphExec_t) runnable = nullptr;
    CHECK(GPU(StreamBeginCapture)(it.stream, GPU(StreamCaptureModeGlobal)));
    it.allReduce(111);
    prepareBatch<<<1, 64, 0, it.stream>>>(it.input, 10);
    it.passAlong(222);
    CHECK(GPU(StreamEndCapture)(it.stream, &captured));
    CHECK(GPU(GraphInstantiate)(&runnable, captured, nullptr, nullptr, 0));
    for (int launch = 0; launch < 3; ++launch) CHECK(GPU(GraphLaunch)(runnable, it.stream));
    it.finish();
    CHECK(GPU(GraphExecDestroy)(runnable));
    CHECK(GPU(GraphDestroy)(captured));
}

/// Each thread has a communicator and a stream of its own.
void threads() {
    std::vector<std::thread> running;
    for (int thread = 0; thread < 4; ++thread) {
        running.emplace_back([thread] {
            const Rank it(std::to_string(thread));
            for (int call = 0; call < 200; ++call) it.allReduce(1000 * thread + call + 1);
        });
    }
    for (std::thread& thread : running) thread.join();
}

/// One process makes the communicator for all its devices, and then misuses it.
void alone() {
    Comm comm = nullptr;
    const int device = 0;
    float* data = nullptr;
    CHECK(GPU(Malloc)(&data, 64));
    CHECK(ncclCommInitAll(&comm, 1, &device));
    REQUIRE(ncclSend(data, 4, kFloat32, 9, comm, nullptr) != 0);
    REQUIRE(ncclAllReduce(data, data, 4, kFloat32, kSum, nullptr, nullptr) != 0);
    CHECK(ncclAllReduce(data, data, 4, kFloat32, kSum, comm, nullptr));
    CHECK(GPU(DeviceSynchronize)());
    CHECK(ncclCommDestroy(comm));
}

/// For a benchmark: the nanoseconds that a call takes, of collectives and of a plain one.
void storm() {
    constexpr int kCalls = 300'000;
    const Rank it;
    const auto time = [](const char* name, auto call) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < kCalls; ++i) call();
        report(name, std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count() / kCalls);
    };
    // The first round takes the spool's fresh pages.
    for (int round = 0; round < 2; ++round) {
        time(round == 0 ? "warming" : "collective_ns", [&] { it.allReduce(0); });
        time(round == 0 ? "warming" : "plain_ns",
             [&] { CHECK(GPU(MemcpyAsync)(it.input, it.output, 0, GPU(MemcpyDeviceToDevice), it.stream)); });
    }
}

}  // namespace

int main(int argc, char** argv) {
    // NCCL lets two ranks share a GPU only if it takes them for two hosts.
    setenv("NCCL_HOSTID", std::to_string(rank).c_str(), 1);
    return runScenario(argc, argv,
                       {{"steps", steps},
                        {"slow-host", slowHost},
                        {"wrong-count", wrongCount},
                        {"missing", missing},
                        {"never-joins", neverJoins},
                        {"kinds", kinds},
                        {"graph", graph},
                        {"threads", threads},
                        {"alone", alone},
                        {"storm", storm}});
}
