#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/arguments/arguments.h"
#include "core/debuginfo/type.h"

namespace lanescope {

/// How one kernel's arguments lie in Launch::arguments. There is a parameter for each slot.
struct KernelLayout {
    struct Slot {
        std::uint64_t offset = 0;
        std::uint64_t size = 0;
        /// Unknown and Value are read by the parameter's type.
        ParameterKind kind = ParameterKind::Unknown;
        std::string qualifiers;
        /// It is a null pointer, whatever its bytes hold.
        bool isNull = false;
    };

    std::vector<Slot> slots;
    std::vector<Parameter> parameters;
    LaunchArguments::Source source = LaunchArguments::Source::Metadata;
    /// As LaunchArguments::note.
    std::string note;
    std::shared_ptr<const std::map<std::string, TypePtr>> variables;
};

/// What the driver said of the kernel, whose types are only names. Throws Error if it said nothing.
KernelLayout layoutFromDriver(const Kernel& kernel);

/// Takes what `known` says of each argument, unless it cannot be a description of these slots.
bool improve(KernelLayout& layout, const std::optional<std::vector<Parameter>>& known);

}  // namespace lanescope
