#include "core/replay/pages.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"

namespace lanescope::replaying {
namespace {

[[noreturn]] void throwNoRoom(std::uint64_t size) {
    const std::string cause = describeErrno(errno);
    throw Error(
        fmt::format("There is no room for the launch's {} of memory ({}); set TMPDIR to a larger disk.",
                    formatBytes(size), cause));
}

int createBacking(std::uint64_t size) {
    const auto memory = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
    if (size < memory / 8) return ::memfd_create("lanescope-replay", MFD_CLOEXEC);
    const char* folder = std::getenv("TMPDIR");
    return ::open(folder != nullptr ? folder : "/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
}

}  // namespace

Pages::Pages(std::uint64_t size) : Pages(size, -1) {}

Pages::Pages(std::uint64_t size, int file) {
    if (size == 0) return;
    const int flags = MAP_PRIVATE | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0);
    void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, file, 0);
    if (start == MAP_FAILED) throwNoRoom(size);
    m_bytes = {static_cast<std::byte*>(start), size};
}

Pages::~Pages() {
    if (!m_bytes.empty()) ::munmap(m_bytes.data(), m_bytes.size());
}

Snapshot::Snapshot(std::uint64_t size) : m_size(size), m_file(createBacking(size)) {
    if (!m_file || ::ftruncate(m_file.get(), static_cast<off_t>(size)) != 0) throwNoRoom(size);
}

void Snapshot::write(std::uint64_t offset, ByteView bytes) {
    while (!bytes.empty()) {
        const ssize_t written =
            ::pwrite(m_file.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) throwNoRoom(m_size);
        offset += written;
        bytes = bytes.subspan(written);
    }
}

}  // namespace lanescope::replaying
