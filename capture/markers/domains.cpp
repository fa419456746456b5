#include "capture/markers/domains.h"

#include <set>

#include "capture/guest/process.h"
#include "capture/markers/ranges.h"
#include "capture/spool/guest.h"

namespace lanescope::markers {
namespace {

using Target = spool::RenameRecord::Target;

void announceAgain();

struct Registry {
    Registry() { guest::whenForked(announceAgain); }

    Domain unnamed;
    std::map<std::string, Domain, std::less<>> named;
    std::set<std::string, std::less<>> texts;
};

void announceAgain() {
    auto& registry = guest::immortal<Registry>();
    registry.unnamed.announced = false;
    for (auto& [name, domain] : registry.named) domain.announced = false;
}

void announceCategory(const Domain& domain, std::uint32_t category, std::string_view name) {
    rename({.target = Target::MarkerCategory, .number = category, .domain = domain.number}, name);
}

/// Not when it is made: libraries make theirs as they load, also in processes that go on to do nothing.
void announce(Domain& domain) {
    const std::lock_guard lock(guest::registryMutex());
    rename({.target = Target::MarkerDomain, .number = domain.number}, domain.name);
    for (const auto& [category, name] : domain.categories) announceCategory(domain, category, name);
    domain.announced = true;
}

Domain& orDefault(Domain* domain) {
    return domain ? *domain : guest::immortal<Registry>().unnamed;
}

}  // namespace

Domain* domainNamed(std::string_view name) {
    const spool::ErrnoGuard errnoGuard;
    auto& domains = guest::immortal<Registry>().named;
    const std::lock_guard lock(guest::registryMutex());
    Domain& domain = domains[std::string(name)];
    if (domain.number == 0) {
        domain.number = static_cast<std::uint32_t>(domains.size());
        domain.name = name;
    }
    return &domain;
}

std::uint32_t useDomain(Domain* domain) {
    Domain& used = orDefault(domain);
    if (!used.announced.load(std::memory_order_acquire)) announce(used);
    return used.number;
}

void nameCategory(Domain* domain, std::uint32_t category, std::string_view name) {
    const spool::ErrnoGuard errnoGuard;
    Domain& owner = orDefault(domain);
    const std::lock_guard lock(guest::registryMutex());
    owner.categories[category] = name;
    if (owner.announced) announceCategory(owner, category, name);
}

const std::string* registerText(std::string_view text) {
    const spool::ErrnoGuard errnoGuard;
    auto& texts = guest::immortal<Registry>().texts;
    const std::lock_guard lock(guest::registryMutex());
    const auto found = texts.find(text);
    return found != texts.end() ? &*found : &*texts.emplace(text).first;
}

}  // namespace lanescope::markers
