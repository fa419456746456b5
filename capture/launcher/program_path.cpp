#include "capture/launcher/program_path.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <ranges>

#include "core/base/files.h"

namespace lanescope {
namespace {

namespace fs = std::filesystem;
using Cause = StartError::Cause;

bool isFile(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

fs::path requireExecutable(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (status.type() == fs::file_type::not_found) {
        throw StartError(Cause::NotFound,
                         fmt::format("The program '{}' does not exist; check its path.", path.string()));
    }
    if (error) throw startFailure(path, error.value());
    if (fs::is_directory(status)) {
        throw StartError(Cause::NotExecutable,
                         fmt::format("'{}' is a folder; name the program to run.", path.string()));
    }
    if (::access(path.c_str(), X_OK) != 0) {
        throw StartError(
            Cause::NotExecutable,
            fmt::format("'{}' is not executable; allow it with chmod +x, or name its interpreter first.",
                        path.string()));
    }
    return path;
}

}  // namespace

fs::path findProgram(const std::string& name, const std::string& searchPath) {
    if (name.find('/') != std::string::npos) return requireExecutable(name);

    std::optional<fs::path> notExecutable;
    const std::string_view folders = searchPath.empty() ? "/usr/local/bin:/usr/bin:/bin" : searchPath.c_str();
    for (const auto folder : std::views::split(folders, ':')) {
        const fs::path candidate =
            fs::path(folder.empty() ? "." : std::string(folder.begin(), folder.end())) / name;
        if (!isFile(candidate)) continue;
        if (::access(candidate.c_str(), X_OK) == 0) return candidate;
        if (!notExecutable) notExecutable = candidate;
    }
    if (notExecutable) return requireExecutable(*notExecutable);
    const std::string remedy = isFile(name) ? fmt::format("write './{}' for the one in this folder", name)
                                            : "check its name, or give its path";
    throw StartError(Cause::NotFound,
                     fmt::format("The program '{}' was not found in PATH; {}.", name, remedy));
}

StartError startFailure(const fs::path& program, int error) {
    switch (error) {
    case ENOENT:
        return {Cause::NotFound,
                fmt::format(
                    "The interpreter or loader that '{}' names does not exist; install it, or correct the "
                    "script's first line.",
                    program.string())};
    case ENOEXEC:
        return {Cause::NotExecutable,
                fmt::format(
                    "'{}' is not a program for this machine; if it is a script, name its interpreter first.",
                    program.string())};
    default:
        return {Cause::NotExecutable,
                fmt::format("Cannot run '{}': {}.", program.string(), describeErrno(error))};
    }
}

}  // namespace lanescope
