#include "capture/emulator/foreign_code.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <string>
#include <vector>

#include "capture/emulator/host_process.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/base/unique_fd.h"
#include "core/codeobject/bundle.h"
#include "core/codeobject/elf_file.h"
#include "core/codeobject/unpack.h"

namespace lanescope::emulator {
namespace {

struct LoadedObject {
    std::string file;
    std::string name;
    std::uintptr_t base = 0;
    std::vector<Elf64_Phdr> segments;
};

std::vector<LoadedObject> loadedObjects() {
    std::vector<LoadedObject> objects;
    const auto collect = [](dl_phdr_info* info, std::size_t, void* list) {
        const bool isProgram = info->dlpi_name[0] == '\0';
        static_cast<std::vector<LoadedObject>*>(list)->push_back(
            {isProgram ? "/proc/self/exe" : info->dlpi_name,
             isProgram ? program_invocation_name : info->dlpi_name,
             info->dlpi_addr,
             {info->dlpi_phdr, info->dlpi_phdr + info->dlpi_phnum}});
        return 0;
    };
    dl_iterate_phdr(collect, &objects);
    return objects;
}

template <class T>
bool readAt(const UniqueFd& file, std::uint64_t offset, T& value) {
    return pread(file.get(), &value, sizeof value, static_cast<off_t>(offset)) == sizeof value;
}

/// Empty unless it is all in memory: the file may have been replaced since it was loaded.
ByteView inMemory(const LoadedObject& object, const Elf64_Shdr& section) {
    const bool loaded = std::ranges::any_of(object.segments, [&section](const Elf64_Phdr& segment) {
        const std::uint64_t offset = section.sh_addr - segment.p_vaddr;
        return segment.p_type == PT_LOAD && offset < segment.p_filesz &&
               section.sh_size <= segment.p_filesz - offset;
    });
    if (!loaded) return {};
    return {reinterpret_cast<const std::byte*>(object.base + section.sh_addr), section.sh_size};
}

/// Section headers are not loaded, so they are read from the file.
ByteView findBundles(const LoadedObject& object) {
    constexpr auto kSectionName = std::to_array(".hip_fatbin");
    const UniqueFd file(open(object.file.c_str(), O_RDONLY | O_CLOEXEC));
    Elf64_Ehdr header{};
    const auto readSection = [&](std::size_t index, Elf64_Shdr& section) {
        return readAt(file, header.e_shoff + index * sizeof section, section);
    };
    Elf64_Shdr names{};
    if (!file || !readAt(file, 0, header) || !readSection(header.e_shstrndx, names)) return {};

    Elf64_Shdr section{};
    for (std::size_t i = 0; i < header.e_shnum && readSection(i, section); ++i) {
        std::array<char, kSectionName.size()> name{};
        if (section.sh_type != SHT_PROGBITS || (section.sh_flags & SHF_ALLOC) == 0) continue;
        if (readAt(file, names.sh_offset + section.sh_name, name) && name == kSectionName) {
            return inMemory(object, section);
        }
    }
    return {};
}

/// HIP 5.2 reads code objects up to version 4.
bool isHip52(const LoadedObject& object) {
    std::error_code ignored;
    return std::filesystem::canonical(object.file, ignored)
        .filename()
        .native()
        .starts_with("libamdhip64.so.5.2.");
}

/// What is wrong with the first bundle, to follow the file's name. Empty if `device` can run it.
std::string problemWith(ByteView bundle, const TargetId& device, bool hip52) {
    Bytes unpacked;
    if (identifyContainer(bundle) == CodeContainer::CompressedBundle) {
        bundle = unpacked = decompressBundle(bundle);
    }
    const std::vector<BundleEntry> entries = readBundle(bundle);
    if (const BundleEntry* entry = selectEntry(entries, device)) {
        const int version = hip52 ? ElfFile(entry->contents).version() : 0;
        if (version <= 4) return {};
        return fmt::format(
            "has GPU code of version {}, which HIP 5.2 cannot load; compile it with "
            "-mcode-object-version=4, or use a newer HIP runtime.",
            version);
    }
    std::string targets;
    for (const BundleEntry& entry : entries) {
        // The runtime compiles SPIR-V for whichever GPU it has.
        if (entry.id.find("spirv") != std::string_view::npos) return {};
        if (entry.target.processor.empty()) continue;
        targets += (targets.empty() ? "" : ", ") + entry.target.toString();
    }
    if (targets.empty()) return {};
    return fmt::format(
        "has GPU code only for {}; compile it with --offload-arch={} to run it on the emulated GPU.",
        printable(targets), device.processor);
}

}  // namespace

void reportOldRuntime(const TargetId& device) {
    if (isOneOf(device.processor, {"gfx942", "gfx1100"}) && std::ranges::any_of(loadedObjects(), isHip52))
        say(
            fmt::format("HIP 5.2 does not know the {}, and will find no GPU or crash. Link the program to "
                        "HIP 6 or later.",
                        device.processor));
}

void reportForeignCode(const TargetId& device) {
    const std::vector<LoadedObject> objects = loadedObjects();
    const bool hip52 = std::ranges::any_of(objects, isHip52);
    for (const LoadedObject& object : objects) {
        const ByteView bundles = findBundles(object);
        if (bundles.empty()) continue;
        try {
            const std::string problem = problemWith(bundles, device, hip52);
            if (!problem.empty()) say(printable(object.name) + ' ' + problem);
        } catch (const Error&) {
            continue;  // A bundle that we cannot read may still suit the runtime.
        }
    }
}

}  // namespace lanescope::emulator
