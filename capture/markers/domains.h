#pragma once

// What NVTX programs register: domains, their categories, and strings. A name always gives the same object,
// which lasts for good, so memory follows the number of different names and no handle can dangle.

#include <atomic>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace lanescope::markers {

struct Domain {
    std::uint32_t number = 0;
    std::string name;
    std::map<std::uint32_t, std::string> categories;
    /// Whether the process's spool file has these names.
    std::atomic<bool> announced = false;
};

Domain* domainNamed(std::string_view name);

/// The number for a MarkerRecord, which is announced first. Here and below, null is the default domain.
std::uint32_t useDomain(Domain* domain);
void nameCategory(Domain* domain, std::uint32_t category, std::string_view name);

const std::string* registerText(std::string_view text);

}  // namespace lanescope::markers
