// Code object readers, executables and their symbols.

#include <utility>

#include "capture/emulator/api/support.h"
#include "core/base/error.h"
#include "core/codeobject/checked_bytes.h"
#include "core/interpreter/kernel_descriptor.h"

using namespace lanescope;
using namespace lanescope::emulator;

namespace {

constexpr std::size_t kKernargSizeOffset = 8;
constexpr std::uint32_t kKernargAlignment = 16;

hsa_status_t kernelInfo(const Symbol& symbol, hsa_executable_symbol_info_t attribute, void* value) {
    constexpr std::size_t kSize = interpreter::KernelDescriptor::kSize;
    const ByteView bytes =
        codeobject::slice(symbol.code->elf().contentsAt(symbol.elf.address), 0, kSize, "a kernel descriptor");
    const auto descriptor = [&] {
        return interpreter::KernelDescriptor::parse(
            bytes.first<kSize>(), isa::familyOf(symbol.code->gpu().model->processor).value());
    };
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
        return answer<std::uint64_t>(value, symbol.code->base() + symbol.elf.address);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
        return answer<std::uint32_t>(value,
                                     codeobject::readAt<std::uint32_t>(bytes, kKernargSizeOffset, "a size"));
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
        return answer<std::uint32_t>(value, kKernargAlignment);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
        return answer<std::uint32_t>(value, descriptor().ldsSize);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
        return answer<std::uint32_t>(value, descriptor().privateSize);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
        return answer<bool>(value, descriptor().dynamicStack);
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

bool isConstant(const Symbol& symbol) {
    for (const ElfSegment& segment : symbol.code->elf().segments()) {
        if (symbol.elf.address - segment.address < segment.memorySize) return !segment.writable;
    }
    return false;
}

hsa_status_t variableInfo(const Symbol& symbol, hsa_executable_symbol_info_t attribute, void* value) {
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
        return answer<std::uint64_t>(value, symbol.code->base() + symbol.elf.address);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE: return answer<std::uint32_t>(value, symbol.elf.size);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST: return answer<bool>(value, isConstant(symbol));
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_status_t symbolInfo(const Symbol& symbol, hsa_executable_symbol_info_t attribute, void* value) {
    const bool isKernel = symbol.elf.kind == ElfSymbol::Kind::KernelDescriptor;
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
        return answer<std::uint32_t>(value, isKernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH: return answer<std::uint32_t>(value, symbol.elf.name.size());
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME: return answerText(value, symbol.elf.name, symbol.elf.name.size());
    case HSA_EXECUTABLE_SYMBOL_INFO_AGENT:
        return answer<hsa_agent_t>(value, handleOf<hsa_agent_t>(&symbol.code->gpu()));
    case HSA_EXECUTABLE_SYMBOL_INFO_IS_DEFINITION: return answer<bool>(value, true);
    default: return isKernel ? kernelInfo(symbol, attribute, value) : variableInfo(symbol, attribute, value);
    }
}

}  // namespace

extern "C" {

// A reader is a view of the caller's bytes, which outlive it.
hsa_status_t hsa_code_object_reader_create_from_memory(const void* code_object, size_t size,
                                                       hsa_code_object_reader_t* code_object_reader) {
    return withRuntime([&](Runtime&) {
        if (!code_object || size == 0 || !code_object_reader) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        *code_object_reader = handleOf<hsa_code_object_reader_t>(
            new ByteView(static_cast<const std::byte*>(code_object), size));
        return HSA_STATUS_SUCCESS;
    });
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t code_object_reader) {
    if (code_object_reader.handle == 0) return HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER;
    delete reinterpret_cast<ByteView*>(code_object_reader.handle);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t, hsa_default_float_rounding_mode_t, const char*,
                                       hsa_executable_t* executable) {
    return withRuntime([&](Runtime& runtime) {
        if (!executable) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        *executable = handleOf<hsa_executable_t>(&runtime.loader().createExecutable());
        return HSA_STATUS_SUCCESS;
    });
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
    return withRuntime([&](Runtime& runtime) {
        return runtime.loader().destroyExecutable(executable.handle) ? HSA_STATUS_SUCCESS
                                                                     : HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    });
}

hsa_status_t hsa_executable_agent_global_variable_define(hsa_executable_t executable, hsa_agent_t,
                                                         const char* variable_name, void* address) {
    return withExecutable(executable, [&](Runtime&, Executable& found) {
        if (!variable_name) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        if (found.frozen) return HSA_STATUS_ERROR_FROZEN_EXECUTABLE;
        const bool added = found.definitions.emplace(variable_name, addressOf(address)).second;
        return added ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED;
    });
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t code_object_reader, const char*,
                                                   hsa_loaded_code_object_t* loaded_code_object) {
    return withExecutable(executable, [&](Runtime& runtime, Executable& found) {
        const Agent* gpu = runtime.findAgent(agent);
        const auto* file = reinterpret_cast<const ByteView*>(code_object_reader.handle);
        if (!gpu || !gpu->isGpu()) return HSA_STATUS_ERROR_INVALID_AGENT;
        if (!file) return HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER;
        if (found.frozen) return HSA_STATUS_ERROR_FROZEN_EXECUTABLE;
        try {
            const LoadedCode& code = runtime.loader().load(found, *gpu, *file);
            if (loaded_code_object) *loaded_code_object = handleOf<hsa_loaded_code_object_t>(&code);
            return HSA_STATUS_SUCCESS;
        } catch (const Error& error) {
            say(error.what());
            return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
        }
    });
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char*) {
    return withExecutable(executable, [](Runtime&, Executable& found) {
        return std::exchange(found.frozen, true) ? HSA_STATUS_ERROR_FROZEN_EXECUTABLE : HSA_STATUS_SUCCESS;
    });
}

hsa_status_t hsa_executable_get_info(hsa_executable_t executable, hsa_executable_info_t attribute,
                                     void* value) {
    return withExecutable(executable, [&](Runtime&, const Executable& found) {
        if (attribute != HSA_EXECUTABLE_INFO_STATE) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        return answer<std::uint32_t>(
            value, found.frozen ? HSA_EXECUTABLE_STATE_FROZEN : HSA_EXECUTABLE_STATE_UNFROZEN);
    });
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char* symbol_name,
                                               const hsa_agent_t*, hsa_executable_symbol_t* symbol) {
    return withExecutable(executable, [&](Runtime&, const Executable& found) {
        if (!symbol_name) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        const Symbol* named = found.findSymbol(symbol_name);
        if (!named) return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
        return answer<hsa_executable_symbol_t>(symbol, handleOf<hsa_executable_symbol_t>(named));
    });
}

hsa_status_t hsa_executable_iterate_symbols(
    hsa_executable_t executable,
    hsa_status_t (*callback)(hsa_executable_t exec, hsa_executable_symbol_t symbol, void* data), void* data) {
    return withExecutable(executable, [&](Runtime&, const Executable& found) {
        return visitEach(found.code, [&](const auto& code) {
            return visitEach(code->symbols(), [&](const auto& named) {
                return callback(executable, handleOf<hsa_executable_symbol_t>(&named.second), data);
            });
        });
    });
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t executable_symbol,
                                            hsa_executable_symbol_info_t attribute, void* value) {
    return withRuntime([&](Runtime&) {
        const auto* symbol = reinterpret_cast<const Symbol*>(executable_symbol.handle);
        return symbol ? symbolInfo(*symbol, attribute, value) : HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL;
    });
}

}  // extern "C"
