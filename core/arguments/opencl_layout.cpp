#include "core/arguments/opencl_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/clsource/preprocessor.h"
#include "core/debuginfo/known_types.h"
#include "core/trace/trace.h"

namespace lanescope {
namespace {

constexpr std::uint64_t kMaxSourceSize = 16U << 20;
constexpr std::size_t kMaxLinkedPrograms = 256;

std::string readText(const Trace& trace, Blob blob) {
    return std::string(asText(trace.readBlob(blob, kMaxSourceSize)));
}

/// Finds among a program's kept headers the one that the recorder found. They are listed as they were met.
class KeptHeaders {
public:
    explicit KeptHeaders(const Program& program) : m_program(program) {}

    const ProgramHeader* find(const clsource::Include& include) {
        const std::string beside =
            (std::filesystem::path(include.from).parent_path() / include.name).lexically_normal();
        const ProgramHeader* named = nullptr;
        for (const ProgramHeader& header : m_program.headers) {
            if (include.quoted && (header.path.empty() ? header.name : header.path) == beside) {
                m_metBeside.insert(&header);
                return &header;
            }
            // One that lay beside another header need not be what the folders give for its name.
            const bool isBetter =
                named == nullptr || (m_metBeside.contains(named) && !m_metBeside.contains(&header));
            if (isBetter && header.name == include.name) named = &header;
        }
        return m_inFolders.emplace(include.name, named).first->second;
    }

private:
    const Program& m_program;
    std::set<const ProgramHeader*> m_metBeside;
    std::map<std::string, const ProgramHeader*> m_inFolders;
};

/// False if part of the source is missing.
bool readSource(const Trace& trace, const Program& program, OpenClDeclarations& into) {
    KeptHeaders headers(program);
    std::map<std::string, clsource::SourceFile> files;
    const auto open = [&](const clsource::Include& include) -> const clsource::SourceFile* {
        const ProgramHeader* header = headers.find(include);
        if (header == nullptr) return nullptr;
        const std::string& path = header->path.empty() ? header->name : header->path;
        if (!files.contains(path)) files[path] = {path, readText(trace, header->text)};
        return &files[path];
    };
    clsource::Preprocessor preprocessor(clsource::parseBuildOptions(program.options), open);
    const clsource::Tokens tokens = preprocessor.run({"", readText(trace, program.source)});
    into.types.addDeclarations(tokens);
    into.signatures.addKernels(tokens);
    return preprocessor.isWhole();
}

/// The program's own, or those of all that it was linked from.
OpenClDeclarations readDeclarations(const Trace& trace, ProgramId id) {
    OpenClDeclarations declarations;
    std::set<ProgramId> seen;
    for (std::vector<ProgramId> pending{id}; !pending.empty();) {
        const Program* program = trace.program(pending.back());
        const bool isNew = seen.insert(pending.back()).second;
        pending.pop_back();
        if (!isNew) continue;
        if (program == nullptr || seen.size() > kMaxLinkedPrograms) return {};
        if (program->origin == ProgramOrigin::Linked) {
            pending.insert(pending.end(), program->inputs.begin(), program->inputs.end());
        } else if (program->origin != ProgramOrigin::Source || !readSource(trace, *program, declarations)) {
            return {};
        }
    }
    return declarations;
}

void describe(KernelLayout& layout, const std::vector<KernelParameter>* declared) {
    if (declared == nullptr || declared->size() != layout.slots.size()) return;
    for (std::size_t i = 0; i < declared->size(); ++i) {
        const KernelParameter& parameter = (*declared)[i];
        KernelLayout::Slot& slot = layout.slots[i];
        layout.parameters[i] = {parameter.name,
                                std::make_shared<const Type>(Type{Type::Kind::Opaque, parameter.type})};
        slot.qualifiers = parameter.qualifiers;
        // A null buffer is set by the very call that would ask for 8 bytes of local memory.
        slot.isNull = slot.kind == ParameterKind::Local && parameter.kind != ParameterKind::Local &&
                      parameter.kind != ParameterKind::Value;
        // A typedef may hide that it is no value.
        if (slot.kind == ParameterKind::Unknown || slot.isNull) slot.kind = parameter.kind;
    }
}

std::string whyUndescribed(const Program* program) {
    const ProgramOrigin origin = program == nullptr ? ProgramOrigin::Unknown : program->origin;
    return origin == ProgramOrigin::Binary
               ? "The driver gave no names or types for the arguments, because the program was made from a "
                 "binary; if that came from a cache, empty the cache and record again."
               : "The driver gave no names or types for this kernel's arguments.";
}

}  // namespace

const OpenClDeclarations& OpenClLayouts::declarationsOf(const Trace& trace, ProgramId program) {
    if (std::exchange(m_program, program) == program) return m_declarations;
    try {
        m_declarations = readDeclarations(trace, program);
    } catch (const Error&) {
        // A source that cannot be read costs only the program's own declarations.
        m_declarations = {};
    }
    return m_declarations;
}

KernelLayout OpenClLayouts::layoutOf(const Trace& trace, const Kernel& kernel) {
    KernelLayout layout = layoutFromDriver(kernel);
    // PoCL renames a parameter that has the name of a built-in function.
    const auto isUndescribed = [](const Parameter& it) {
        return it.type->name.empty() || it.name.starts_with("_cl_");
    };
    if (std::ranges::any_of(layout.parameters, isUndescribed))
        describe(layout, declarationsOf(trace, kernel.program).signatures.find(kernel.mangledName));
    const auto find = [&](const std::string& name, std::uint64_t size) {
        const TypePtr builtIn = OpenClTypes().find(name, size);
        return builtIn ? builtIn : declarationsOf(trace, kernel.program).types.find(name, size);
    };
    for (std::size_t i = 0; i < layout.slots.size(); ++i) {
        const KernelLayout::Slot& slot = layout.slots[i];
        TypePtr& type = layout.parameters[i].type;
        if (type->name.empty()) {
            layout.note = whyUndescribed(trace.program(kernel.program));
        } else if (slot.kind == ParameterKind::Global || slot.kind == ParameterKind::Constant) {
            const std::string pointee(trimmed(std::string_view(type->name).substr(0, type->name.rfind('*'))));
            type = debuginfo::makePointer(type->name, find(pointee, OpenClTypes::kAnySize));
        } else if (slot.kind == ParameterKind::Value) {
            if (const TypePtr known = find(type->name, slot.size)) {
                type = known;
            } else if (layout.note.empty()) {
                layout.note = fmt::format(
                    "The capture holds no source that says for certain what '{}' is, so it is shown as raw "
                    "bits.",
                    type->name);
            }
        }
    }
    return layout;
}

}  // namespace lanescope
