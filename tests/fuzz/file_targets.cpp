// The targets that open files.

#include <cstring>
#include <fstream>

#include "capture/collector/collector.h"
#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/import/open_files.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/targets.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::fuzz {
namespace {

struct File {
    std::string_view name;
    std::string_view content;
};

std::vector<File> filesIn(std::string_view input) {
    constexpr std::size_t kMostFiles = 16;
    std::vector<File> files;
    while (input.starts_with(kFileMark) && files.size() < kMostFiles) {
        input.remove_prefix(kFileMark.size());
        const std::string_view name = takeUpTo(input, '\n');
        files.push_back({name, input.substr(0, input.find(kFileMark))});
        input.remove_prefix(files.back().content.size());
    }
    return files;
}

std::string safeName(std::string_view name) {
    std::string safe(name.substr(0, 100));
    std::ranges::replace_if(safe, [](char letter) { return letter == '/' || letter == '\0'; }, '_');
    return isOneOf(safe, {"", ".", ".."}) ? "nameless" : safe;
}

}  // namespace

void feedFiles(std::string_view input) {
    const test::ScratchFolder folder;
    const std::vector<File> files = filesIn(input);
    std::filesystem::path path = files.empty() ? folder.write("input", input) : folder.path();
    for (const File& file : files) folder.write(safeName(file.name), file.content);
    // A large file's index is trusted, and a small one's is checked.
    const auto verify = input.size() % 2 == 0 ? OpenOptions::Verify::Never : OpenOptions::Verify::Always;
    exercise(openFiles({&path, 1}, {.verify = verify}));
}

void feedSpool(std::string_view input) {
    using namespace spool;
    const test::ScratchFolder folder;
    Collector collector({.output = folder / "out.lsc", .spoolParent = folder.path()});
    const auto variables = collector.environment();
    const auto spoolFolder =
        std::ranges::find(variables, kFolderVariable, &std::pair<std::string, std::string>::first);
    {
        std::ofstream file(spoolFolder->second + kProcessFolder + "/1", std::ios::binary);
        const std::vector<File> chunks = filesIn(input);
        const ProcessHeader header{kMagic, 0, 1, static_cast<std::uint32_t>(chunks.size()), "program"};
        file.write(reinterpret_cast<const char*>(&header), sizeof header);
        file << std::string(chunks.size(), static_cast<char>(ChunkState::InUse));
        for (std::uint32_t index = 0; index < chunks.size(); ++index) {
            std::string chunk(chunks[index].content.substr(0, kChunkSize));
            // So that the fuzzer can change its length.
            const auto progress = static_cast<std::uint32_t>(chunk.size());
            if (progress >= sizeof(ChunkHeader)) std::memcpy(chunk.data(), &progress, sizeof progress);
            file.seekp(static_cast<std::streamoff>(chunkOffset(index))) << chunk;
            file.seekp(static_cast<std::streamoff>(chunkOffset(index + 1) - 1)) << '\0';
        }
    }
    collector.finish({});
    exercise(openTrace(folder / "out.lsc"));
}

}  // namespace lanescope::fuzz
