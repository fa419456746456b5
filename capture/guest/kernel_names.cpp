#include "capture/guest/kernel_names.h"

#include <cxxabi.h>

#include <cstdlib>

#include "capture/guest/process.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {
namespace {

/// Whether `wanted` stands in the name outside all brackets, as a whole word that ends the kernel's own name.
bool names(std::string_view wanted, std::string_view name) {
    int depth = 0;
    for (std::size_t at = 0; at < name.size(); ++at) {
        const bool startsWord = depth == 0 && (at == 0 || name[at - 1] == ' ' || name[at - 1] == ':');
        if (startsWord && name.substr(at).starts_with(wanted)) {
            const std::size_t end = at + wanted.size();
            if (end == name.size() || name[end] == '(' || name[end] == '<') return true;
        }
        depth += name[at] == '(' || name[at] == '<' ? 1 : name[at] == ')' || name[at] == '>' ? -1 : 0;
    }
    return false;
}

}  // namespace

std::string demangled(const std::string& mangledName) {
    // Without the prefix, a name such as "f" would be read as a type.
    if (!mangledName.starts_with("_Z")) return mangledName;
    const std::unique_ptr<char, decltype(&std::free)> name(
        abi::__cxa_demangle(mangledName.c_str(), nullptr, nullptr, nullptr), std::free);
    return name ? name.get() : mangledName;
}

bool hasSubstitutes() {
    static const bool has = spool::recording() && !spool::recording()->settings.substitutes.empty();
    return has;
}

const spool::Substitute* substituteFor(Api api, const std::string& mangledName) {
    if (!hasSubstitutes()) return nullptr;
    const std::string name = demangled(mangledName);
    for (const spool::Substitute& substitute : spool::recording()->settings.substitutes) {
        if (substitute.api == api && (substitute.kernel == mangledName || names(substitute.kernel, name)))
            return &substitute;
    }
    return nullptr;
}

void reportSubstitute(const spool::Substitute& substitute, const std::string& mangledName,
                      const std::string& problem) {
    warn(substitute.lead() + demangled(mangledName) +
         (problem.empty() ? " was replaced by the one in '" + substitute.path + "'."
                          : " ran unchanged, because " + problem + '.'));
}

}  // namespace lanescope::guest
