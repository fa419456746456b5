#include "core/replay/kernel_sources.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/codeobject/elf_file.h"
#include "core/debuginfo/debug_info.h"
#include "core/debuginfo/names.h"

namespace lanescope {
namespace {

bool isHeader(const std::filesystem::path& path) {
    return !isOneOf(path.extension().native(), {".hip", ".cu", ".cpp", ".cc", ".cxx", ".c", ".cl"});
}

std::vector<std::pair<std::string, std::string>> ownFilesOf(const SavedLaunch& saved) {
    std::vector<std::string> paths;
    try {
        const ElfFile elf(saved.codeObject);
        paths = DebugInfo(elf).sourceFiles();
    } catch (const Error&) {
        return {};
    }
    std::vector<std::pair<std::string, std::string>> files;
    for (const std::string& path : paths) {
        const auto blob = saved.sourceFiles.find(path);
        const bool isSystems =
            isHeader(path) &&
            (path.starts_with("/usr/") || path.starts_with("/opt/rocm") || contains(path, "/include/hip/"));
        if (blob == saved.sourceFiles.end() || isSystems) continue;
        std::string& text = files.emplace_back(path, "").second;
        forEachPiece(saved, blob->second, {}, [&](std::uint64_t, ByteView piece) { text += asText(piece); });
    }
    std::ranges::stable_partition(files, [](const auto& file) { return !isHeader(file.first); });
    return files;
}

}  // namespace

KernelSources sourcesOf(const SavedLaunch& saved) {
    KernelSources sources;
    for (const OpenClUnit& unit : saved.units) sources.files.emplace_back(unit.fileName, unit.source);
    if (saved.kernel.api != Api::OpenCl) sources.files = ownFilesOf(saved);

    std::string name(shortKernelName(saved.kernel.name));
    name = name.substr(0, name.find('<'));
    name = name.substr(name.rfind(':') + 1);
    for (std::size_t i = 0; i < sources.files.size(); ++i) {
        const std::string& text = sources.files[i].second;
        const std::size_t at = std::min(text.find("void " + name + '('), text.find("void " + name + " ("));
        if (at == std::string::npos) continue;
        sources.kernelFile = i;
        sources.kernelLine =
            static_cast<std::size_t>(std::ranges::count(std::string_view(text).substr(0, at), '\n'));
        break;
    }
    // The other programs that an OpenCL kernel was linked with stay as they were recorded.
    if (!saved.units.empty()) sources.files = {sources.files[std::exchange(sources.kernelFile, 0)]};
    return sources;
}

}  // namespace lanescope
