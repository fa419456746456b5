#pragma once

// A file's content as one stretch of memory, however large the file and however it is packed.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/trace/random_access_file.h"

namespace lanescope::import {

/// The file holds something else. A folder's other files are opened without it.
class NotATrace : public Error {
public:
    using Error::Error;
};

/// "Cannot read 'PATH': CAUSE."
std::string refusalOf(const std::filesystem::path& path, std::string_view cause);

/// Whether `packed` bytes have given more than any trace would. unpackingLimit() is then the cause.
bool unpacksTooFar(std::uint64_t unpacked, std::uint64_t packed);
std::string unpackingLimit();

inline constexpr std::size_t kHeadSize = std::size_t{64} << 10;

/// The start of what an Input would hold. Throws Error.
std::string readHead(const std::filesystem::path& path);

class Input {
public:
    /// Unpacks gzip, and turns UTF-16 into UTF-8, in a temporary file. Throws Error or Cancelled.
    Input(std::filesystem::path path, const Progress& progress);
    ~Input();
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;

    const std::filesystem::path& path() const { return m_path; }
    /// Without a byte order mark. A page of zeros follows it.
    std::string_view text() const { return m_text; }
    /// What is left for reading it.
    const Progress& progress() const { return m_progress; }
    /// Whether the content is in a temporary file.
    bool isUnpacked() const { return m_unpacked; }
    /// Where the content can be opened while this lasts.
    std::filesystem::path pathOfContent() const {
        return "/proc/self/fd/" + std::to_string(m_file.descriptor());
    }
    RandomAccessFile takeFile() { return std::move(m_file); }
    /// Sentences about damage to the packing, or to the file while it was read.
    std::vector<std::string> warnings() const;

    /// One way through a part of the text. It gives back the memory behind it.
    class Pass {
    public:
        Pass(std::string_view text, Progress progress)
            : m_text(text), m_progress(std::move(progress)), m_released(text.data()) {}

        /// Throws Cancelled.
        void reach(const char* place) {
            if (place - m_released >= kStep) release(place);
        }

    private:
        static constexpr std::ptrdiff_t kStep = 2 << 20;

        void release(const char* place);

        std::string_view m_text;
        Progress m_progress;
        const char* m_released;
    };

private:
    void map();

    std::filesystem::path m_path;
    Progress m_progress;
    RandomAccessFile m_file;
    bool m_unpacked = false;
    std::vector<std::string> m_warnings;
    std::span<char> m_mapping;
    std::string_view m_text;
};

}  // namespace lanescope::import
