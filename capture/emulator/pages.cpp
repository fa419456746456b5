#include "capture/emulator/pages.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <limits>
#include <new>
#include <utility>
#include <vector>

#include "core/base/unique_fd.h"

namespace lanescope::emulator {
namespace {

/// The device library's malloc relies on allocations of this size being aligned to it.
constexpr std::size_t kLargePageSize = 2 << 20;

/// From this size on, poison is mapped and not written.
constexpr std::size_t kTiledFrom = 16 << 20;
constexpr std::size_t kMostTiles = 128;

constexpr int kReadWrite = PROT_READ | PROT_WRITE;

std::size_t roundUp(std::size_t value, std::size_t step) {
    return (value + step - 1) / step * step;
}

void writePoison(std::byte* data, std::size_t size) {
    std::fill_n(reinterpret_cast<std::uint32_t*>(data), size / sizeof kPoison, kPoison);
}

/// Growing a file past the process's limit would raise SIGXFSZ.
bool mayMakeFile(std::size_t size) {
    rlimit limit{};
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

/// Covers the range with copy-on-write views of one tile of poison. False where the system has no such files.
bool mapPoison(std::byte* data, std::size_t size) {
    const std::size_t tileSize = roundUp(size / kMostTiles, kLargePageSize);
    const UniqueFd tile(memfd_create("lanescope-poison", MFD_CLOEXEC));
    if (!tile || !mayMakeFile(tileSize) || ftruncate(tile.get(), static_cast<off_t>(tileSize)) != 0)
        return false;
    void* shared = mmap(nullptr, tileSize, kReadWrite, MAP_SHARED, tile.get(), 0);
    if (shared == MAP_FAILED) return false;
    writePoison(static_cast<std::byte*>(shared), tileSize);
    munmap(shared, tileSize);

    for (std::size_t offset = 0; offset < size; offset += tileSize) {
        if (mmap(data + offset, std::min(tileSize, size - offset), kReadWrite,
                 MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, tile.get(), 0) == MAP_FAILED) {
            throw std::bad_alloc();
        }
    }
    madvise(data, size, MADV_DONTDUMP);
    return true;
}

void poison(std::byte* data, std::size_t size) {
    const std::size_t used = roundUp(size, kPageSize);
    if (used < kTiledFrom || !mapPoison(data, used)) writePoison(data, used);
}

}  // namespace

Pages::Pages(std::size_t size, int protection) {
    if (size > std::numeric_limits<std::size_t>::max() / 2) throw std::bad_alloc();
    m_mappedSize = roundUp(size, kPageSize) + kPageSize;
    const std::size_t alignment = size >= kLargePageSize ? kLargePageSize : kPageSize;
    const std::size_t slack = alignment - kPageSize;
    void* mapped =
        mmap(nullptr, m_mappedSize + slack, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();

    const auto start = reinterpret_cast<std::uintptr_t>(mapped);
    const std::size_t before = roundUp(start, alignment) - start;
    m_data = static_cast<std::byte*>(mapped) + before;
    if (before > 0) munmap(mapped, before);
    if (before < slack) munmap(m_data + m_mappedSize, slack - before);
}

Pages::Pages(Pages&& other) noexcept
    : m_data(std::exchange(other.m_data, nullptr)), m_mappedSize(other.m_mappedSize) {}

Pages& Pages::operator=(Pages&& other) noexcept {
    std::swap(m_data, other.m_data);
    std::swap(m_mappedSize, other.m_mappedSize);
    return *this;
}

Pages::~Pages() {
    if (m_data) munmap(m_data, m_mappedSize);
}

Pages Pages::reserved(std::size_t size) {
    return {size, PROT_NONE};
}

Pages Pages::zeroed(std::size_t size) {
    return {size, kReadWrite};
}

Pages Pages::poisoned(std::size_t size) {
    Pages pages(size, kReadWrite);
    poison(pages.data(), size);
    return pages;
}

Pages Pages::adopted(std::span<std::byte> mapping) {
    poison(mapping.data(), mapping.size());
    Pages pages;
    pages.m_data = mapping.data();
    pages.m_mappedSize = roundUp(mapping.size(), kPageSize);
    return pages;
}

bool isUntouched(std::span<std::byte> range) {
    std::vector<unsigned char> resident(roundUp(range.size(), kPageSize) / kPageSize);
    if (mincore(range.data(), range.size(), resident.data()) != 0) return false;
    // Under mlockall, and in some sandboxes, fresh pages are resident too.
    static constexpr std::array<std::byte, kPageSize> kZeros{};
    for (std::size_t page = 0; page < resident.size(); ++page) {
        const std::byte* bytes = range.data() + page * kPageSize;
        if ((resident[page] & 1) != 0 && std::memcmp(bytes, kZeros.data(), kPageSize) != 0) return false;
    }
    return true;
}

bool isWritable(std::byte* byte) {
    // The kernel atomically adds zero to the word, and fails where a store would fault.
    std::uint32_t unused = 0;
    const std::uintptr_t word = reinterpret_cast<std::uintptr_t>(byte) & ~std::uintptr_t{3};
    constexpr int kAddZero = FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0);
    return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, nullptr, word, kAddZero) >= 0 ||
           errno != EFAULT;
}

bool isMapped(std::span<std::byte> range) {
    // It may be a kernel's wild pointer, on which no arithmetic is allowed.
    const auto address = reinterpret_cast<std::uintptr_t>(range.data());
    const std::size_t offset = address % kPageSize;
    return syscall(SYS_msync, address - offset, offset + range.size(), MS_ASYNC) == 0;
}

}  // namespace lanescope::emulator
