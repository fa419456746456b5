#include "capture/emulator/api/loader_extension.h"

#include <fmt/core.h>
#include <unistd.h>

#include "capture/emulator/api/support.h"

namespace lanescope::emulator {
namespace {

template <class Body>
hsa_status_t withCodeAt(const void* address, Body body) noexcept {
    return withRuntime([&](Runtime& runtime) {
        const auto code = runtime.loader().codeAt(addressOf(address));
        return code ? body(*code) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    });
}

/// As on a card, this leads to the host's copy, which does not follow what kernels write.
hsa_status_t queryHostAddress(const void* address, const void** host) {
    return withCodeAt(address, [&](const LoadedCode& code) {
        const ByteView contents = code.elf().contentsAt(addressOf(address) - code.base());
        return contents.empty() ? HSA_STATUS_ERROR_INVALID_ARGUMENT
                                : answer<const void*>(host, contents.data());
    });
}

hsa_status_t queryExecutable(const void* address, hsa_executable_t* executable) {
    return withCodeAt(address, [&](const LoadedCode& code) {
        return answer<hsa_executable_t>(executable, handleOf<hsa_executable_t>(&code.executable()));
    });
}

hsa_status_t iterateExecutables(hsa_status_t (*callback)(hsa_executable_t, void*), void* data) {
    return withRuntime([&](Runtime& runtime) {
        return visitEach(runtime.loader().executables(), [&](const Executable* executable) {
            return callback(handleOf<hsa_executable_t>(executable), data);
        });
    });
}

hsa_status_t iterateLoadedCode(hsa_executable_t executable,
                               hsa_status_t (*callback)(hsa_executable_t, hsa_loaded_code_object_t, void*),
                               void* data) {
    return withExecutable(executable, [&](Runtime&, const Executable& found) {
        return visitEach(found.code, [&](const auto& code) {
            return callback(executable, handleOf<hsa_loaded_code_object_t>(code.get()), data);
        });
    });
}

hsa_status_t loadedCodeInfo(hsa_loaded_code_object_t handle,
                            hsa_ven_amd_loader_loaded_code_object_info_t attribute, void* value) {
    return withRuntime([&](Runtime&) {
        if (handle.handle == 0) return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
        const LoadedCode& code = *reinterpret_cast<const LoadedCode*>(handle.handle);
        const ByteView file = code.elf().bytes();
        const std::string uri =
            fmt::format("memory://{}#offset={:#x}&size={}", getpid(), addressOf(file.data()), file.size());
        switch (attribute) {
        case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_EXECUTABLE:
            return answer<hsa_executable_t>(value, handleOf<hsa_executable_t>(&code.executable()));
        case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_KIND:
            return answer<std::uint32_t>(value, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_AGENT);
        case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_AGENT:
            return answer<hsa_agent_t>(value, handleOf<hsa_agent_t>(&code.gpu()));
        case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_TYPE:
            return answer<std::uint32_t>(value, HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY);
        case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE:
            return answer<std::uint64_t>(value, addressOf(file.data()));
        case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE:
            return answer<std::uint64_t>(value, file.size());
        case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA:
        case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE:
            return answer<std::uint64_t>(value, code.base());
        case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE:
            return answer<std::uint64_t>(value, code.size());
        case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI_LENGTH:
            return answer<std::uint32_t>(value, uri.size());
        case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI: return answerText(value, uri, uri.size());
        default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        }
    });
}

}  // namespace

hsa_ven_amd_loader_1_03_pfn_t loaderExtensionTable() {
    const auto unsupported = [](auto...) { return HSA_STATUS_ERROR; };
    return {.hsa_ven_amd_loader_query_host_address = queryHostAddress,
            .hsa_ven_amd_loader_query_segment_descriptors = unsupported,
            .hsa_ven_amd_loader_query_executable = queryExecutable,
            .hsa_ven_amd_loader_executable_iterate_loaded_code_objects = iterateLoadedCode,
            .hsa_ven_amd_loader_loaded_code_object_get_info = loadedCodeInfo,
            .hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size = unsupported,
            .hsa_ven_amd_loader_iterate_executables = iterateExecutables};
}

}  // namespace lanescope::emulator
