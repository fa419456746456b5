#include "capture/hip/code_objects.h"

#include <algorithm>
#include <map>

#include "capture/guest/kernel_names.h"
#include "capture/guest/process.h"
#include "capture/hip/call.h"
#include "capture/hip/devices.h"
#include "capture/spool/blob_file.h"
#include "capture/spool/guest.h"
#include "core/codeobject/metadata.h"

namespace lanescope::hip {
namespace {

struct LoadedCode {
    std::shared_ptr<const CodeObject> code;
    /// Where the runtime had the file. It is only compared.
    Handle source = nullptr;
    /// The program's call that loaded it, and the device that it was loaded for as far as is known.
    Ticket call = 0;
    int device = 0;
    Handle module = nullptr;
};

struct Registry {
    /// By executable.
    std::map<std::uint64_t, LoadedCode> loaded;
    std::string lastProblem;
};

std::vector<spool::DumpedRegion> variablesOf(const ElfFile& elf, std::uint64_t loadAddress) {
    const auto isWritable = [&](std::uint64_t address) {
        return std::ranges::any_of(elf.segments(), [&](const ElfSegment& segment) {
            return segment.writable && address - segment.address < segment.memorySize;
        });
    };
    // A stripped file does not name its static variables, so its writable segments are taken whole.
    const bool stripped = std::ranges::none_of(
        elf.sections(), [](const ElfSection& section) { return section.name == ".symtab"; });
    std::vector<spool::DumpedRegion> variables;
    for (const ElfSegment& segment : elf.segments()) {
        if (!stripped || !segment.writable || segment.memorySize == 0) continue;
        variables.push_back(
            {loadAddress + segment.address, segment.memorySize, MemoryKind::Global, "data segment"});
    }
    std::uint64_t end = 0;
    for (const ElfSymbol& symbol : elf.symbols()) {
        if (symbol.kind != ElfSymbol::Kind::Variable || symbol.size == 0 || symbol.address < end) continue;
        // The host can set an exported constant. The compiler's mark of a translation unit holds nothing,
        // and nor do threadIdx and its like.
        if (isWritable(symbol.address) ? stripped : !symbol.exported) continue;
        if (symbol.name.starts_with("__hip_cuid_") || symbol.name.starts_with("_ZN17__HIP_Coordinates"))
            continue;
        variables.push_back(
            {loadAddress + symbol.address, symbol.size, MemoryKind::Global, std::string(symbol.name)});
        end = symbol.address + symbol.size;
    }
    return variables;
}

std::uint64_t findLoadAddress(const ElfFile& elf, const KernelMetadata& kernel,
                              const DescriptorLookup& lookup) {
    const std::optional<ElfSymbol> descriptor = elf.findSymbol(kernel.symbol);
    const std::uint64_t address = descriptor && lookup ? lookup(kernel.symbol) : 0;
    return address != 0 ? address - descriptor->address : 0;
}

}  // namespace

std::shared_ptr<const CodeObject> readCodeObject(ByteView image,
                                                 const DescriptorLookup& addressOfDescriptor) {
    const ElfFile elf(image);
    const CodeObjectMetadata metadata = readMetadata(elf);
    if (std::ranges::all_of(metadata.kernels, [](const KernelMetadata& kernel) {
            return kernel.name.starts_with("__amd_rocclr_");
        })) {
        return nullptr;
    }

    auto code = std::make_shared<CodeObject>();
    for (const KernelMetadata& kernel : metadata.kernels) {
        ArgumentLayout& layout = code->kernels[kernel.name];
        layout.size = kernel.explicitSize();
        for (const ArgumentSlot& slot : kernel.arguments) layout.slots.push_back({slot.offset, slot.size});
    }
    code->loadAddress = findLoadAddress(elf, metadata.kernels.front(), addressOfDescriptor);
    if (code->loadAddress != 0 && (spool::recording()->settings.dump || guest::hasSubstitutes())) {
        code->variables = variablesOf(elf, code->loadAddress);
    }
    code->blob = spool::storeBlob(spool::recording()->folder, image);
    return code;
}

void addLoadedCode(std::uint64_t executable, ByteView image,
                   const DescriptorLookup& addressOfDescriptor) noexcept {
    LoadedCode entry{.source = image.data(), .call = Call::outermostSerial(), .device = currentDevice()};
    std::string problem;
    try {
        entry.code = readCodeObject(image, addressOfDescriptor);
    } catch (const std::exception& error) {
        problem = error.what();
    }
    auto& registry = guest::immortal<Registry>();
    const std::lock_guard lock(guest::registryMutex());
    if (entry.code) registry.loaded[executable] = std::move(entry);
    if (!problem.empty()) registry.lastProblem = std::move(problem);
}

void removeLoadedCode(std::uint64_t executable) {
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().loaded.erase(executable);
}

void claimLoadedCode(Handle module) {
    const Ticket call = Call::outermostSerial();
    const std::lock_guard lock(guest::registryMutex());
    for (auto& [executable, entry] : guest::immortal<Registry>().loaded) {
        if (entry.call == call && !entry.module) entry.module = module;
    }
}

std::shared_ptr<const CodeObject> findLoadedCode(const std::string& kernel, Handle module, ByteView bundle,
                                                 int device) {
    const auto rank = [&](const LoadedCode& entry) {
        const bool inBundle = addressOf(entry.source) - addressOf(bundle.data()) < bundle.size();
        return std::tuple(inBundle, entry.module == module, entry.module == nullptr, entry.device == device);
    };
    const std::lock_guard lock(guest::registryMutex());
    const LoadedCode* best = nullptr;
    for (const auto& [executable, entry] : guest::immortal<Registry>().loaded) {
        if (entry.code->kernels.contains(kernel) && (!best || rank(entry) > rank(*best))) best = &entry;
    }
    return best ? best->code : nullptr;
}

std::string lastCodeObjectProblem() {
    const std::lock_guard lock(guest::registryMutex());
    return guest::immortal<Registry>().lastProblem;
}

}  // namespace lanescope::hip
