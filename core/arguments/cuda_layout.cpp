#include "core/arguments/cuda_layout.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/debuginfo/cubin_parameters.h"
#include "core/debuginfo/mangled_types.h"
#include "core/trace/trace.h"

namespace lanescope {
namespace {

/// The demangler can take a lambda for a type in its enclosing function's signature, which the size betrays.
void dropWrongNumberTypes(KernelLayout& layout) {
    using enum Type::Kind;
    for (std::size_t i = 0; i < layout.slots.size(); ++i) {
        TypePtr& type = layout.parameters[i].type;
        const bool isNumber =
            type->kind == Bool || type->kind == Signed || type->kind == Unsigned || type->kind == Float;
        if (isNumber && type->size != layout.slots[i].size) type = std::make_shared<const Type>();
    }
}

}  // namespace

struct CudaLayouts::DebugCubin {
    explicit DebugCubin(Bytes file) : bytes(std::move(file)), parameters(Cubin(bytes)) {}

    Bytes bytes;
    CubinParameters parameters;
};

CudaLayouts::CudaLayouts() = default;
CudaLayouts::~CudaLayouts() = default;

const CudaLayouts::DebugCubin* CudaLayouts::debugCubinOf(const Trace& trace, const Kernel& kernel) {
    constexpr std::ptrdiff_t kKept = 4;
    const CodeObject* code = trace.codeObject(kernel.codeObject);
    if (code == nullptr) return nullptr;
    if (const auto known = m_cubins.find(kernel.codeObject); known != m_cubins.end())
        return known->second.get();

    const auto isHeld = [](const auto& entry) { return entry.second != nullptr; };
    if (std::ranges::count_if(m_cubins, isHeld) >= kKept) std::erase_if(m_cubins, isHeld);
    std::unique_ptr<const DebugCubin>& cubin = m_cubins[kernel.codeObject];
    try {
        Bytes bytes = trace.readBlob(code->image);
        if (Cubin(bytes).describesTypes()) cubin = std::make_unique<const DebugCubin>(std::move(bytes));
    } catch (const Error&) {
        return nullptr;
    }
    return cubin.get();
}

KernelLayout CudaLayouts::layoutOf(const Trace& trace, const Kernel& kernel) {
    using Source = LaunchArguments::Source;
    KernelLayout layout = layoutFromDriver(kernel);
    if (layout.slots.empty()) return layout;
    if (improve(layout, parametersFromMangledName(kernel.mangledName))) layout.source = Source::MangledName;
    dropWrongNumberTypes(layout);

    if (const DebugCubin* cubin = debugCubinOf(trace, kernel)) {
        std::vector<std::uint32_t> sizes;
        for (const KernelParameter& parameter : kernel.parameters.value()) sizes.push_back(parameter.size);
        if (improve(layout, cubin->parameters.find(kernel.mangledName, sizes)))
            layout.source = Source::DebugInfo;
    }
    if (layout.source == Source::MangledName) {
        layout.note = "Build the kernel with nvcc -G to see the arguments' names and the fields of structs.";
    } else if (layout.source != Source::DebugInfo) {
        layout.note =
            "The driver gives only the arguments' sizes. Build the kernel with nvcc -G to see their names "
            "and types.";
    }
    return layout;
}

}  // namespace lanescope
