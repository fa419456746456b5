#include "core/export/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/lsc/open.h"

namespace lanescope::exporting {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path)
    : m_path(std::move(path)), m_isPacked(m_path.extension() == ".gz"), m_stream(nullptr, ::gzclose) {
    std::error_code error;
    const fs::file_status status = fs::status(m_path, error);
    if (fs::is_directory(status)) fail(EISDIR);
    if (fs::exists(status) && ::access(m_path.c_str(), W_OK) != 0) fail(errno);
    if (fs::exists(status) && !fs::is_regular_file(status)) return;
    m_target = fs::weakly_canonical(fs::absolute(m_path), error);
    if (error) fail(error.value());
    if (::access(m_target.parent_path().c_str(), W_OK) != 0) fail(errno);
    m_temporary = m_folder.emplace(".lanescope-export", m_target.parent_path()).path() / m_target.filename();
}

void OutputFile::fail(int error) const {
    throw Error(fmt::format("Cannot write '{}': {}.", m_path.string(), describeErrno(error)));
}

void OutputFile::open() {
    m_file = UniqueFd(
        ::open((m_target.empty() ? m_path : m_temporary).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (!m_file) fail(errno);
    // T passes the bytes through. Level 3 packs a trace nearly as well as 6, in half the time.
    m_stream.reset(::gzdopen(::dup(m_file.get()), m_isPacked ? "wb3" : "wbT"));
    if (!m_stream) fail(errno);
}

void OutputFile::flush() {
    if (!m_stream) open();
    if (::gzfwrite(m_buffer.data(), 1, m_buffer.size(), m_stream.get()) != m_buffer.size()) fail(errno);
    m_buffer.clear();
}

void OutputFile::fillWith(const std::function<void(const fs::path&)>& write) {
    const bool isDirect = !m_isPacked && !m_target.empty();
    if (!m_folder) m_folder.emplace("lanescope-export");
    const fs::path file = isDirect ? m_temporary : m_folder->path() / "content";
    try {
        write(file);
    } catch (const Error& error) {
        throw Error(fmt::format("Cannot write '{}'. {}", m_path.string(), error.what()));
    }
    if (isDirect) {
        m_file = UniqueFd(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
        if (!m_file) fail(errno);
        return;
    }
    const RandomAccessFile content = openForReading(file);
    for (std::uint64_t offset = 0; offset < content.size(); offset += kDrainSize) {
        m_buffer.resize(kDrainSize);
        m_buffer.resize(content.read(offset, std::as_writable_bytes(std::span(m_buffer))));
        flush();
    }
}

void OutputFile::commit() {
    if (m_stream || !m_file) {
        flush();
        if (::gzclose(m_stream.release()) != Z_OK) fail(errno);
    }
    if (m_target.empty()) return;
    // What was private stays so.
    if (struct stat earlier{}; ::stat(m_target.c_str(), &earlier) == 0)
        ::fchmod(m_file.get(), earlier.st_mode & 0777);
    if (::fsync(m_file.get()) != 0 || ::rename(m_temporary.c_str(), m_target.c_str()) != 0) fail(errno);
}

}  // namespace lanescope::exporting
