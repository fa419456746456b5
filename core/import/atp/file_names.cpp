#include "core/import/atp/file_names.h"

#include "core/base/decimal.h"
#include "core/exchange/atp_layout.h"
#include "core/import/atp/lines.h"
#include "core/import/importers.h"

namespace lanescope {
namespace {

namespace fs = std::filesystem;

fs::path withoutGz(fs::path path) {
    return path.extension() == ".gz" ? path.replace_extension() : path;
}

bool isSavedPart(const fs::path& path) {
    return isOneOf(withoutGz(path).extension().native(), {".st", ".amdtperfmarker"});
}

/// "run" for run.atp, run.st and run.ocl.st.
std::string runOf(const fs::path& path) {
    const fs::path stem = withoutGz(path).stem();
    return isOneOf(stem.extension().native(), {".ocl", ".hsa"}) ? stem.stem() : stem;
}

}  // namespace

std::optional<atp::Fragment> atp::fragmentNamed(const fs::path& path) {
    const std::string name = withoutGz(path).filename();
    std::string_view endings = name;
    std::string_view ids = takeUpTo(endings, '.');
    const auto pid = parseInteger(takeUpTo(ids, '_'));
    const auto tid = parseInteger(ids);
    const std::string_view last = endings.substr(endings.rfind('.') + 1);
    const Part part = last == "ocltstampraw"     ? Part::CommandTimes
                      : !tid                     ? Part::Unknown
                      : last == "apitrace"       ? Part::Calls
                      : last == "tstamp"         ? Part::Times
                      : last == "stfrag"         ? Part::Sites
                      : last == "amdtperfmarker" ? Part::Markers
                      : last == "kerneltstamp"   ? Part::Packets
                      : last == "copytstamp"     ? Part::CopyTimes
                                                 : Part::Unknown;
    if (!pid || part == Part::Unknown) return std::nullopt;
    return Fragment{part, *pid, tid.value_or(0), endings.starts_with("hsa.")};
}

bool import::isAtp(const fs::path& path, std::string_view head) {
    if (atp::fragmentNamed(path)) return true;
    // A title or an edited header may come first, but no JSON or table does.
    constexpr int kLinesToTry = 16;
    for (int i = 0; i < kLinesToTry; ++i) {
        const std::string_view line = atp::Lines::takeLine(head);
        if (line.starts_with(atp::kVersionKey)) return true;
        if (line.starts_with(atp::kRule) && contains(line, " Output=")) return true;
    }
    return false;
}

std::vector<fs::path> import::atpFilesOf(const fs::path& path) {
    const auto fragment = atp::fragmentNamed(path);
    const auto belongs = [&](const fs::path& other) {
        const auto otherFragment = atp::fragmentNamed(other);
        if (fragment || otherFragment)
            return fragment && otherFragment && fragment->pid == otherFragment->pid;
        const bool isWhole = isSavedPart(path) && withoutGz(other).extension() == ".atp";
        return (isWhole || isSavedPart(other)) && runOf(other) == runOf(path);
    };
    std::vector<fs::path> files{path};
    std::error_code error;
    for (fs::directory_iterator entry(fs::absolute(path).parent_path(), error), end; !error && entry != end;
         entry.increment(error)) {
        const fs::path other = path.parent_path() / entry->path().filename();
        std::error_code ignored;
        if (other != path && belongs(other) && entry->is_regular_file(ignored) &&
            isAtp(other, readHead(other)))
            files.push_back(other);
    }
    std::ranges::sort(files, {}, [](const fs::path& file) { return std::pair(isSavedPart(file), file); });
    // A packed copy beside its original is the same part.
    const auto copies = std::ranges::unique(files, {}, withoutGz);
    files.erase(copies.begin(), copies.end());
    return files;
}

}  // namespace lanescope
