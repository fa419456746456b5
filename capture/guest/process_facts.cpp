#include "capture/guest/process_facts.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <tuple>

#include "capture/guest/loaded_modules.h"
#include "capture/guest/process.h"
#include "capture/spool/guest.h"
#include "core/base/launcher_variables.h"
#include "core/trace/job_properties.h"

namespace lanescope::guest {
namespace {

using Fact = spool::PropertyRecord;

/// Whole names and no patterns, since captures get shared: none of these holds a secret, a path or an
/// address. The lists are single strings because an array of pointers costs every process a relocation for
/// each.
constexpr std::string_view kTuningVariables =
    // Which devices a program sees, and its place in a job
    "CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL "
    "RANK LOCAL_RANK WORLD_SIZE OMP_NUM_THREADS "
    // ROCm
    "AMD_DIRECT_DISPATCH AMD_LOG_LEVEL AMD_SERIALIZE_COPY AMD_SERIALIZE_KERNEL GPU_MAX_HW_QUEUES "
    "HIP_ENABLE_DEFERRED_LOADING HIP_FORCE_DEV_KERNARG HIP_HOST_COHERENT HIP_LAUNCH_BLOCKING HSA_CU_MASK "
    "HSA_ENABLE_INTERRUPT HSA_ENABLE_SDMA HSA_FORCE_FINE_GRAIN_PCIE HSA_NO_SCRATCH_RECLAIM "
    "HSA_OVERRIDE_GFX_VERSION HSA_XNACK MIOPEN_FIND_MODE ROC_GLOBAL_CU_MASK "
    // CUDA
    "CUBLAS_WORKSPACE_CONFIG CUDA_AUTO_BOOST CUDA_CACHE_DISABLE CUDA_DEVICE_MAX_CONNECTIONS "
    "CUDA_FORCE_PTX_JIT "
    "CUDA_LAUNCH_BLOCKING CUDA_MANAGED_FORCE_DEVICE_ALLOC CUDA_MODULE_LOADING "
    "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE NVIDIA_TF32_OVERRIDE "
    // OpenCL
    "POCL_CPU_MAX_CU_COUNT POCL_DEVICES POCL_KERNEL_CACHE POCL_MAX_PTHREAD_COUNT POCL_WORK_GROUP_METHOD "
    "RUSTICL_ENABLE "
    // Collectives
    "NCCL_ALGO NCCL_BUFFSIZE NCCL_IB_DISABLE NCCL_MAX_NCHANNELS NCCL_MIN_NCHANNELS NCCL_NET_GDR_LEVEL "
    "NCCL_P2P_DISABLE NCCL_P2P_LEVEL NCCL_PROTO NCCL_SHM_DISABLE "
    // PyTorch
    "PYTORCH_ALLOC_CONF PYTORCH_CUDA_ALLOC_CONF PYTORCH_HIP_ALLOC_CONF PYTORCH_NO_CUDA_MEMORY_CACHING "
    "PYTORCH_TUNABLEOP_ENABLED TORCH_ALLOW_TF32_CUBLAS_OVERRIDE TORCH_BLAS_PREFER_HIPBLASLT ";

constexpr std::string_view kGpuLibraries =
    " libamdhip64 libhsa-runtime64 libamd_comgr libamdocl64 libhiprtc libhipblas libhipblaslt libhipfft "
    "libhipsparse libMIOpen librccl librocblas librocfft librocrand librocsolver librocsparse "
    "libcuda libcudart libcublas libcublasLt libcudnn libcufft libcupti libcurand libcusolver libcusparse "
    "libnccl libnvinfer libnvrtc libnvidia-opencl libOpenCL libpocl libRusticlOpenCL libclblast libclFFT ";

struct Stored {
    std::mutex mutex;
    std::set<std::tuple<Fact::Kind, std::string, std::string>> facts;
    std::uint64_t loads = 0;
};

void addVariable(std::vector<Fact>& facts, const std::string& name) {
    if (const char* value = std::getenv(name.c_str())) facts.push_back({Fact::Kind::Variable, name, value});
}

void addVariables(std::vector<Fact>& facts) {
    for (std::string_view rest = kTuningVariables; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1))
        addVariable(facts, std::string(rest.substr(0, rest.find(' '))));
    for (const std::string& name : spool::recording()->settings.variables) addVariable(facts, name);
}

void addPlaceInJob(std::vector<Fact>& facts) {
    const std::optional<PlaceInJob> place = placeInJob();
    if (!place) return;
    facts.push_back({Fact::Kind::Other, property::kRank, std::to_string(place->rank)});
    if (place->size) facts.push_back({Fact::Kind::Other, property::kWorldSize, std::to_string(*place->size)});
}

/// A library's version is what follows ".so." in the name of its real file.
void addLibraries(std::vector<Fact>& facts) {
    const auto fileOf = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
    for (const LoadedModule& module : loadedModules()) {
        const std::string loadedAs = fileOf(module.name);
        const std::string name = loadedAs.substr(0, loadedAs.find(".so"));
        if (kGpuLibraries.find(' ' + name + ' ') == std::string_view::npos) continue;
        const std::string file = fileOf(module.realPath());
        const std::size_t suffix = file.find(".so.");
        facts.push_back(
            {Fact::Kind::Version, name, suffix == std::string::npos ? "unknown" : file.substr(suffix + 4)});
    }
}

}  // namespace

void noteProcessFacts() {
    const spool::ErrnoGuard errnoGuard;
    // Another thread may have been in the middle of changing it.
    whenForked([] { new (&immortal<Stored>()) Stored; });
    auto& stored = immortal<Stored>();
    const std::lock_guard lock(stored.mutex);
    std::vector<Fact> facts;
    addVariables(facts);
    addPlaceInJob(facts);
    if (const std::uint64_t loads = moduleChanges().loads; std::exchange(stored.loads, loads) != loads)
        addLibraries(facts);
    for (const Fact& fact : facts) {
        if (stored.facts.emplace(fact.kind, fact.name, fact.value).second) spool::store(fact);
    }
}

}  // namespace lanescope::guest
