#include "core/arguments/layout.h"

#include "core/base/error.h"

namespace lanescope {

KernelLayout layoutFromDriver(const Kernel& kernel) {
    if (!kernel.parameters) throw Error("The capture does not list this kernel's parameters.");
    KernelLayout layout;
    for (const KernelParameter& parameter : *kernel.parameters) {
        layout.slots.push_back({parameter.offset, parameter.size, parameter.kind, parameter.qualifiers});
        layout.parameters.push_back(
            {parameter.name, std::make_shared<const Type>(Type{Type::Kind::Opaque, parameter.type})});
    }
    return layout;
}

bool improve(KernelLayout& layout, const std::optional<std::vector<Parameter>>& known) {
    if (!known || known->size() != layout.slots.size()) return false;
    for (std::size_t i = 0; i < known->size(); ++i) {
        const auto& [name, type] = (*known)[i];
        Parameter& parameter = layout.parameters[i];
        if (!name.empty()) parameter.name = name;
        if (type->kind != Type::Kind::Opaque) {
            parameter.type = type;
        } else if (!type->name.empty()) {
            // A pointer, say, stays one though its type is only a name.
            Type named = *parameter.type;
            named.name = type->name;
            parameter.type = std::make_shared<const Type>(std::move(named));
        }
    }
    return true;
}

}  // namespace lanescope
