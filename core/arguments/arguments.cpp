#include "core/arguments/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "core/arguments/cuda_layout.h"
#include "core/arguments/layout.h"
#include "core/arguments/opencl_layout.h"
#include "core/arguments/opencl_objects.h"
#include "core/arguments/value_decoder.h"
#include "core/base/error.h"
#include "core/codeobject/bundle.h"
#include "core/codeobject/metadata.h"
#include "core/codeobject/unpack.h"
#include "core/debuginfo/debug_info.h"
#include "core/debuginfo/mangled_types.h"
#include "core/debuginfo/names.h"
#include "core/trace/trace.h"

namespace lanescope {
namespace {

using Source = LaunchArguments::Source;

KernelLayout layoutFromSlots(const std::vector<ArgumentSlot>& slots) {
    KernelLayout layout;
    for (const ArgumentSlot& slot : slots) {
        const Type type{slot.kind == "global_buffer" ? Type::Kind::Pointer : Type::Kind::Opaque,
                        slot.typeName};
        layout.slots.push_back({slot.offset, slot.size});
        layout.parameters.push_back({slot.name, std::make_shared<const Type>(type)});
    }
    return layout;
}

class ParsedCode {
public:
    ParsedCode(Blob blob, Bytes bytes)
        : m_blob(blob),
          m_bytes(identifyContainer(bytes) == CodeContainer::Elf ? std::move(bytes)
                                                                 : unpackCodeObject(bytes, {})),
          m_elf(m_bytes),
          m_metadata(readMetadata(m_elf)),
          m_debugInfo(m_elf),
          m_variables(std::make_shared<const std::map<std::string, TypePtr>>(m_debugInfo.variableTypes())) {}

    Blob blob() const { return m_blob; }

    const KernelLayout& layoutOf(const std::string& kernelName) {
        auto known = m_layouts.find(kernelName);
        if (known == m_layouts.end()) known = m_layouts.emplace(kernelName, makeLayout(kernelName)).first;
        return known->second;
    }

private:
    KernelLayout makeLayout(const std::string& kernelName) const {
        const KernelMetadata* kernel = m_metadata.findKernel(kernelName);
        if (kernel == nullptr) throw Error("The saved code object does not describe this kernel.");
        KernelLayout layout = layoutFromSlots(kernel->arguments);
        layout.variables = m_variables;
        if (improve(layout, parametersFromMangledName(kernel->name))) layout.source = Source::MangledName;
        const auto function = m_elf.findSymbol(kernel->name);
        if (function && improve(layout, m_debugInfo.parameters(function->address)))
            layout.source = Source::DebugInfo;
        if (layout.slots.empty() || layout.source == Source::DebugInfo) return layout;
        layout.note = layout.source == Source::MangledName
                          ? "Build the program with -g to see the arguments' names and the fields of structs."
                          : "Build the program with -g to see the arguments' names and types.";
        return layout;
    }

    Blob m_blob;
    Bytes m_bytes;
    ElfFile m_elf;
    CodeObjectMetadata m_metadata;
    DebugInfo m_debugInfo;
    std::shared_ptr<const std::map<std::string, TypePtr>> m_variables;
    std::map<std::string, KernelLayout> m_layouts;
};

LaunchArguments decodeLaunch(const KernelLayout& layout, const Launch& launch) {
    LaunchArguments result{.source = layout.source, .note = layout.note, .variables = layout.variables};
    ValueDecoder decoder(launch.arguments, launch.allocations);
    for (std::size_t i = 0; i < layout.slots.size(); ++i) {
        const KernelLayout::Slot& slot = layout.slots[i];
        const Parameter& parameter = layout.parameters[i];
        if (slot.offset > launch.arguments.size() || slot.size > launch.arguments.size() - slot.offset) {
            result.values.push_back({.type = parameter.type->name, .text = "(not passed)"});
        } else if (slot.kind == ParameterKind::Unknown || slot.kind == ParameterKind::Value) {
            result.values.push_back(decoder.decode(*parameter.type, slot.offset, slot.size));
        } else {
            result.values.push_back(decodeOpenClObject(decoder, slot, parameter.type->name));
            result.values.back().pointee = parameter.type->element;
        }
        ArgumentValue& value = result.values.back();
        value.name = parameter.name;
        value.qualifiers = slot.qualifiers;
        if (value.role == ArgumentValue::Role::Unknown && value.kind != ArgumentValue::Kind::Pointer &&
            (slot.kind == ParameterKind::Value || parameter.type->kind != Type::Kind::Opaque))
            value.role = ArgumentValue::Role::Value;
    }
    return result;
}

void collectLeaves(const ArgumentLeaf& part, std::vector<ArgumentLeaf>& leaves) {
    if (part.value->children.empty()) leaves.push_back(part);
    for (const ArgumentValue& child : part.value->children) {
        const bool isMember = !child.name.starts_with('[') && !child.name.starts_with('+');
        collectLeaves(
            {&child, part.argument, part.path + (isMember ? "." : "") + child.name, false, part.isNamed},
            leaves);
    }
}

}  // namespace

class ArgumentReader::Cache {
public:
    KernelLayout layoutOf(const Trace& trace, const Kernel& kernel) {
        const std::scoped_lock lock(m_mutex);
        if (kernel.api == Api::OpenCl) return m_openCl.layoutOf(trace, kernel);
        if (kernel.api == Api::Cuda) return m_cuda.layoutOf(trace, kernel);
        const CodeObject* codeObject = trace.codeObject(kernel.codeObject);
        if (codeObject == nullptr) throw Error("The capture does not hold this kernel's code object.");
        const auto known = std::ranges::find(m_recent, codeObject->image, &ParsedCode::blob);
        if (known != m_recent.end()) {
            m_recent.splice(m_recent.begin(), m_recent, known);
        } else {
            m_recent.emplace_front(codeObject->image, trace.readBlob(codeObject->image));
            if (m_recent.size() > kKept) m_recent.pop_back();
        }
        return m_recent.front().layoutOf(kernel.mangledName);
    }

private:
    static constexpr std::size_t kKept = 4;

    std::mutex m_mutex;
    std::list<ParsedCode> m_recent;
    OpenClLayouts m_openCl;
    CudaLayouts m_cuda;
};

ArgumentReader::ArgumentReader(const Trace& trace) : m_trace(trace), m_cache(std::make_unique<Cache>()) {}

ArgumentReader::~ArgumentReader() = default;

LaunchArguments ArgumentReader::read(const Launch& launch) const {
    if (!launch.argumentsMissing.empty()) return {.note = launch.argumentsMissing};
    try {
        return decodeLaunch(m_cache->layoutOf(m_trace, m_trace.kernel(launch.kernel)), launch);
    } catch (const Error& error) {
        return {.note = error.what()};
    }
}

std::vector<ArgumentLeaf> leavesOf(const LaunchArguments& arguments) {
    std::vector<ArgumentLeaf> leaves;
    for (std::uint32_t i = 0; i < arguments.values.size(); ++i) {
        const ArgumentValue& value = arguments.values[i];
        const bool isNamed = !value.name.empty();
        collectLeaves({&value, i, isNamed ? value.name : std::to_string(i), true, isNamed}, leaves);
    }
    return leaves;
}

std::string_view toText(ArgumentValue::Role role) {
    using enum ArgumentValue::Role;
    switch (role) {
    case Value: return "value";
    case Pointer: return "pointer";
    case Null: return "null";
    case Buffer: return "buffer";
    case SubBuffer: return "sub-buffer";
    case Image: return "image";
    case Pipe: return "pipe";
    case Svm: return "svm";
    case Local: return "local";
    case Sampler: return "sampler";
    case Queue: return "queue";
    case Unknown: break;
    }
    return {};
}

std::string describeAllocation(const Allocation& allocation) {
    // The compiler's name for a variable of the device libraries.
    if (allocation.name.starts_with("__unnamed_")) return "a variable of HIP's own";
    if (!allocation.name.empty()) return fmt::format("global '{}'", demangle(allocation.name));
    if (allocation.kind == MemoryKind::Global) return "the device globals";
    std::string text = "allocation";
    if (isNamedByHandle(allocation.kind)) {
        text = toText(allocation.kind);
    } else if (allocation.kind != MemoryKind::Unknown) {
        text =
            fmt::format("{} {}", allocation.kind == MemoryKind::Svm ? "SVM" : toText(allocation.kind), text);
    }
    return allocation.ordinal == 0 ? text : fmt::format("{} {}", text, allocation.ordinal);
}

}  // namespace lanescope
