#pragma once

#include <string>
#include <string_view>

namespace lanescope {

/// What a piece of code is built for, or what a device is: "gfx90a:sramecc+:xnack-".
struct TargetId {
    /// `Any` also stands for a feature that the processor lacks.
    enum class Feature { Any, Off, On };

    std::string processor;
    Feature sramecc = Feature::Any;
    Feature xnack = Feature::Any;

    /// Takes a bare id, an ISA name or the id of a bundle's entry. With no "gfx" in it, the processor is
    /// empty.
    static TargetId parse(std::string_view text);
    std::string toString() const;

    /// Whether code built for this target runs on `device`. Generic targets run on their whole family.
    bool runsOn(const TargetId& device) const;

    friend bool operator==(const TargetId&, const TargetId&) = default;
};

}  // namespace lanescope
