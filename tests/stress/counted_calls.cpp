// counted_calls FILE
// Calls clRetainContext from two threads, in bursts, until it is killed. FILE holds three 64-bit words: the
// process's id, and how many of each thread's calls have returned.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <thread>

int main(int argc, char** argv) {
    using Word = std::atomic<std::uint64_t>;
    constexpr int kBurst = 2000;
    if (argc != 2) return 2;
    void* shared =
        ::mmap(nullptr, 3 * sizeof(Word), PROT_READ | PROT_WRITE, MAP_SHARED, ::open(argv[1], O_RDWR), 0);
    cl_context context = clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr);
    if (shared == MAP_FAILED || context == nullptr) return 1;
    Word* words = static_cast<Word*>(shared);
    words[0] = ::getpid();
    const auto call = [context](Word& returned) {
        while (clRetainContext(context) == CL_SUCCESS) {
            if (++returned % kBurst == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    };
    const std::jthread other(call, std::ref(words[1]));
    call(words[2]);
    return 1;
}
