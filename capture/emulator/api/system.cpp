// Start-up, the system and its agents.

#include <fmt/core.h>

#include <array>
#include <limits>
#include <thread>

#include "capture/emulator/api/loader_extension.h"
#include "capture/emulator/api/support.h"
#include "capture/emulator/api/unmapping.h"
#include "capture/emulator/visible_gpus.h"

using namespace lanescope::emulator;

namespace {

constexpr std::size_t kNameSize = 64;
constexpr std::size_t kUuidSize = 21;
constexpr std::uint32_t kClockMegahertz = 1000;

/// Images are claimed, as a gfx90a claims them, because HIP 5 has no hipMallocPitch or hipMalloc3D without
/// them. Making an image fails, with a message.
bool isSupported(std::uint16_t extension) {
    return extension == HSA_EXTENSION_IMAGES || extension == HSA_EXTENSION_AMD_LOADER;
}

hsa_status_t answerExtensions(void* value) {
    return answer<std::array<std::uint8_t, 128>>(value, {1U << HSA_EXTENSION_IMAGES});
}

std::string isaName(const Agent& gpu) {
    return "amdgcn-amd-amdhsa--" + gpu.targetId();
}

hsa_status_t imageInfo(std::uint32_t attribute, void* value) {
    constexpr std::uint32_t kMost = 16384;
    switch (attribute) {
    case HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_1DA_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS:
    case HSA_EXT_AGENT_INFO_MAX_IMAGE_RD_HANDLES:
    case HSA_EXT_AGENT_INFO_MAX_IMAGE_RORW_HANDLES:
    case HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS: return answer<std::uint32_t>(value, kMost);
    case HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_2DA_MAX_ELEMENTS:
        return answer<std::array<std::uint32_t, 2>>(value, {kMost, kMost});
    case HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS:
        return answer<std::array<std::uint32_t, 3>>(value, {kMost, kMost, kMost});
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_status_t gpuInfo(Agent& gpu, std::uint32_t attribute, void* value) {
    constexpr std::uint32_t kUnlimited = std::numeric_limits<std::uint32_t>::max();
    const GpuModel& model = *gpu.model;
    const auto number = [value](std::uint32_t result) { return answer<std::uint32_t>(value, result); };
    switch (attribute) {
    case HSA_AGENT_INFO_NAME: return answerText(value, model.processor, kNameSize);
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
        return answerText(value, fmt::format("Lanescope emulated {}", model.processor), kNameSize);
    case HSA_AMD_AGENT_INFO_UUID: return answerText(value, gpuUuid(gpu.gpuIndex()), kUuidSize);
    case HSA_AGENT_INFO_DEVICE: return number(HSA_DEVICE_TYPE_GPU);
    case HSA_AGENT_INFO_FEATURE: return number(HSA_AGENT_FEATURE_KERNEL_DISPATCH);
    case HSA_AGENT_INFO_PROFILE: return number(HSA_PROFILE_BASE);
    case HSA_AGENT_INFO_ISA: return answer<hsa_isa_t>(value, handleOf<hsa_isa_t>(&gpu));
    case HSA_AMD_AGENT_INFO_CHIP_ID: return number(model.chipId);
    case HSA_AMD_AGENT_INFO_BDFID: return number(gpu.node << 8);

    case HSA_AGENT_INFO_WAVEFRONT_SIZE: return number(model.waveSize);
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: return number(kMaxWorkGroupSize);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
        return answer<std::array<std::uint16_t, 3>>(
            value, {kMaxWorkGroupSize, kMaxWorkGroupSize, kMaxWorkGroupSize});
    case HSA_AGENT_INFO_GRID_MAX_SIZE: return number(kUnlimited);
    case HSA_AGENT_INFO_GRID_MAX_DIM: return answer<hsa_dim3_t>(value, {kUnlimited, kUnlimited, kUnlimited});
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT: return number(kComputeUnits);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU: return number(model.simdsPerComputeUnit);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: return number(model.wavesPerComputeUnit);
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES:
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE:
    case kAgentDies:
    case kAgentCopyEngines: return number(1);
    case kAgentXgmiCopyEngines: return number(0);
    case kAgentDriverUid: return number(gpu.node);

    case HSA_AGENT_INFO_QUEUES_MAX: return number(128);
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE: return number(kMinQueueSize);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return number(kMaxQueueSize);
    case HSA_AGENT_INFO_QUEUE_TYPE: return number(HSA_QUEUE_TYPE_MULTI);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES: return answer<bool>(value, true);

    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH: return number(64);
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS: return answer<bool>(value, false);
    case HSA_AMD_AGENT_INFO_HDP_FLUSH:
        return answer<hsa_amd_hdp_flush_t>(value, {&gpu.flushRegisters[0], &gpu.flushRegisters[1]});
    case kAgentScratchLimitMax:
    case kAgentScratchLimitCurrent: return answer<std::uint64_t>(value, gpu.mainPool().size);
    default: return imageInfo(attribute, value);
    }
}

hsa_status_t cpuInfo(std::uint32_t attribute, void* value) {
    switch (attribute) {
    case HSA_AGENT_INFO_NAME:
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME: return answerText(value, "Host CPU", kNameSize);
    case HSA_AMD_AGENT_INFO_UUID: return answerText(value, "CPU-XX", kUuidSize);
    case HSA_AGENT_INFO_DEVICE: return answer<std::uint32_t>(value, HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_FEATURE: return answer<std::uint32_t>(value, 0);
    case HSA_AGENT_INFO_PROFILE: return answer<std::uint32_t>(value, HSA_PROFILE_FULL);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
        return answer<std::uint32_t>(value, std::thread::hardware_concurrency());
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_status_t agentInfo(Runtime& runtime, Agent& agent, std::uint32_t attribute, void* value) {
    switch (attribute) {
    case HSA_AGENT_INFO_VENDOR_NAME: return answerText(value, agent.isGpu() ? "AMD" : "CPU", kNameSize);
    case HSA_AGENT_INFO_MACHINE_MODEL: return answer<std::uint32_t>(value, HSA_MACHINE_MODEL_LARGE);
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR: return answer<std::uint16_t>(value, 1);
    case HSA_AGENT_INFO_EXTENSIONS: return answerExtensions(value);
    case HSA_AGENT_INFO_NODE:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID: return answer<std::uint32_t>(value, agent.node);
    case HSA_AGENT_INFO_CACHE_SIZE: return answer<std::array<std::uint32_t, 4>>(value, {16 << 10, 8 << 20});
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE: return answer<std::uint32_t>(value, 64);
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY: return answer<std::uint32_t>(value, kClockMegahertz);
    case HSA_AMD_AGENT_INFO_DOMAIN:
    case HSA_AMD_AGENT_INFO_ASIC_REVISION: return answer<std::uint32_t>(value, 0);
    case kAgentTimestampFrequency: return answer<std::uint64_t>(value, kTimestampFrequency);
    case kAgentMemoryAvailable:
        return answer<std::uint64_t>(value, runtime.memory().available(agent.mainPool()));
    case kAgentNearestCpu: return answer<hsa_agent_t>(value, handleOf<hsa_agent_t>(&runtime.cpu()));
    case kAgentMemoryProperties:
    case kAgentAqlExtensions: return answer<std::uint64_t>(value, 0);
    default: return agent.isGpu() ? gpuInfo(agent, attribute, value) : cpuInfo(attribute, value);
    }
}

const char* describe(hsa_status_t status) {
    switch (status) {
    case HSA_STATUS_SUCCESS: return "The function succeeded.";
    case HSA_STATUS_INFO_BREAK: return "The traversal was ended early.";
    case HSA_STATUS_ERROR_NOT_INITIALIZED: return "The emulated GPU has not been started in this process.";
    case HSA_STATUS_ERROR_OUT_OF_RESOURCES: return "The emulated GPU is out of memory.";
    case HSA_STATUS_ERROR_INVALID_ARGUMENT: return "An argument is invalid.";
    case HSA_STATUS_ERROR_INVALID_AGENT: return "The agent is invalid.";
    case HSA_STATUS_ERROR_INVALID_CODE_OBJECT: return "The code object is invalid.";
    case HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS: return "The code object is for another GPU.";
    case HSA_STATUS_ERROR_INVALID_SYMBOL_NAME: return "No symbol has that name.";
    default: return "The emulated GPU could not do this.";
    }
}

}  // namespace

extern "C" {

hsa_status_t hsa_init() {
    try {
        Runtime::start();
    } catch (const std::exception& error) {
        say(error.what());
        return HSA_STATUS_ERROR;
    }
    return Runtime::current() ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
}

hsa_status_t hsa_shut_down() {
    return withRuntime([](Runtime&) { return HSA_STATUS_SUCCESS; });
}

hsa_status_t hsa_status_string(hsa_status_t status, const char** status_string) {
    return answer<const char*>(status_string, describe(status));
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* value) {
    return withRuntime([&](Runtime&) {
        switch (static_cast<std::uint32_t>(attribute)) {
        case HSA_SYSTEM_INFO_VERSION_MAJOR:
        case HSA_SYSTEM_INFO_VERSION_MINOR: return answer<std::uint16_t>(value, 1);
        case HSA_SYSTEM_INFO_TIMESTAMP: return answer<std::uint64_t>(value, timestampNow());
        case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY: return answer<std::uint64_t>(value, kTimestampFrequency);
        case HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT: return answer<std::uint64_t>(value, UINT64_MAX);
        case HSA_SYSTEM_INFO_ENDIANNESS: return answer<std::uint32_t>(value, HSA_ENDIANNESS_LITTLE);
        case HSA_SYSTEM_INFO_MACHINE_MODEL: return answer<std::uint32_t>(value, HSA_MACHINE_MODEL_LARGE);
        case HSA_SYSTEM_INFO_EXTENSIONS: return answerExtensions(value);
        // Without this, HIP makes managed memory of pinned host memory.
        case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED: return answer<bool>(value, seesUnmapping());
        case kSystemVirtualMemorySupported: return answer<bool>(value, true);
        case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
        case kSystemDmabufSupported:
        case kSystemXnackEnabled: return answer<bool>(value, false);
        default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        }
    });
}

hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t version_major, uint16_t,
                                            bool* result) {
    return answer<bool>(result, isSupported(extension) && version_major == 1);
}

hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t, uint16_t version_major,
                                           uint16_t version_minor, bool* result) {
    return hsa_system_extension_supported(extension, version_major, version_minor, result);
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t version_major,
                                                  size_t table_length, void* table) {
    if (!table) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (extension != HSA_EXTENSION_AMD_LOADER || version_major != 1) return HSA_STATUS_ERROR;
    const hsa_ven_amd_loader_1_03_pfn_t functions = loaderExtensionTable();
    std::memcpy(table, &functions, std::min(table_length, sizeof functions));
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t agent, void* data), void* data) {
    return withRuntime([&](Runtime& runtime) {
        return visitEach(runtime.agents(),
                         [&](const Agent& agent) { return callback(handleOf<hsa_agent_t>(&agent), data); });
    });
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void* value) {
    return withAgent(
        agent, [&](Runtime& runtime, Agent& found) { return agentInfo(runtime, found, attribute, value); });
}

// An ISA's handle is its agent's.
hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t isa, void* data),
                                    void* data) {
    return withAgent(agent, [&](Runtime&, const Agent& found) {
        return found.isGpu() ? callback(handleOf<hsa_isa_t>(&found), data) : HSA_STATUS_SUCCESS;
    });
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void* value) {
    return withAgent({isa.handle}, [&](Runtime&, const Agent& gpu) {
        if (!gpu.isGpu()) return HSA_STATUS_ERROR_INVALID_ISA;
        const std::string name = isaName(gpu);
        switch (attribute) {
        case HSA_ISA_INFO_NAME_LENGTH: return answer<std::uint32_t>(value, name.size() + 1);
        case HSA_ISA_INFO_NAME: return answerText(value, name, name.size() + 1);
        default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        }
    });
}

hsa_status_t hsa_amd_coherency_set_type(hsa_agent_t agent, hsa_amd_coherency_type_t) {
    // With no caches, memory is as coherent as either type asks.
    return withAgent(agent, [](Runtime&, Agent&) { return HSA_STATUS_SUCCESS; });
}

}  // extern "C"
