#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/base/temporary_folder.h"
#include "core/base/unique_fd.h"

struct gzFile_s;

namespace lanescope::exporting {

/// A file that takes its name only when it is whole. A pipe or a device is written as it is. All of it throws
/// Error.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);

    /// Append to it, and call drain() now and then.
    std::string& buffer() { return m_buffer; }
    void drain() {
        if (m_buffer.size() >= kDrainSize) flush();
    }
    /// In place of the buffer, for a writer that makes its own file at the path that it is given.
    void fillWith(const std::function<void(const std::filesystem::path&)>& write);
    void commit();

private:
    static constexpr std::size_t kDrainSize = std::size_t{1} << 20;

    void open();
    void flush();
    [[noreturn]] void fail(int error) const;

    std::filesystem::path m_path;
    /// What a symbolic link leads to. Empty for a pipe or a device.
    std::filesystem::path m_target;
    std::optional<TemporaryFolder> m_folder;
    std::filesystem::path m_temporary;
    bool m_isPacked;
    UniqueFd m_file;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> m_stream;
    std::string m_buffer;
};

}  // namespace lanescope::exporting
