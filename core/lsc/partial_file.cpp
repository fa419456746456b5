#include "core/lsc/partial_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "core/base/files.h"
#include "core/lsc/salvage.h"

namespace lanescope::lsc {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuseOutput(const fs::path& output, std::string_view cause) {
    throw Error(
        fmt::format("Cannot write '{}': {}; choose another place for the output.", output.string(), cause));
}

/// False if another holds the lock. Some network file systems have no locks, and there everyone gets it.
bool tryLock(const UniqueFd& file, int kind) {
    return ::flock(file.get(), kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

SectionFile toSections(UniqueFd fd, const fs::path& path) {
    return SectionFile({std::move(fd), fmt::format("'{}'", path.string())});
}

std::optional<SectionFile> openLocked(const fs::path& path, int access, int lock) {
    UniqueFd fd(::open(path.c_str(), access | O_CLOEXEC | O_NONBLOCK));
    struct stat status{};
    if (!fd || ::fstat(fd.get(), &status) != 0 || !S_ISREG(status.st_mode) || !tryLock(fd, lock))
        return std::nullopt;
    SectionFile file = toSections(std::move(fd), path);
    const std::optional<FileStart> start = readFileStart(file.file());
    if (!start || start->damaged) return std::nullopt;
    return file;
}

}  // namespace

fs::path checkOutput(const fs::path& output) {
    if (output.empty()) refuseOutput(output, "the name is empty");
    struct stat status{};
    if (::stat(output.c_str(), &status) != 0) {
        if (errno != ENOENT) refuseOutput(output, describeErrno(errno));
        return output;
    }
    if (!S_ISREG(status.st_mode))
        refuseOutput(output, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not an ordinary file");
    if (::access(output.c_str(), W_OK) != 0) refuseOutput(output, describeErrno(errno));
    std::error_code error;
    const fs::path target = fs::is_symlink(output, error) ? fs::canonical(output, error) : output;
    return error ? output : target;
}

fs::path asidePath(const fs::path& partial) {
    return partial.string() + ".old";
}

PartialFile::PartialFile(fs::path path, fs::path output, SectionFile sections)
    : m_path(std::move(path)), m_output(std::move(output)), m_sections(std::move(sections)) {}

PartialFile PartialFile::create(const fs::path& output) {
    constexpr std::string_view kBusy = "another recording is writing it";
    const fs::path target = checkOutput(output);
    const fs::path path = target.string() + ".partial";
    // One that an earlier run left may be the only record of a crash, so only a finished capture replaces it.
    const UniqueFd earlier(::open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
    if (earlier && !tryLock(earlier, LOCK_EX)) refuseOutput(output, kBusy);
    const bool setAside = earlier && ::rename(path.c_str(), asidePath(path).c_str()) == 0;

    UniqueFd fd(::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!fd && errno == EEXIST) refuseOutput(output, fmt::format("'{}' is in the way", path.string()));
    if (!fd && errno != ENOENT) refuseOutput(output, describeErrno(errno));
    if (!fd) {
        // Some file systems, such as /proc, answer like a missing folder.
        const bool hasFolder = ::access((path.parent_path() / ".").c_str(), F_OK) == 0;
        refuseOutput(output, hasFolder ? "its folder takes no files" : "its folder does not exist");
    }
    if (!tryLock(fd, LOCK_EX)) refuseOutput(output, kBusy);
    // A capture that was kept private stays so when it is replaced.
    if (struct stat status{}; ::stat(target.c_str(), &status) == 0)
        ::fchmod(fd.get(), (status.st_mode & 0666) | 0600);

    PartialFile file(path, target, toSections(std::move(fd), path));
    file.m_earlierSetAside = setAside;
    try {
        file.m_sections.writeFileHeader();
        file.m_sections.append(SectionType::Loss, 0, {});
    } catch (const Error&) {
        file.remove();
        throw;
    }
    return file;
}

PartialFile PartialFile::scratch() {
    PartialFile file({}, {}, SectionFile(RandomAccessFile::scratch()));
    file.m_ownsPath = false;
    file.m_sections.writeFileHeader();
    file.m_sections.append(SectionType::Loss, 0, {});
    return file;
}

PartialFile PartialFile::reopen(const fs::path& path, const fs::path& output) {
    const fs::path target = checkOutput(output);
    std::optional<SectionFile> file = openLocked(path, O_RDWR, LOCK_EX);
    const std::optional<Section> checkpoint = file ? findCheckpoint(*file) : std::nullopt;
    if (!checkpoint) {
        throw Error(
            fmt::format("Cannot carry on '{}': it must be an unfinished capture that you can write and "
                        "that nothing else is writing.",
                        path.string()));
    }
    file->continueAfter(checkpoint->end(), checkpoint->header.fileId);
    // No checkpoint follows a failed write, so all that was counted as dropped will be added again.
    file->rewrite(kFileHeaderSize, SectionType::Loss, 0);
    return {path, target, std::move(*file)};
}

std::optional<std::uint64_t> PartialFile::tryAppend(SectionType type, std::uint64_t key,
                                                    std::string_view payload) {
    if (!m_failure.empty()) return std::nullopt;
    try {
        return m_sections.append(type, key, payload);
    } catch (const Error& error) {
        fail(error.what());
        return std::nullopt;
    }
}

void PartialFile::storeUnstoredCount() {
    if (m_unstored == 0) return;
    try {
        m_sections.rewrite(kFileHeaderSize, SectionType::Loss, m_unstored);
    } catch (const Error& error) {
        fail(error.what());
    }
}

void PartialFile::fail(std::string_view reason) {
    if (!m_failure.empty()) return;
    m_failure = reason;
    if (!m_path.empty())
        m_failure += fmt::format(" What was stored until then is in '{}', which opens.", m_path.string());
}

void PartialFile::commit() {
    m_sections.file().sync();
    if (::rename(m_path.c_str(), m_output.c_str()) != 0) {
        throw Error(fmt::format("Cannot replace '{}': {}. The whole capture is in '{}'.", m_output.string(),
                                describeErrno(errno), m_path.string()));
    }
    m_ownsPath = false;
    if (m_earlierSetAside) ::unlink(asidePath(m_path).c_str());
}

void PartialFile::remove() {
    if (!std::exchange(m_ownsPath, false)) return;
    if (!m_earlierSetAside || ::rename(asidePath(m_path).c_str(), m_path.c_str()) != 0)
        ::unlink(m_path.c_str());
}

std::optional<SectionFile> openAbandoned(const fs::path& path) {
    return openLocked(path, O_RDONLY, LOCK_SH);
}

std::optional<Section> findCheckpoint(const SectionFile& file) {
    // A finished file is told by its end, without reading the rest.
    if (readEndSection(file)) return std::nullopt;

    std::optional<Section> checkpoint;
    file.scan(file.end(), [&](const Section& section) {
        if (section.header.type == SectionType::Checkpoint) checkpoint = section;
    });
    if (checkpoint && checkpoint->header.key != kResumable) return std::nullopt;
    return checkpoint;
}

}  // namespace lanescope::lsc
