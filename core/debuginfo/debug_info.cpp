#include "core/debuginfo/debug_info.h"

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>

#include "core/debuginfo/dwarf_reader.h"
#include "core/debuginfo/names.h"

namespace lanescope {
namespace {

using namespace debuginfo;

bool isRuntimeFile(std::string_view path) {
    constexpr std::string_view kFolders[] = {"/include/hip/", "/lib/clang/", "/include/c++/"};
    return std::ranges::any_of(kFolders, [&](auto folder) { return path.find(folder) != path.npos; });
}

/// A SourceFrame that costs no strings.
struct Frame {
    std::string_view name;
    std::uint32_t file = kNone;
    std::uint32_t line = 0;
    bool isRuntime = false;
};

}  // namespace

bool namesFile(std::string_view query, std::string_view path) {
    const std::string wanted = std::filesystem::path(query).lexically_normal();
    return path == wanted || path.ends_with('/' + wanted);
}

class DebugInfo::Tables {
public:
    explicit Tables(const ElfFile& elf) : m_elf(elf), m_reader(elf.sections()), m_functions(elf.symbols()) {
        std::erase_if(m_functions,
                      [](const ElfSymbol& symbol) { return symbol.kind != ElfSymbol::Kind::Function; });
    }

    const std::vector<ElfSymbol>& functions() const { return m_functions; }

    const CodeTables& code() const {
        std::call_once(m_once, [&] {
            m_code = m_reader.readTables(m_elf);
            for (const std::string& file : m_code.files) m_runtimeFiles.push_back(isRuntimeFile(file));
        });
        return m_code;
    }

    const ElfSymbol* functionAt(std::uint64_t address) const {
        const auto after = std::ranges::upper_bound(m_functions, address, {}, &ElfSymbol::address);
        if (after == m_functions.begin()) return nullptr;
        const ElfSymbol& function = *std::prev(after);
        // Hand-written assembly often gives no size.
        const bool inside = function.size == 0 ? !m_elf.contentsAt(address).empty()
                                               : address - function.address < function.size;
        return inside ? &function : nullptr;
    }

    std::vector<LineRow>::const_iterator rowAfter(std::uint64_t address) const {
        return std::ranges::upper_bound(code().rows, address, {}, &LineRow::address);
    }

    const LineRow* rowAt(std::uint64_t address) const {
        const auto after = rowAfter(address);
        return after == code().rows.begin() || std::prev(after)->endsSequence ? nullptr : &*std::prev(after);
    }

    std::uint32_t scopeAt(std::uint64_t address) const {
        return std::prev(code().scopeFrom.upper_bound(address))->second;
    }

    std::vector<Frame> framesAt(std::uint64_t address) const {
        const LineRow* row = rowAt(address);
        Frame frame{{}, row != nullptr ? row->file : kNone, row != nullptr ? row->line : 0};
        std::vector<Frame> frames;
        for (std::uint32_t number = scopeAt(address); number != kNone;
             number = code().scopes[number].parent) {
            const Scope& scope = code().scopes[number];
            frame.name = scope.name;
            frame.isRuntime = isRuntime(scope.file != kNone ? scope.file : frame.file);
            frames.push_back(frame);
            frame = {{}, scope.callFile, scope.callLine};
        }
        if (frames.empty()) frames.push_back(frame);
        // With line tables alone, DWARF has plain names or no function at all.
        if (const ElfSymbol* function = functionAt(address)) {
            Frame& outermost = frames.back();
            outermost.name = function->name;
            if (scopeAt(address) == kNone) {
                outermost.isRuntime =
                    row != nullptr ? isRuntime(row->file) : function->name.starts_with("__");
            }
        }
        return frames;
    }

    Frame shownFrameAt(std::uint64_t address) const {
        const std::vector<Frame> frames = framesAt(address);
        const auto own = std::ranges::find(frames, false, &Frame::isRuntime);
        return own != frames.end() ? *own : frames.back();
    }

    std::optional<SourceLocation> locationOf(const Frame& frame) const {
        if (frame.file == kNone || frame.line == 0) return std::nullopt;
        return SourceLocation{code().files[frame.file], frame.line};
    }

    SourceFrame describe(const Frame& frame) const {
        return {functionName(frame.name), locationOf(frame), frame.isRuntime};
    }

    /// The shown frame at `address` or, if that has no line, the nearest before it in its function that has.
    Frame frameWithLineAt(std::uint64_t address) const {
        Frame frame = shownFrameAt(address);
        const ElfSymbol* function = functionAt(address);
        for (auto row = rowAfter(address);
             frame.line == 0 && function != nullptr && row != code().rows.begin();) {
            if ((--row)->address < function->address) break;
            frame = shownFrameAt(row->address);
        }
        return frame;
    }

    std::map<std::string, TypePtr> variableTypes() const {
        const std::scoped_lock lock(m_readerMutex);
        return m_reader.readVariableTypes();
    }

    std::vector<Parameter> parameters(const Scope& scope) const {
        const std::scoped_lock lock(m_readerMutex);
        return m_reader.readParameters(scope.dieOffset);
    }

    template <class Question>
    auto ask(Question question) const {
        code();
        const std::scoped_lock lock(m_readerMutex);
        return question(m_reader);
    }

    const FrameVariables* variablesAt(std::uint64_t address, std::size_t frame) const {
        std::vector<std::uint64_t> entries;
        for (std::uint32_t number = scopeAt(address); number != kNone; number = code().scopes[number].parent)
            entries.push_back(code().scopes[number].dieOffset);
        if (frame >= entries.size()) return nullptr;
        return ask([&](const DwarfReader& reader) {
            const auto [known, isNew] = m_variables.try_emplace({address, frame});
            if (isNew) known->second = reader.readVariables(entries[frame], entries.back(), address);
            return &known->second;
        });
    }

private:
    bool isRuntime(std::uint32_t file) const { return file != kNone && m_runtimeFiles[file]; }

    const ElfFile m_elf;
    const DwarfReader m_reader;
    std::vector<ElfSymbol> m_functions;
    mutable std::once_flag m_once;
    mutable CodeTables m_code;
    mutable std::vector<bool> m_runtimeFiles;
    mutable std::mutex m_readerMutex;
    mutable std::map<std::pair<std::uint64_t, std::size_t>, FrameVariables> m_variables;
};

DebugInfo::DebugInfo(const ElfFile& elf) : m_tables(std::make_unique<Tables>(elf)) {}

DebugInfo::~DebugInfo() = default;

std::vector<std::string> DebugInfo::sourceFiles() const {
    return m_tables->code().rows.empty() ? std::vector<std::string>{} : m_tables->code().files;
}

const ElfSymbol* DebugInfo::functionAt(std::uint64_t address) const {
    return m_tables->functionAt(address);
}

std::vector<SourceFrame> DebugInfo::framesAt(std::uint64_t address) const {
    std::vector<SourceFrame> frames;
    for (const Frame& frame : m_tables->framesAt(address)) frames.push_back(m_tables->describe(frame));
    return frames;
}

SourceFrame DebugInfo::frameAt(std::uint64_t address) const {
    return m_tables->describe(m_tables->shownFrameAt(address));
}

std::optional<SourceLocation> DebugInfo::nearestLine(std::uint64_t address) const {
    Frame frame = m_tables->shownFrameAt(address);
    const ElfSymbol* function = functionAt(address);
    if (frame.line != 0 || function == nullptr) return m_tables->locationOf(frame);

    const CodeTables& code = m_tables->code();
    const std::uint32_t scope = m_tables->scopeAt(address);
    if (scope != kNone && code.scopes[scope].parent == kNone &&
        m_tables->frameWithLineAt(address).line == 0) {
        frame = {.file = code.scopes[scope].file, .line = code.scopes[scope].line};
    }
    for (auto row = m_tables->rowAfter(address);
         frame.line == 0 && row != code.rows.end() && functionAt(row->address) == function; ++row) {
        frame = m_tables->shownFrameAt(row->address);
    }
    return m_tables->locationOf(frame.line != 0 ? frame : m_tables->frameWithLineAt(address));
}

std::optional<SourceLocation> DebugInfo::blame(std::uint64_t address,
                                               const std::vector<std::uint64_t>& returnAddresses) const {
    const Frame innermost = m_tables->frameWithLineAt(address);
    if (!innermost.isRuntime && innermost.line != 0) return m_tables->locationOf(innermost);
    for (std::size_t depth = returnAddresses.size(); depth-- > 0;) {
        const Frame caller = m_tables->frameWithLineAt(returnAddresses[depth] - 1);
        if (!caller.isRuntime && caller.line != 0) return m_tables->locationOf(caller);
    }
    return m_tables->locationOf(innermost);
}

bool DebugInfo::isStatement(std::uint64_t address) const {
    const LineRow* row = m_tables->rowAt(address);
    return row != nullptr && row->isStatement && row->line != 0;
}

std::uint64_t DebugInfo::skipPrologue(std::uint64_t address) const {
    const ElfSymbol* function = functionAt(address);
    if (function == nullptr) return address;
    const auto& rows = m_tables->code().rows;
    for (auto row = std::ranges::lower_bound(rows, function->address, {}, &LineRow::address);
         row != rows.end() && row->address - function->address < function->size; ++row) {
        if (row->endsPrologue) return std::max(address, row->address);
    }
    return address;
}

bool DebugInfo::hasFile(std::string_view file) const {
    return std::ranges::any_of(m_tables->code().files,
                               [&](const auto& path) { return namesFile(file, path); });
}

std::optional<LineAddresses> DebugInfo::addressesOfLine(std::string_view file, std::uint32_t line) const {
    const CodeTables& code = m_tables->code();
    std::vector<bool> wanted;
    wanted.reserve(code.files.size());
    for (const std::string& path : code.files) wanted.push_back(namesFile(file, path));

    std::optional<SourceLocation> best;
    // By function and scope.
    std::map<std::pair<const ElfSymbol*, std::uint32_t>, std::set<std::uint64_t>> copies;
    const auto consider = [&](std::uint32_t inFile, std::uint32_t atLine, std::uint32_t scope,
                              std::uint64_t address) {
        if (inFile == kNone || !wanted[inFile] || atLine < line || (best && atLine > best->line)) return;
        if (!best || atLine < best->line) {
            best = SourceLocation{code.files[inFile], atLine};
            copies.clear();
        }
        copies[{functionAt(address), scope}].insert(address);
    };
    for (const LineRow& row : code.rows) {
        if (!row.isStatement || row.endsSequence || row.line == 0) continue;
        consider(row.file, row.line, m_tables->scopeAt(row.address), row.address);
    }
    // A line that is nothing but an inlined call has no row of its own.
    for (const Scope& scope : code.scopes)
        consider(scope.callFile, scope.callLine, scope.parent, scope.entry);
    if (!best) return std::nullopt;

    LineAddresses found{*best};
    for (const auto& [place, addresses] : copies) {
        auto& pieces = found.copies.emplace_back();
        for (const std::uint64_t address : addresses) pieces.push_back(skipPrologue(address));
    }
    return found;
}

std::vector<std::uint64_t> DebugInfo::addressesOfFunction(std::string_view name) const {
    std::set<std::uint64_t> addresses;
    for (const ElfSymbol& function : m_tables->functions()) {
        if (namesFunction(name, function.name)) addresses.insert(skipPrologue(function.address));
    }
    std::map<std::string_view, bool> matches;
    for (const Scope& scope : m_tables->code().scopes) {
        if (scope.parent == kNone) continue;
        const auto [match, isNew] = matches.try_emplace(scope.name);
        if (isNew) match->second = namesFunction(name, scope.name);
        if (match->second) addresses.insert(scope.entry);
    }
    return {addresses.begin(), addresses.end()};
}

const FrameVariables* DebugInfo::variablesAt(std::uint64_t address, std::size_t frame) const {
    return m_tables->variablesAt(address, frame);
}

std::optional<VariableInfo> DebugInfo::findGlobal(const std::string& name) const {
    return m_tables->ask([&](const DwarfReader& reader) { return reader.findGlobal(name); });
}

TypePtr DebugInfo::findType(const std::string& name) const {
    return m_tables->ask([&](const DwarfReader& reader) { return reader.findType(name); });
}

TypePtr DebugInfo::pointeeOf(const Type& pointer) const {
    if (pointer.targetEntry == 0) return pointer.element;
    return m_tables->ask([&](const DwarfReader& reader) { return reader.typeAt(pointer.targetEntry); });
}

std::map<std::string, TypePtr> DebugInfo::variableTypes() const {
    return m_tables->variableTypes();
}

std::optional<std::vector<Parameter>> DebugInfo::parameters(std::uint64_t address) const {
    const std::vector<Scope>& scopes = m_tables->code().scopes;
    std::uint32_t number = m_tables->scopeAt(address);
    if (number == kNone) return std::nullopt;
    while (scopes[number].parent != kNone) number = scopes[number].parent;
    return m_tables->parameters(scopes[number]);
}

}  // namespace lanescope
