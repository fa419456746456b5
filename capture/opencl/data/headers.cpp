#include "capture/opencl/data/headers.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "capture/opencl/data/programs.h"
#include "capture/spool/undisturbed.h"
#include "core/base/unique_fd.h"
#include "core/clsource/preprocessor.h"

namespace lanescope::opencl::data {
namespace {

namespace fs = std::filesystem;

constexpr off_t kMaxHeaderSize = 16 << 20;
constexpr std::size_t kMaxHeaders = 4096;

/// Only a regular file: reading a pipe or a device would take what the compiler is to read.
std::optional<std::string> readHeader(const fs::path& path) {
    const spool::Undisturbed undisturbed;
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > kMaxHeaderSize)
        return std::nullopt;
    const UniqueFd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string text(static_cast<std::size_t>(status.st_size), '\0');
    if (::read(file.get(), text.data(), text.size()) != status.st_size) return std::nullopt;
    return text;
}

class HeaderFinder {
public:
    HeaderFinder(spool::ProgramRecord& record, const std::vector<EmbeddedHeader>& embedded,
                 std::vector<std::string> folders)
        : m_record(record), m_embedded(embedded), m_folders(std::move(folders)) {}

    const clsource::SourceFile* find(const clsource::Include& include) {
        const Header* header = nullptr;
        if (include.quoted && !include.from.empty()) {
            const fs::path beside = fs::path(include.from).parent_path() / include.name;
            header = beside.is_absolute() ? onDisk(beside) : handedOver(beside);
        }
        if (header == nullptr) header = handedOver(include.name);
        for (const std::string& folder : m_folders) {
            std::error_code ignored;
            if (header == nullptr) header = onDisk(fs::absolute(fs::path(folder) / include.name, ignored));
        }
        if (header == nullptr) return nullptr;
        if (m_listed.emplace(include.name, header).second) {
            if (m_record.headers.size() < kMaxHeaders) {
                m_record.headers.push_back(
                    {include.name, header->isFile ? header->file.path : "", header->blob});
            } else {
                m_record.problem = "This program includes more headers than were kept.";
            }
        }
        return &header->file;
    }

private:
    struct Header {
        clsource::SourceFile file;
        spool::BlobId blob;
        bool isFile;
    };

    template <class Read>
    const Header* open(const fs::path& path, bool isFile, Read read) {
        const std::string name = path.lexically_normal();
        if (const auto known = m_headers.find(name); known != m_headers.end()) return &known->second;
        std::optional<std::string> text = read(name);
        if (!text) return nullptr;
        const spool::BlobId blob = keep(*text, m_record.problem);
        return &(m_headers[name] = {{name, std::move(*text)}, blob, isFile});
    }

    const Header* onDisk(const fs::path& path) {
        // Not by its normal form, which would undo a link to a folder.
        return open(path, true, [&](const std::string&) { return readHeader(path); });
    }

    const Header* handedOver(const fs::path& path) {
        return open(path, false, [&](const std::string& name) {
            const auto found = std::ranges::find_if(m_embedded, [&](const EmbeddedHeader& header) {
                return fs::path(header.name).lexically_normal() == name;
            });
            return found == m_embedded.end() ? std::nullopt : std::optional(found->text);
        });
    }

    spool::ProgramRecord& m_record;
    const std::vector<EmbeddedHeader>& m_embedded;
    std::vector<std::string> m_folders;
    std::map<std::string, Header> m_headers;
    std::set<std::pair<std::string, const Header*>> m_listed;
};

}  // namespace

void keepHeaders(spool::ProgramRecord& record, std::string source,
                 const std::vector<EmbeddedHeader>& embedded, bool workingFolderFirst) {
    if (source.find("include") == std::string::npos) return;
    const clsource::BuildOptions options = clsource::parseBuildOptions(record.options);
    std::vector<std::string> folders = options.includeFolders;
    folders.insert(workingFolderFirst ? folders.begin() : folders.end(), ".");
    HeaderFinder finder(record, embedded, std::move(folders));
    clsource::Preprocessor preprocessor(options,
                                        [&](const clsource::Include& it) { return finder.find(it); });
    preprocessor.visitHeaders({"", std::move(source)});
    if (!preprocessor.isWhole() && record.problem.empty())
        record.problem = "A header that this program includes was not found, and may be the driver's own.";
}

}  // namespace lanescope::opencl::data
