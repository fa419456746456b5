#include "capture/launcher/descendants.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>

namespace lanescope {
namespace {

std::multimap<pid_t, pid_t> childrenByParent() {
    std::multimap<pid_t, pid_t> children;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
        const auto process = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
        std::string line;
        if (process <= 0 || !std::getline(std::ifstream(entry.path() / "stat"), line, '\0')) continue;
        // The command's name, in brackets, may itself hold spaces and brackets.
        std::istringstream fields(line.substr(line.rfind(')') + 1));
        char state = 0;
        pid_t parent = 0;
        if (fields >> state >> parent && state != 'Z') children.emplace(parent, process);
    }
    return children;
}

}  // namespace

std::vector<pid_t> livingDescendants() {
    auto children = childrenByParent();
    std::vector<pid_t> found{::getpid()};
    for (std::size_t i = 0; i < found.size(); ++i) {
        while (const auto child = children.extract(found[i])) found.push_back(child.mapped());
    }
    found.erase(found.begin());
    return found;
}

bool usesGpuRuntime(pid_t process) {
    std::ifstream maps(fmt::format("/proc/{}/maps", process));
    for (std::string line; std::getline(maps, line);) {
        // Python packages bring copies, with names such as libOpenCL-1a2b3c4d.so.
        for (const char* library : {"/libamdhip64", "/libOpenCL", "/libcuda.so"}) {
            if (line.find(library) != std::string::npos) return true;
        }
    }
    return false;
}

}  // namespace lanescope
