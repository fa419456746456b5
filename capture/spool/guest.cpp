#include "capture/spool/guest.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

#include "core/base/unique_fd.h"

namespace lanescope::spool {
namespace {

constinit std::mutex spoolMutex;
constinit std::atomic<ProcessSpool*> processSpool = nullptr;
constinit std::atomic<bool> spoolFailed = false;
pthread_key_t threadExitKey;

Bytes readSmallFile(const std::string& path) {
    const UniqueFd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    Bytes bytes(file ? std::max<off_t>(::lseek(file.get(), 0, SEEK_END), 0) : 0);
    if (::pread(file.get(), bytes.data(), bytes.size(), 0) != static_cast<ssize_t>(bytes.size()))
        bytes.clear();
    return bytes;
}

void startOverInChild() {
    processSpool = nullptr;
    threadWriter = {};
    spoolMutex.unlock();
}

const Recording* start() {
    const ErrnoGuard errnoGuard;
    const char* folder = ::secure_getenv(kFolderVariable);
    if (!folder) return nullptr;
    auto result = std::make_unique<Recording>(Recording{.folder = folder});
    const Bytes stored = readSmallFile(result->folder + kSettingsFile);
    ByteView bytes = stored;
    result->control = Control::open(result->folder);
    if (!result->control || !decode(bytes, result->settings)) return nullptr;

    if (::pthread_key_create(&threadExitKey, [](void*) { threadWriter.close(); }) != 0) return nullptr;
    ::pthread_atfork([] { spoolMutex.lock(); }, [] { spoolMutex.unlock(); }, startOverInChild);
    return result.release();
}

/// The file is there already, so this works on a full disk too.
void reportTrouble(const std::string& folder) {
    const UniqueFd file(::open((folder + kTroubleFile).c_str(), O_WRONLY | O_CLOEXEC));
    if (file && fileSizeAllowed(1)) std::ignore = ::pwrite(file.get(), "\1", 1, 0);
}

ProcessSpool* openSpool() {
    if (ProcessSpool* spool = processSpool) return spool;
    if (spoolFailed || !recording()) return nullptr;
    const std::lock_guard lock(spoolMutex);
    if (!processSpool) processSpool = ProcessSpool::create(recording()->folder).release();
    if (!processSpool) {
        spoolFailed = true;
        reportTrouble(recording()->folder);
    }
    return processSpool;
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadWriter threadWriter;

const Recording* recording() {
    static const Recording* const instance = start();
    return instance;
}

std::byte* reserveInNewChunk(std::size_t bodySize) {
    const ErrnoGuard errnoGuard;
    ProcessSpool* spool = openSpool();
    if (!spool) return nullptr;
    // Set each time, because another key's destructor can make a call after ours has run.
    ::pthread_setspecific(threadExitKey, spool);
    return threadWriter.reserve(*spool, bodySize);
}

bool storeBytes(RecordType type, ByteView body) {
    std::byte* place = reserve(body.size());
    if (!place) return false;
    std::memcpy(place, body.data(), body.size());
    commit(type, now(), body.size());
    return true;
}

}  // namespace lanescope::spool
