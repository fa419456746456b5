#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/base/bytes.h"
#include "core/base/unique_fd.h"

namespace lanescope {

/// Reads and writes by offset, so threads can share it. Failures throw Error, with the file's name.
class RandomAccessFile {
public:
    /// `description` stands for the file in a sentence: "'run.lsc'".
    RandomAccessFile(UniqueFd fd, std::string description)
        : m_fd(std::move(fd)), m_description(std::move(description)) {}

    /// A file with no name, for what is too big for memory. It lies in $TMPDIR, /var/tmp or /tmp.
    static RandomAccessFile scratch();

    const std::string& description() const { return m_description; }
    int descriptor() const { return m_fd.get(); }
    std::uint64_t size() const;
    /// Returns how much was read, which is less than asked only at the end of the file.
    std::size_t read(std::uint64_t offset, std::span<std::byte> into) const;
    void write(std::uint64_t offset, ByteView bytes);
    void truncate(std::uint64_t size);
    /// Waits until the contents are on the disk.
    void sync();

private:
    [[noreturn]] void fail(std::string_view verb) const;

    UniqueFd m_fd;
    std::string m_description;
};

}  // namespace lanescope
