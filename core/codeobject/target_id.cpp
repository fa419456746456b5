#include "core/codeobject/target_id.h"

#include <algorithm>
#include <array>

namespace lanescope {
namespace {

using Feature = TargetId::Feature;

struct GenericMember {
    std::string_view generic;
    std::string_view processorPrefix;
};

constexpr auto kGenericMembers = std::to_array<GenericMember>({
    {"gfx9-generic", "gfx900"},
    {"gfx9-generic", "gfx902"},
    {"gfx9-generic", "gfx904"},
    {"gfx9-generic", "gfx906"},
    {"gfx9-generic", "gfx909"},
    {"gfx9-generic", "gfx90c"},
    {"gfx9-4-generic", "gfx94"},
    {"gfx9-4-generic", "gfx95"},
    {"gfx10-1-generic", "gfx101"},
    {"gfx10-3-generic", "gfx103"},
    {"gfx11-generic", "gfx11"},
    {"gfx12-generic", "gfx120"},
});

Feature parseFeature(std::string_view text, const std::string& name) {
    if (text.find(":" + name + "+") != std::string_view::npos) return Feature::On;
    if (text.find(":" + name + "-") != std::string_view::npos) return Feature::Off;
    return Feature::Any;
}

std::string featureText(const std::string& name, Feature feature) {
    if (feature == Feature::Any) return {};
    return ":" + name + (feature == Feature::On ? "+" : "-");
}

bool agree(Feature code, Feature device) {
    return code == Feature::Any || device == Feature::Any || code == device;
}

}  // namespace

TargetId TargetId::parse(std::string_view text) {
    text.remove_prefix(std::min(text.find("gfx"), text.size()));
    return {std::string(text.substr(0, text.find(':'))), parseFeature(text, "sramecc"),
            parseFeature(text, "xnack")};
}

std::string TargetId::toString() const {
    return processor + featureText("sramecc", sramecc) + featureText("xnack", xnack);
}

bool TargetId::runsOn(const TargetId& device) const {
    const auto covers = [&](const GenericMember& member) {
        return member.generic == processor && device.processor.starts_with(member.processorPrefix);
    };
    return !processor.empty() &&
           (processor == device.processor || std::ranges::any_of(kGenericMembers, covers)) &&
           agree(sramecc, device.sramecc) && agree(xnack, device.xnack);
}

}  // namespace lanescope
