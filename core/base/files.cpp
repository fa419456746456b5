#include "core/base/files.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cctype>
#include <cerrno>
#include <system_error>

#include "core/base/error.h"
#include "core/base/unique_fd.h"

namespace lanescope {

std::string describeErrno(int error) {
    std::string text = std::generic_category().message(error);
    if (!text.empty()) text[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(text[0])));
    return text;
}

Bytes readFile(const std::filesystem::path& path) {
    const auto failure = [&] {
        return Error(fmt::format("Cannot read '{}': {}.", path.string(), describeErrno(errno)));
    };
    const UniqueFd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) throw failure();

    // Read to the end rather than trust the size, which pipes and /proc do not give.
    constexpr std::size_t kStep = 1 << 16;
    Bytes bytes;
    for (std::size_t used = 0;;) {
        bytes.resize(used + kStep);
        const ssize_t got = ::read(file.get(), bytes.data() + used, kStep);
        if (got < 0 && errno != EINTR) throw failure();
        if (got > 0) used += static_cast<std::size_t>(got);
        if (got == 0) {
            bytes.resize(used);
            return bytes;
        }
    }
}

void writeFile(const std::filesystem::path& path, ByteView content) {
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    const UniqueFd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    bool isFine = static_cast<bool>(file);
    while (isFine && !content.empty()) {
        const ssize_t count = ::write(file.get(), content.data(), content.size());
        if (count > 0) content = content.subspan(static_cast<std::size_t>(count));
        isFine = count > 0 || errno == EINTR;
    }
    if (!isFine) throw Error("Cannot write '" + path.string() + "': " + describeErrno(errno) + '.');
}

std::filesystem::path confined(const std::filesystem::path& path) {
    // Nothing lies above the root, so this drops any leading "..".
    return ("/" / path).lexically_normal().relative_path();
}

}  // namespace lanescope
