#include "core/trace/random_access_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/files.h"

namespace lanescope {

RandomAccessFile RandomAccessFile::scratch() {
    // /var/tmp comes before /tmp, which is often held in memory.
    for (const char* folder : std::initializer_list<const char*>{std::getenv("TMPDIR"), "/var/tmp", "/tmp"}) {
        if (folder == nullptr || *folder == '\0') continue;
        std::string path = fmt::format("{}/lanescope-XXXXXX", folder);
        UniqueFd fd(::mkostemp(path.data(), O_CLOEXEC));
        if (!fd) continue;
        ::unlink(path.c_str());
        return {std::move(fd), fmt::format("a temporary file in '{}' (TMPDIR chooses the folder)", folder)};
    }
    UniqueFd memory(::memfd_create("lanescope", MFD_CLOEXEC));
    if (!memory) throw Error("Cannot make a temporary file: set TMPDIR to a folder that you can write.");
    return {std::move(memory), "a temporary file in memory"};
}

void RandomAccessFile::fail(std::string_view verb) const {
    throw Error(fmt::format("Cannot {} {}: {}.", verb, m_description, describeErrno(errno)));
}

std::uint64_t RandomAccessFile::size() const {
    struct stat status{};
    if (::fstat(m_fd.get(), &status) != 0) fail("read");
    return static_cast<std::uint64_t>(status.st_size);
}

std::size_t RandomAccessFile::read(std::uint64_t offset, std::span<std::byte> into) const {
    std::size_t done = 0;
    while (done < into.size()) {
        const ssize_t got =
            ::pread(m_fd.get(), into.data() + done, into.size() - done, static_cast<off_t>(offset + done));
        if (got == 0) break;
        if (got < 0 && errno != EINTR) fail("read");
        if (got > 0) done += static_cast<std::size_t>(got);
    }
    return done;
}

void RandomAccessFile::write(std::uint64_t offset, ByteView bytes) {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t put =
            ::pwrite(m_fd.get(), bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
        if (put < 0 && errno != EINTR) fail("write");
        if (put > 0) done += static_cast<std::size_t>(put);
    }
}

void RandomAccessFile::truncate(std::uint64_t size) {
    if (::ftruncate(m_fd.get(), static_cast<off_t>(size)) != 0) fail("write");
}

void RandomAccessFile::sync() {
    if (::fdatasync(m_fd.get()) != 0 && errno != EINVAL) fail("write");
}

}  // namespace lanescope
