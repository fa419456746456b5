#include "capture/spool/process_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include "capture/spool/guest.h"
#include "core/base/unique_fd.h"

namespace lanescope::spool {
namespace {

constexpr std::uint32_t kDropsBetweenAttempts = 256;

constinit std::mutex mutex;
constinit std::atomic<ProcessSpool*> file = nullptr;
constinit std::atomic<pid_t> owner = 0;
constinit std::atomic<std::uint32_t> failures = 0;
/// In the trouble file, which is there already, so that counting works on a full disk too.
constinit std::uint64_t* dropsWithoutFile = nullptr;

[[gnu::tls_model("initial-exec")]] constinit thread_local bool isForking = false;
constinit ThreadWriter forkingThreadsWriter;

ProcessSpool* create(const std::string& folder) {
    if (failures % kDropsBetweenAttempts == 0) {
        const Undisturbed undisturbed;
        const std::lock_guard lock(mutex);
        owner = ::getpid();
        if (!file) file = ProcessSpool::create(folder).release();
    }
    if (!file) ++failures;
    return file;
}

}  // namespace

void prepareProcessFile(const std::string& folder) {
    const UniqueFd trouble(::open((folder + kTroubleFile).c_str(), O_RDWR | O_CLOEXEC));
    void* count =
        ::mmap(nullptr, sizeof *dropsWithoutFile, PROT_READ | PROT_WRITE, MAP_SHARED, trouble.get(), 0);
    if (count != MAP_FAILED) dropsWithoutFile = static_cast<std::uint64_t*>(count);
}

ProcessSpool* openProcessFile(const std::string& folder) {
    if (!isForking) {
        if (ProcessSpool* spool = file ? file.load() : create(folder)) return spool;
    }
    if (dropsWithoutFile) std::atomic_ref(*dropsWithoutFile).fetch_add(1, std::memory_order_relaxed);
    return nullptr;
}

ProcessSpool* existingProcessFile() {
    ProcessSpool* spool = file;
    return spool && owner == ::getpid() ? spool : nullptr;
}

void beginFork() {
    mutex.lock();
    isForking = true;
    forkingThreadsWriter = std::exchange(threadWriter, {});
}

void endForkInParent() {
    threadWriter = forkingThreadsWriter;
    isForking = false;
    mutex.unlock();
}

void endForkInChild() {
    file = nullptr;
    failures = 0;
    isForking = false;
    mutex.unlock();
}

}  // namespace lanescope::spool
