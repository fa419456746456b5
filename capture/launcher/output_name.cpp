#include "capture/launcher/output_name.h"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/launcher_variables.h"

namespace lanescope {
namespace {

std::optional<std::string> placeholder(char letter, const JobIdentity& identity) {
    switch (letter) {
    case 'p': return std::to_string(identity.processId);
    case 'h': return identity.host;
    case 'r': return std::to_string(identity.rank.value_or(0));
    case '%': return "%";
    default: return std::nullopt;
    }
}

}  // namespace

JobIdentity JobIdentity::ofThisProcess() {
    utsname system{};
    ::uname(&system);
    const std::optional<PlaceInJob> place = placeInJob();
    return {::getpid(), system.nodename, place ? std::optional(place->rank) : std::nullopt};
}

std::string expandOutputName(std::string_view pattern, const JobIdentity& identity) {
    std::string name;
    while (!pattern.empty()) {
        const auto value =
            pattern.size() > 1 && pattern[0] == '%' ? placeholder(pattern[1], identity) : std::nullopt;
        name += value.value_or(std::string(1, pattern[0]));
        pattern.remove_prefix(value ? 2 : 1);
    }
    return name;
}

std::string prepareOutputName(std::string_view pattern, const JobIdentity& identity) {
    std::string name = expandOutputName(pattern, identity);
    const std::filesystem::path folder = std::filesystem::path(name).parent_path();
    std::error_code error;
    if (name != pattern && !folder.empty()) std::filesystem::create_directories(folder, error);
    // Another rank may have been quicker.
    if (error && error != std::errc::file_exists) {
        throw Error(fmt::format("Cannot make the folder '{}': {}; choose another place for the output.",
                                folder.string(), describeErrno(error.value())));
    }
    return name;
}

std::string defaultOutputName(const JobIdentity& identity) {
    return expandOutputName(identity.rank ? "capture-%r.lsc" : "capture.lsc", identity);
}

}  // namespace lanescope
