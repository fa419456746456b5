#include "core/lsc/open.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/lsc/reader.h"

namespace lanescope {
namespace {

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view cause) {
    throw Error(fmt::format("Cannot read '{}': {}.", path.string(), cause));
}

}  // namespace

RandomAccessFile openForReading(const std::filesystem::path& path) {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    UniqueFd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status{};
    if (!fd || ::fstat(fd.get(), &status) != 0) {
        const int error = errno;
        const std::string partial = path.string() + ".partial";
        if (error == ENOENT && ::access(partial.c_str(), F_OK) == 0)
            refuse(path, fmt::format("its recording has not finished; open '{}' for what is stored so far",
                                     partial));
        refuse(path, describeErrno(error));
    }
    if (S_ISDIR(status.st_mode)) refuse(path, "it is a folder; name a .lsc file");
    if (!S_ISREG(status.st_mode)) refuse(path, "it is a pipe or a device; save the capture as a file first");
    return {std::move(fd), fmt::format("'{}'", path.string())};
}

std::shared_ptr<const Trace> openTrace(const std::filesystem::path& path, const OpenOptions& options) {
    RandomAccessFile file = openForReading(path);
    if (!lsc::isLsc(file)) {
        refuse(path, fmt::format("it is {}; open a .lsc file that 'lanescope record' made",
                                 file.size() == 0 ? "empty" : "not a trace"));
    }
    return std::make_shared<const Trace>(lsc::readLsc(std::move(file), options));
}

}  // namespace lanescope
