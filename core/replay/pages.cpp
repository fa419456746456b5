#include "core/replay/pages.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>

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

RandomAccessFile createBacking(std::uint64_t size) {
    const auto memory = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
    if (size >= memory / 8) return RandomAccessFile::scratch();
    UniqueFd file(::memfd_create("lanescope-replay", MFD_CLOEXEC));
    if (!file) throwNoRoom(size);
    return {std::move(file), "the launch's memory"};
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
    m_file.truncate(size);
}

}  // namespace lanescope::replaying
