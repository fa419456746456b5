#include "capture/opencl/data/kernels.h"

#include <algorithm>

#include "capture/guest/process.h"
#include "capture/opencl/data/hooks.h"
#include "capture/opencl/data/kernel_definition.h"
#include "capture/opencl/data/launch.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

constinit KernelTable table;

struct Layouts {
    std::map<std::uint32_t, Arguments::Layout> byId;
};

void forgetIdsInChild() {
    table.forEach([](KernelObject& object) {
        object.id = 0;
        if (object.definition) object.definition->ids.clear();
    });
    for (const BuildPtr& build : allBuilds()) build->kernels.clear();
}

std::shared_ptr<KernelDefinition> definitionOf(cl_kernel kernel, const std::string& name, Build* build) {
    if (build != nullptr) {
        const std::scoped_lock lock(guest::registryMutex());
        if (const auto known = build->kernels.find(name); known != build->kernels.end()) return known->second;
    }
    auto definition = std::make_shared<KernelDefinition>(describeKernel(kernel, name));
    if (build == nullptr) return definition;
    const std::scoped_lock lock(guest::registryMutex());
    return build->kernels.emplace(name, std::move(definition)).first->second;
}

/// Starts to follow a kernel. Null if the driver does not know it.
KernelObject* addKernel(cl_kernel kernel) {
    if (kernel == nullptr) return nullptr;
    const auto program = query<cl_program>(real::clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
    if (!program) return nullptr;
    guest::whenForked(forgetIdsInChild);
    countHolder(*program, 1);
    BuildPtr build = buildOf(*program);
    auto definition =
        definitionOf(kernel, queryText(real::clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), build.get());

    const std::scoped_lock lock(guest::registryMutex());
    KernelObject& object = table.claim(kernel);
    object.arguments = Arguments(definition->usualLayout);
    const auto known = definition->ids.find(definition->usualLayout);
    object.id = known == definition->ids.end() ? 0 : known->second;
    object.references = 1;
    object.build = std::move(build);
    object.definition = std::move(definition);
    object.svmPointers.clear();
    object.usmPointers.clear();
    return &object;
}

/// A kernel may come from an extension that the recorder does not know.
KernelObject* objectOf(cl_kernel kernel) {
    KernelObject* object = table.find(kernel);
    return object != nullptr ? object : addKernel(kernel);
}

[[gnu::noinline]] void setSlowly(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    // The recorder stays loaded in a program that outlives its recording.
    if (!spool::recording()) return;
    guest::carefully([&] {
        KernelObject* object = objectOf(kernel);
        if (object != nullptr && object->arguments.set(index, size, value)) object->id = 0;
    });
}

std::uint32_t defineLayout(KernelObject& object) {
    KernelDefinition& definition = *object.definition;
    const Arguments::Layout& layout = object.arguments.layout();
    std::unique_lock lock(guest::registryMutex());
    definition.usualLayout = layout;
    if (const auto known = definition.ids.find(layout); known != definition.ids.end()) return known->second;
    const std::uint32_t program = object.build ? object.build->record.id : 0;
    lock.unlock();
    const std::uint32_t id = storeKernel(object.handle, definition, object.arguments, program);
    lock.lock();
    if (id == 0) return 0;
    definition.ids.emplace(layout, id);
    guest::immortal<Layouts>().byId[id] = layout;
    return id;
}

}  // namespace

const KernelObject* findKernel(cl_kernel kernel) {
    return table.find(kernel);
}

BuildPtr buildOf(cl_kernel kernel) {
    const KernelObject* object = table.find(kernel);
    return object == nullptr ? nullptr : object->build;
}

KernelLaunch launchOf(cl_kernel kernel) {
    KernelObject* object = objectOf(kernel);
    if (object == nullptr) return {};
    std::uint32_t id = object->id.load(std::memory_order_acquire);
    if (id == 0) object->id = id = defineLayout(*object);
    return {.id = id,
            .arguments = object->arguments.bytes(),
            .localBytes = object->arguments.localBytes(),
            .matchesDumpPattern = object->definition->matchesDumpPattern};
}

void patchArgument(std::uint32_t id, Bytes& arguments, cl_uint index, size_t size, const void* value) {
    std::unique_lock lock(guest::registryMutex());
    Arguments patched(guest::immortal<Layouts>().byId[id]);
    lock.unlock();
    if (index >= patched.layout().size() || patched.set(index, size, value)) return;
    const Arguments::Slot& slot = patched.layout()[index];
    std::ranges::copy(patched.bytes().subspan(slot.offset, slot.size), arguments.begin() + slot.offset);
}

void NewKernel::after(guest::Call& call) const {
    addKernel(returned<cl_kernel>(call));
}

void NewKernels::after(guest::Call& /*call*/) const {
    if (kernels == nullptr) return;
    const size_t count = query<size_t>(real::clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS).value_or(0);
    for (cl_kernel kernel : std::span(kernels, count)) addKernel(kernel);
}

void ClonedKernel::after(guest::Call& call) const {
    const KernelObject* source = table.find(original);
    KernelObject* clone = addKernel(returned<cl_kernel>(call));
    if (source == nullptr || clone == nullptr) return;
    clone->arguments = source->arguments;
    clone->id = source->id.load();
    clone->svmPointers = source->svmPointers;
    clone->usmPointers = source->usmPointers;
}

void CountKernel::before(guest::Call& /*call*/) const {
    KernelObject* object = table.find(kernel);
    if (object == nullptr || object->references.fetch_add(change) + change > 0) return;
    std::unique_lock lock(guest::registryMutex());
    const BuildPtr build = std::move(object->build);
    object->definition.reset();
    object->handle = nullptr;
    lock.unlock();
    if (build) countHolder(build->program, -1);
}

cl_int setKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    const cl_int status = real::clSetKernelArg(kernel, index, size, value);
    if (status != CL_SUCCESS) return status;
    KernelObject* object = table.find(kernel);
    if (object == nullptr || !object->arguments.copyIn(index, size, value)) [[unlikely]] {
        setSlowly(kernel, index, size, value);
    }
    return status;
}

void SetPointerArgument::after(guest::Call& /*call*/) const {
    KernelObject* object = objectOf(kernel);
    if (object != nullptr && object->arguments.setPointer(index, pointer)) object->id = 0;
}

void SetExecutionInfo::after(guest::Call& /*call*/) const {
    const bool isSvm = name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == CL_KERNEL_EXEC_INFO_SVM_PTRS_ARM;
    KernelObject* object = isSvm || name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL ? objectOf(kernel) : nullptr;
    if (object == nullptr || !spool::recording()->settings.dump) return;
    std::vector<std::uint64_t>& pointers = isSvm ? object->svmPointers : object->usmPointers;
    pointers.resize(value == nullptr ? 0 : size / sizeof(void*));
    if (!pointers.empty()) std::memcpy(pointers.data(), value, pointers.size() * sizeof(void*));
}

}  // namespace lanescope::opencl::data
