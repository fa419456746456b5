#include "capture/collector/spool_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>

#include "capture/spool/codec.h"
#include "capture/spool/reader.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/unique_fd.h"

namespace lanescope::collector {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStem = "lanescope-spool-";
constexpr const char* kClaimFile = "/claim";

/// Every release writes it alike, so that one can tell the user of another's spool, and clear it away.
struct Claim {
    std::uint64_t magic = 0x31'4c'4f'4f'50'53'53'4c;  // "LSSPOOL1"
    std::uint64_t partialInode = 0;

    friend bool operator==(const Claim&, const Claim&) = default;
};

/// Nothing unless the file is this user's.
std::optional<Claim> claimFor(const fs::path& partial) {
    struct stat status{};
    if (::stat(partial.c_str(), &status) != 0 || status.st_uid != ::geteuid()) return std::nullopt;
    return Claim{.partialInode = status.st_ino};
}

bool isPrivateFolder(const std::string& path) {
    struct stat status{};
    return ::lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
           (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

bool writeNewFile(const std::string& path, ByteView content) {
    const UniqueFd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    return file && ::write(file.get(), content.data(), content.size()) == std::ssize(content);
}

template <class T>
std::optional<T> readValue(const std::string& path) {
    const UniqueFd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    T value{};
    if (::read(file.get(), &value, sizeof value) != sizeof value) return std::nullopt;
    return value;
}

[[noreturn]] void refuse(const fs::path& parent, int error) {
    throw Error("Cannot make the spool in '" + parent.string() + "': " + describeErrno(error) +
                "; name a writable folder with --spool-dir.");
}

}  // namespace

SpoolFolder SpoolFolder::create(const fs::path& parent, const spool::Settings& settings,
                                const fs::path& partial) {
    // The program may change its working folder.
    std::string path = (fs::absolute(parent) / kStem).string() + "XXXXXX";
    if (!::mkdtemp(path.data())) refuse(parent, errno);
    SpoolFolder folder(path);
    const bool ready = ::mkdir((path + spool::kProcessFolder).c_str(), 0700) == 0 &&
                       ::mkdir((path + spool::kBlobFolder).c_str(), 0700) == 0 &&
                       writeNewFile(path + spool::kSettingsFile, spool::encode(settings)) &&
                       writeNewFile(path + spool::kControlFile, spool::encode(spool::ControlPage{})) &&
                       writeNewFile(path + spool::kTroubleFile, spool::encode(std::uint64_t{0})) &&
                       writeNewFile(path + kClaimFile, spool::encode(claimFor(partial).value_or(Claim())));
    if (!ready) {
        const int error = errno;
        folder.remove();
        refuse(parent, error);
    }
    return folder;
}

std::optional<SpoolFolder> SpoolFolder::claim(const std::string& path, const fs::path& partial) {
    if (path.find('\0') != std::string::npos || !fs::path(path).filename().string().starts_with(kStem) ||
        !isPrivateFolder(path)) {
        return std::nullopt;
    }
    const std::optional<Claim> expected = claimFor(partial);
    if (!expected || readValue<Claim>(path + kClaimFile) != expected) return std::nullopt;
    return SpoolFolder(path);
}

std::vector<std::string> SpoolFolder::processFiles() const {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(m_path + spool::kProcessFolder, error);
         entry != fs::directory_iterator(); entry.increment(error)) {
        names.push_back(entry->path().filename());
    }
    std::ranges::sort(names);
    return names;
}

std::string SpoolFolder::processPath(const std::string& name) const {
    return m_path + spool::kProcessFolder + '/' + name;
}

std::uint64_t SpoolFolder::dropsWithoutFile() const {
    return readValue<std::uint64_t>(m_path + spool::kTroubleFile).value_or(0);
}

bool SpoolFolder::isInUse() const {
    return std::ranges::any_of(processFiles(), [&](const std::string& name) {
        return !spool::ProcessReader::writerIsGone(processPath(name));
    });
}

void SpoolFolder::remove() const noexcept {
    std::error_code ignored;
    fs::remove_all(m_path, ignored);
}

}  // namespace lanescope::collector
