// What HIP runtimes import and the emulated GPU does not do. Each function fails without reading its
// arguments, so this file needs none of their declarations, which differ between releases.

#include <atomic>
#include <string>

#include "capture/emulator/host_process.h"

namespace {

constexpr int kHsaStatusError = 0x1000;

/// A feature that a program asked for, and so is told about once. HIP gives it only an error code.
class Feature {
public:
    explicit constexpr Feature(const char* name) : m_name(name) {}

    int refuse() {
        if (m_name && !m_said.test_and_set()) {
            lanescope::emulator::say(std::string("The emulated GPU does not support ") + m_name +
                                     "; this part of the program needs a real GPU.");
        }
        return kHsaStatusError;
    }

private:
    const char* m_name;
    std::atomic_flag m_said;
};

constinit Feature images("textures and surfaces");
constinit Feature interop("memory shared with graphics APIs or other devices");
constinit Feature ipc("memory shared between processes");
/// The runtime tries these on its own account, and does without them.
constinit Feature optional(nullptr);

}  // namespace

#define REFUSE(feature, function)                                      \
    extern "C" __attribute__((visibility("default"))) int function() { \
        return (feature).refuse();                                     \
    }

// clang-format off
REFUSE(images, hsa_amd_image_create)
REFUSE(images, hsa_amd_image_create_v2)
REFUSE(images, hsa_ext_image_create)
REFUSE(images, hsa_ext_image_create_v2)
REFUSE(images, hsa_ext_image_create_with_layout)
REFUSE(images, hsa_ext_image_data_get_info)
REFUSE(images, hsa_ext_image_data_get_info_v2)
REFUSE(images, hsa_ext_image_destroy)
REFUSE(images, hsa_ext_image_destroy_v2)
REFUSE(images, hsa_ext_image_export)
REFUSE(images, hsa_ext_image_import)
REFUSE(images, hsa_ext_image_mipmap_array_get_level)
REFUSE(images, hsa_ext_sampler_create)
REFUSE(images, hsa_ext_sampler_create_v2)
REFUSE(images, hsa_ext_sampler_destroy)

REFUSE(interop, hsa_amd_ais_file_read)
REFUSE(interop, hsa_amd_ais_file_write)
REFUSE(interop, hsa_amd_interop_map_buffer)
REFUSE(interop, hsa_amd_interop_map_buffer_with_size)
REFUSE(interop, hsa_amd_interop_unmap_buffer)
REFUSE(interop, hsa_amd_portable_close_dmabuf)
REFUSE(interop, hsa_amd_portable_export_dmabuf)
REFUSE(interop, hsa_amd_portable_export_dmabuf_v2)

REFUSE(ipc, hsa_amd_ipc_memory_attach)
REFUSE(ipc, hsa_amd_ipc_memory_create)
REFUSE(ipc, hsa_amd_ipc_memory_detach)
REFUSE(ipc, hsa_amd_ipc_signal_attach)
REFUSE(ipc, hsa_amd_ipc_signal_create)
REFUSE(ipc, hsa_amd_vmem_export_fabric_handle)
REFUSE(ipc, hsa_amd_vmem_export_shareable_handle)
REFUSE(ipc, hsa_amd_vmem_import_fabric_handle)
REFUSE(ipc, hsa_amd_vmem_import_shareable_handle)

REFUSE(optional, hsa_amd_agent_set_async_scratch_limit)
REFUSE(optional, hsa_amd_enable_logging)
REFUSE(optional, hsa_amd_memory_async_batch_copy)
REFUSE(optional, hsa_amd_queue_create)
REFUSE(optional, hsa_amd_queue_get_info)
REFUSE(optional, hsa_amd_svm_discard_batch_async)
REFUSE(optional, hsa_amd_vmem_get_vmem_info)
REFUSE(optional, hsa_amd_vmem_retain_alloc_handle)
// clang-format on
