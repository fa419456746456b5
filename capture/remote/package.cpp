#include "capture/remote/package.h"

#include <fmt/format.h>

#include "core/base/content_hash.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/temporary_folder.h"
#include "core/base/tool.h"

namespace lanescope::remote {
namespace {

constexpr const char* kArchive = "lib/lanescope/capture-only.tar.gz";

}  // namespace

Package::Package(const Installation& installation) : m_prefix(installation.prefix()) {
    if (std::filesystem::exists(m_prefix / kArchive)) {
        m_files = {kArchive};
        return;
    }
    for (const auto& file : {installation.commandLine(), installation.recorder(), installation.emulator()})
        m_files.push_back(file.lexically_relative(m_prefix));
}

std::string Package::id() const {
    std::uint64_t hash = 0;
    for (const std::filesystem::path& file : m_files) {
        const Bytes content = readFile(m_prefix / file);
        hash = ContentHash::of(asText(content), hash).low;
    }
    return fmt::format("{:016x}", hash);
}

Bytes Package::archive() const {
    if (m_files.front() == kArchive) return readFile(m_prefix / kArchive);
    const TemporaryFolder folder("lanescope-package");
    const std::filesystem::path archive = std::filesystem::absolute(folder.path() / "package.tar.gz");
    std::vector<std::string> words{"tar", "-chf", archive, "--use-compress-program=gzip -1"};
    for (const std::filesystem::path& file : m_files) words.push_back("." / file);
    if (const ToolResult result = runTool(words, m_prefix); !result.succeeded)
        throw Error("Lanescope could not be packed for the host: " + result.output);
    return readFile(archive);
}

}  // namespace lanescope::remote
