#include "capture/guest/loaded_modules.h"

#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <span>

namespace lanescope::guest {

std::string LoadedModule::realPath() const {
    const std::unique_ptr<char, decltype(&std::free)> path(
        ::realpath(name.empty() ? "/proc/self/exe" : name.c_str(), nullptr), std::free);
    return path ? path.get() : name;
}

std::vector<LoadedModule> loadedModules() {
    std::vector<LoadedModule> modules;
    ::dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t, void* into) {
            LoadedModule module{info->dlpi_name, info->dlpi_addr};
            for (const ElfW(Phdr) & segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
                if (segment.p_type != PT_LOAD) continue;
                module.begin = std::min(module.begin, module.bias + segment.p_vaddr);
                module.end = std::max(module.end, module.bias + segment.p_vaddr + segment.p_memsz);
            }
            static_cast<std::vector<LoadedModule>*>(into)->push_back(std::move(module));
            return 0;
        },
        &modules);
    return modules;
}

ModuleChanges moduleChanges() {
    ModuleChanges changes;
    ::dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t, void* into) {
            *static_cast<ModuleChanges*>(into) = {info->dlpi_adds, info->dlpi_subs};
            return 1;
        },
        &changes);
    return changes;
}

}  // namespace lanescope::guest
