#include "capture/emulator/loader.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace lanescope::emulator {
namespace {

ElfFile readFor(const Agent& gpu, ByteView file) {
    ElfFile elf(file);
    if (!elf.target().runsOn(TargetId::parse(gpu.targetId()))) {
        throw Error(
            fmt::format("This code object is for {}; compile it with --offload-arch={} to run it on the "
                        "emulated GPU.",
                        printable(elf.target().toString()), gpu.model->processor));
    }
    return elf;
}

}  // namespace

LoadedCode::LoadedCode(Memory& memory, const Executable& executable, const Agent& gpu, ByteView file,
                       const SymbolResolver& resolve)
    : m_executable(executable),
      m_gpu(gpu),
      m_file(file.begin(), file.end()),
      m_elf(readFor(gpu, m_file)),
      m_size(imageSize(m_elf)),
      m_image(memory.makeImage(gpu.mainPool(), m_size)),
      m_mappings{memory} {
    std::byte* host = m_image->storage.data();
    loadImage(m_elf, base(), {host, m_size}, resolve);
    for (const ElfSegment& segment : m_elf.segments()) {
        // Constants stay writable, as on a card, because hipMemcpyToSymbol may write them with a kernel.
        memory.map(
            {.address = base() + segment.address,
             .size = wholeWords(segment.memorySize),
             .host = host + segment.address,
             .writable = !segment.executable,
             .executable = segment.executable,
             .label = segment.executable ? "a code object's instructions" : "a code object's variables",
             .owner = m_image});
        m_mappings.addresses.push_back(base() + segment.address);
    }
    for (const ElfSymbol& symbol : m_elf.symbols()) {
        const bool offered =
            symbol.kind == ElfSymbol::Kind::KernelDescriptor || symbol.kind == ElfSymbol::Kind::Variable;
        if (offered && symbol.exported) m_symbols.emplace(symbol.name, Symbol{this, symbol});
    }
}

LoadedCode::Mappings::~Mappings() {
    for (const std::uint64_t address : addresses) memory.unmap(address);
}

const Symbol* Executable::findSymbol(std::string_view name) const {
    for (const auto& loaded : code) {
        const auto found = loaded->symbols().find(name);
        if (found != loaded->symbols().end()) return &found->second;
    }
    return nullptr;
}

Executable& Loader::createExecutable() {
    auto executable = std::make_unique<Executable>();
    const std::uint64_t handle = handleOf<hsa_executable_t>(executable.get()).handle;
    const std::scoped_lock lock(m_mutex);
    return *(m_executables[handle] = std::move(executable));
}

bool Loader::destroyExecutable(std::uint64_t handle) {
    const std::scoped_lock lock(m_mutex);
    const auto removed = m_executables.extract(handle);
    if (removed.empty()) return false;
    for (const auto& code : removed.mapped()->code) m_codeByBase.erase(code->base());
    return true;
}

Executable* Loader::findExecutable(std::uint64_t handle) const {
    const std::scoped_lock lock(m_mutex);
    const auto found = m_executables.find(handle);
    return found == m_executables.end() ? nullptr : found->second.get();
}

std::vector<const Executable*> Loader::executables() const {
    const std::scoped_lock lock(m_mutex);
    std::vector<const Executable*> all;
    all.reserve(m_executables.size());
    for (const auto& [handle, executable] : m_executables) all.push_back(executable.get());
    return all;
}

const LoadedCode& Loader::load(Executable& executable, const Agent& gpu, ByteView file) {
    const auto resolve = [&executable](std::string_view name) -> std::optional<std::uint64_t> {
        const auto defined = executable.definitions.find(name);
        if (defined != executable.definitions.end()) return defined->second;
        const Symbol* symbol = executable.findSymbol(name);
        if (!symbol) return std::nullopt;
        return symbol->code->base() + symbol->elf.address;
    };
    const auto code = std::make_shared<const LoadedCode>(m_memory, executable, gpu, file, resolve);
    const std::scoped_lock lock(m_mutex);
    executable.code.push_back(code);
    m_codeByBase.emplace(code->base(), code);
    return *code;
}

std::shared_ptr<const LoadedCode> Loader::codeAt(std::uint64_t address) const {
    const std::scoped_lock lock(m_mutex);
    const auto above = m_codeByBase.upper_bound(address);
    if (above == m_codeByBase.begin()) return nullptr;
    const auto& code = std::prev(above)->second;
    return address - code->base() < code->size() ? code : nullptr;
}

}  // namespace lanescope::emulator
