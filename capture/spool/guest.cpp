#include "capture/spool/guest.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

#include "capture/spool/process_file.h"
#include "core/base/unique_fd.h"

namespace lanescope::spool {
namespace {

pthread_key_t threadExitKey;

Bytes readSmallFile(const std::string& path) {
    const UniqueFd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    Bytes bytes(file ? std::max<off_t>(::lseek(file.get(), 0, SEEK_END), 0) : 0);
    if (::pread(file.get(), bytes.data(), bytes.size(), 0) != static_cast<ssize_t>(bytes.size()))
        bytes.clear();
    return bytes;
}

void endThread(void*) {
    ProcessSpool* spool = existingProcessFile();
    if (!spool) return;
    const ErrnoGuard errnoGuard;
    storeNewThreadName();
    threadWriter.leave(*spool);
}

const Recording* start() {
    const ErrnoGuard errnoGuard;
    const Undisturbed undisturbed;
    const char* folder = ::secure_getenv(kFolderVariable);
    if (!folder) return nullptr;
    auto result = std::make_unique<Recording>(Recording{.folder = folder});
    const Bytes stored = readSmallFile(result->folder + kSettingsFile);
    ByteView bytes = stored;
    result->control = Control::open(result->folder);
    if (!result->control || !decode(bytes, result->settings)) return nullptr;

    if (::pthread_key_create(&threadExitKey, endThread) != 0) return nullptr;
    prepareProcessFile(result->folder);
    return result.release();
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadWriter threadWriter;

constinit std::atomic<Time> lastDefinitionTime = 0;

const Recording* recording() {
    static const Recording* const instance = start();
    return instance;
}

std::byte* reserve(std::size_t bodySize) {
    if (std::byte* body = threadWriter.tryReserve(bodySize)) return body;
    const ErrnoGuard errnoGuard;
    const Recording* const current = recording();
    ProcessSpool* spool = current ? openProcessFile(current->folder) : nullptr;
    if (!spool) return nullptr;
    // Set each time, because another key's destructor can make a call after ours has run.
    ::pthread_setspecific(threadExitKey, spool);
    return threadWriter.reserve(*spool, bodySize);
}

void commit(RecordType type, Time time, std::size_t bodySize) {
    threadWriter.commit(type, time, bodySize);
}

bool hasStoredRecords() {
    return existingProcessFile() != nullptr;
}

void storeNewThreadName() {
    if (threadWriter.isBusy() || !hasStoredRecords()) return;
    const ErrnoGuard errnoGuard;
    if (const char* name = threadWriter.takeNewName())
        store(RenameRecord{.number = static_cast<std::uint32_t>(::gettid()), .name = name});
}

bool storeBytes(RecordType type, ByteView body) {
    std::byte* place = reserve(body.size());
    if (!place) return false;
    std::memcpy(place, body.data(), body.size());
    const Time time = now();
    commit(type, time, body.size());
    // Whichever thread uses it next must read a later time.
    Time later = now();
    while (later >= time && later < time + kClockSkew) later = now();
    for (Time last = lastDefinitionTime;
         last < later && !lastDefinitionTime.compare_exchange_weak(last, later);) {
    }
    return true;
}

}  // namespace lanescope::spool
