#include "core/compile/opencl_folder.h"

#include <algorithm>
#include <optional>

#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/clsource/build_options.h"

namespace lanescope {
namespace {

namespace fs = std::filesystem;

/// Deep enough for names that begin with "..".
constexpr std::string_view kNamedFolder = "included/_/_/_";

bool shapesCode(std::string_view flag) {
    return flag.starts_with("-cl-std=") ||
           isOneOf(flag, {"-cl-single-precision-constant", "-cl-denorms-are-zero", "-cl-opt-disable",
                          "-cl-mad-enable", "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations",
                          "-cl-finite-math-only", "-cl-fast-relaxed-math",
                          "-cl-fp32-correctly-rounded-divide-sqrt", "-cl-uniform-work-group-size"});
}

/// The folder in which its name leads to a header, if its path tells.
std::optional<fs::path> folderOf(const OpenClUnit::Header& header) {
    const std::string ending = '/' + fs::path(header.name).lexically_normal().string();
    if (!header.path.ends_with(ending)) return std::nullopt;
    return "." / confined(header.path.substr(0, header.path.size() - ending.size()));
}

}  // namespace

fs::path OpenClFolder::placeOf(const OpenClUnit::Header& header) {
    return confined(header.path.empty() ? kNamedFolder / fs::path(header.name) : fs::path(header.path));
}

OpenClFolder::OpenClFolder(const OpenClUnit& unit) {
    const clsource::BuildOptions given = clsource::parseBuildOptions(unit.options);
    for (std::string definition : given.definitions) {
        definition[definition.find(' ')] = '=';
        m_options.push_back("-D" + definition);
    }
    std::ranges::copy_if(given.flags, std::back_inserter(m_options), shapesCode);

    if (!unit.ownFolder.empty()) m_includeFolders.push_back(fs::absolute(unit.ownFolder));
    m_includeFolders.emplace_back(kNamedFolder);
    write(kNamedFolder / fs::path(".keep"), "");
    for (const OpenClUnit::Header& header : unit.headers) {
        write(placeOf(header), header.text);
        const std::optional<fs::path> folder = folderOf(header);
        if (!folder) {
            write(placeOf({header.name}), header.text);
        } else if (std::ranges::count(m_includeFolders, *folder) == 0) {
            m_includeFolders.push_back(*folder);
        }
    }
    write(confined(unit.fileName), unit.source);
}

void OpenClFolder::write(const fs::path& place, std::string_view text) const {
    writeFile(path() / place, std::as_bytes(std::span(text)));
}

}  // namespace lanescope
