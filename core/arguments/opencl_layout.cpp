#include "core/arguments/opencl_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "core/base/error.h"
#include "core/clsource/preprocessor.h"
#include "core/trace/trace.h"

namespace lanescope {
namespace {

constexpr std::uint64_t kMaxSourceSize = 16U << 20;
constexpr std::size_t kMaxLinkedPrograms = 256;

std::string readText(const Trace& trace, Blob blob) {
    return std::string(asText(trace.readBlob(blob, kMaxSourceSize)));
}

/// Finds among a program's kept headers the one that the recorder found.
const ProgramHeader* findHeader(const Program& program, const clsource::Include& include) {
    const std::string beside =
        (std::filesystem::path(include.from).parent_path() / include.name).lexically_normal();
    const ProgramHeader* named = nullptr;
    for (const ProgramHeader& header : program.headers) {
        if (include.quoted && (header.path.empty() ? header.name : header.path) == beside) return &header;
        if (named == nullptr && header.name == include.name) named = &header;
    }
    return named;
}

/// False if part of the source is missing.
bool readTypes(const Trace& trace, const Program& program, OpenClTypes& types) {
    std::map<std::string, clsource::SourceFile> files;
    const auto open = [&](const clsource::Include& include) -> const clsource::SourceFile* {
        const ProgramHeader* header = findHeader(program, include);
        if (header == nullptr) return nullptr;
        const std::string& path = header->path.empty() ? header->name : header->path;
        if (!files.contains(path)) files[path] = {path, readText(trace, header->text)};
        return &files[path];
    };
    clsource::Preprocessor preprocessor(clsource::parseBuildOptions(program.options), open);
    types.addDeclarations(preprocessor.run({"", readText(trace, program.source)}));
    return preprocessor.isWhole();
}

/// The program's own, or those of all that it was linked from.
OpenClTypes readTypes(const Trace& trace, ProgramId id) {
    OpenClTypes types;
    std::set<ProgramId> seen;
    for (std::vector<ProgramId> pending{id}; !pending.empty();) {
        const Program* program = trace.program(pending.back());
        const bool isNew = seen.insert(pending.back()).second;
        pending.pop_back();
        if (!isNew) continue;
        if (program == nullptr || seen.size() > kMaxLinkedPrograms) return {};
        if (program->origin == ProgramOrigin::Linked) {
            pending.insert(pending.end(), program->inputs.begin(), program->inputs.end());
        } else if (program->origin != ProgramOrigin::Source || !readTypes(trace, *program, types)) {
            return {};
        }
    }
    return types;
}

std::string whyUndescribed(const Program* program) {
    const ProgramOrigin origin = program == nullptr ? ProgramOrigin::Unknown : program->origin;
    return origin == ProgramOrigin::Binary
               ? "The driver gave no names or types for the arguments, because the program was made from a "
                 "binary; if that came from a cache, empty the cache and record again."
               : "The driver gave no names or types for this kernel's arguments.";
}

}  // namespace

const OpenClTypes& OpenClLayouts::typesOf(const Trace& trace, ProgramId program) {
    if (std::exchange(m_program, program) == program) return m_types;
    try {
        m_types = readTypes(trace, program);
    } catch (const Error&) {
        // A source that cannot be read costs only the program's own types.
        m_types = {};
    }
    return m_types;
}

KernelLayout OpenClLayouts::layoutOf(const Trace& trace, const Kernel& kernel) {
    KernelLayout layout = layoutFromDriver(kernel);
    for (std::size_t i = 0; i < layout.slots.size(); ++i) {
        const KernelLayout::Slot& slot = layout.slots[i];
        TypePtr& type = layout.parameters[i].type;
        if (type->name.empty()) {
            layout.note = whyUndescribed(trace.program(kernel.program));
        } else if (slot.kind == ParameterKind::Value) {
            TypePtr known = OpenClTypes().find(type->name, slot.size);
            if (!known) known = typesOf(trace, kernel.program).find(type->name, slot.size);
            if (known) {
                type = known;
            } else if (layout.note.empty()) {
                layout.note = fmt::format("The capture holds no source that says for certain what '{}' is, so "
                                          "it is shown as raw bits.",
                                          type->name);
            }
        }
    }
    return layout;
}

}  // namespace lanescope
