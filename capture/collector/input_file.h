#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <optional>
#include <string>

#include "core/base/bytes.h"
#include "core/base/unique_fd.h"

namespace lanescope::collector {

/// Reads only a regular file, so that a pipe or a device under that name cannot stall the collector.
class InputFile {
public:
    explicit InputFile(const std::string& path) {
        struct stat status{};
        if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
        m_file = UniqueFd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
        m_size = static_cast<std::uint64_t>(status.st_size);
    }

    std::uint64_t size() const { return m_size; }

    bool read(std::span<std::byte> into) {
        while (!into.empty()) {
            const ssize_t count = ::read(m_file.get(), into.data(), into.size());
            if (count > 0) {
                into = into.subspan(static_cast<std::size_t>(count));
            } else if (count == 0 || errno != EINTR) {
                return false;
            }
        }
        return true;
    }

    std::optional<Bytes> readAll(std::uint64_t limit) {
        if (!m_file || m_size > limit) return std::nullopt;
        Bytes bytes(m_size);
        if (!read(bytes)) return std::nullopt;
        return bytes;
    }

private:
    UniqueFd m_file;
    std::uint64_t m_size = 0;
};

}  // namespace lanescope::collector
