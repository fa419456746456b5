#include "core/arguments/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "core/arguments/value_decoder.h"
#include "core/base/error.h"
#include "core/codeobject/bundle.h"
#include "core/codeobject/metadata.h"
#include "core/codeobject/unpack.h"
#include "core/debuginfo/debug_info.h"
#include "core/debuginfo/mangled_types.h"
#include "core/trace/trace.h"

namespace lanescope {
namespace {

using Source = LaunchArguments::Source;

/// How one kernel's arguments are laid out. There is a parameter for each slot.
struct Layout {
    std::vector<ArgumentSlot> slots;
    std::vector<Parameter> parameters;
    Source source = Source::Metadata;
};

std::vector<Parameter> parametersFromSlots(const std::vector<ArgumentSlot>& slots) {
    std::vector<Parameter> parameters;
    for (const ArgumentSlot& slot : slots) {
        const Type type{slot.kind == "global_buffer" ? Type::Kind::Pointer : Type::Kind::Opaque,
                        slot.typeName};
        parameters.push_back({slot.name, std::make_shared<const Type>(type)});
    }
    return parameters;
}

/// Takes what `known` says of each argument, unless it cannot be a description of these slots.
bool improve(Layout& layout, const std::optional<std::vector<Parameter>>& known) {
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

class ParsedCode {
public:
    ParsedCode(Blob blob, Bytes bytes)
        : m_blob(blob),
          m_bytes(identifyContainer(bytes) == CodeContainer::Elf ? std::move(bytes)
                                                                 : unpackCodeObject(bytes, {})),
          m_elf(m_bytes),
          m_metadata(readMetadata(m_elf)),
          m_debugInfo(m_elf) {}

    Blob blob() const { return m_blob; }

    const Layout& layoutOf(const std::string& kernelName) {
        auto known = m_layouts.find(kernelName);
        if (known == m_layouts.end()) known = m_layouts.emplace(kernelName, makeLayout(kernelName)).first;
        return known->second;
    }

private:
    Layout makeLayout(const std::string& kernelName) const {
        const KernelMetadata* kernel = m_metadata.findKernel(kernelName);
        if (kernel == nullptr) throw Error("The saved code object does not describe this kernel.");
        Layout layout{kernel->arguments, parametersFromSlots(kernel->arguments)};
        if (improve(layout, parametersFromMangledName(kernel->name))) layout.source = Source::MangledName;
        const auto function = m_elf.findSymbol(kernel->name);
        if (function && improve(layout, m_debugInfo.parameters(function->address)))
            layout.source = Source::DebugInfo;
        return layout;
    }

    Blob m_blob;
    Bytes m_bytes;
    ElfFile m_elf;
    CodeObjectMetadata m_metadata;
    DebugInfo m_debugInfo;
    std::map<std::string, Layout> m_layouts;
};

LaunchArguments decodeLaunch(const Layout& layout, const Launch& launch) {
    LaunchArguments result{.source = layout.source};
    ValueDecoder decoder(launch.arguments, launch.allocations);
    for (std::size_t i = 0; i < layout.slots.size(); ++i) {
        const ArgumentSlot& slot = layout.slots[i];
        const Parameter& parameter = layout.parameters[i];
        if (slot.offset + slot.size <= launch.arguments.size()) {
            result.values.push_back(decoder.decode(*parameter.type, slot.offset, slot.size));
        } else {
            result.values.push_back({.type = parameter.type->name, .text = "(not passed)"});
        }
        result.values.back().name = parameter.name;
    }
    if (layout.slots.empty() || layout.source == Source::DebugInfo) return result;
    result.note = layout.source == Source::MangledName
                      ? "Build the program with -g to see the arguments' names and the fields of structs."
                      : "Build the program with -g to see the arguments' names and types.";
    return result;
}

}  // namespace

class ArgumentReader::Cache {
public:
    Layout layoutOf(const Trace& trace, const Kernel& kernel) {
        const CodeObject* codeObject = trace.codeObject(kernel.codeObject);
        if (codeObject == nullptr) throw Error("The capture does not hold this kernel's code object.");
        const std::scoped_lock lock(m_mutex);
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

std::string describeAllocation(const Allocation& allocation) {
    // The compiler's name for a variable of the device libraries.
    if (allocation.name.starts_with("__unnamed_")) return "a variable of HIP's own";
    if (!allocation.name.empty()) return fmt::format("global '{}'", allocation.name);
    if (allocation.kind == MemoryKind::Global) return "the device globals";
    std::string text = "allocation";
    if (allocation.kind != MemoryKind::Unknown) text = fmt::format("{} {}", toText(allocation.kind), text);
    return allocation.ordinal == 0 ? text : fmt::format("{} {}", text, allocation.ordinal);
}

}  // namespace lanescope
