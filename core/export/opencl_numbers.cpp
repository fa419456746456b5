#include "core/export/opencl_numbers.h"

#include "core/base/strings.h"

namespace lanescope::exporting {
namespace {

/// Without "cl", in the order of their numbers.
constexpr std::string_view kFunctions =
    "GetPlatformIDs GetPlatformInfo GetDeviceIDs GetDeviceInfo CreateContext CreateContextFromType "
    "RetainContext ReleaseContext GetContextInfo CreateCommandQueue RetainCommandQueue "
    "ReleaseCommandQueue GetCommandQueueInfo CreateBuffer CreateSubBuffer CreateImage2D CreateImage3D "
    "RetainMemObject ReleaseMemObject GetSupportedImageFormats GetMemObjectInfo GetImageInfo "
    "SetMemObjectDestructorCallback CreateSampler RetainSampler ReleaseSampler GetSamplerInfo "
    "CreateProgramWithSource CreateProgramWithBinary RetainProgram ReleaseProgram BuildProgram "
    "UnloadCompiler GetProgramInfo GetProgramBuildInfo CreateKernel CreateKernelsInProgram RetainKernel "
    "ReleaseKernel SetKernelArg GetKernelInfo GetKernelWorkGroupInfo WaitForEvents GetEventInfo "
    "CreateUserEvent RetainEvent ReleaseEvent SetUserEventStatus SetEventCallback GetEventProfilingInfo "
    "Flush Finish EnqueueReadBuffer EnqueueReadBufferRect EnqueueWriteBuffer EnqueueWriteBufferRect "
    "EnqueueCopyBuffer EnqueueCopyBufferRect EnqueueReadImage EnqueueWriteImage EnqueueCopyImage "
    "EnqueueCopyImageToBuffer EnqueueCopyBufferToImage EnqueueMapBuffer EnqueueMapImage "
    "EnqueueUnmapMemObject EnqueueNDRangeKernel EnqueueTask EnqueueNativeKernel "
    "EnqueueAcquireD3D10ObjectsKHR EnqueueReleaseD3D10ObjectsKHR EnqueueAcquireGLObjects "
    "EnqueueReleaseGLObjects EnqueueMarker EnqueueWaitForEvents EnqueueBarrier CreateFromGLBuffer "
    "CreateFromGLTexture2D CreateFromGLTexture3D CreateFromGLRenderbuffer GetGLObjectInfo "
    "GetGLTextureInfo CreateEventFromGLsyncKHR GetGLContextInfoKHR CreateSubDevicesEXT RetainDeviceEXT "
    "ReleaseDeviceEXT GetDeviceIDsFromD3D10KHR CreateFromD3D10BufferKHR CreateFromD3D10Texture2DKHR "
    "CreateFromD3D10Texture3DKHR SetCommandQueueProperty CreateSubDevices RetainDevice ReleaseDevice "
    "CreateImage CreateProgramWithBuiltInKernels CompileProgram LinkProgram UnloadPlatformCompiler "
    "GetKernelArgInfo EnqueueFillBuffer EnqueueFillImage EnqueueMigrateMemObjects "
    "EnqueueMarkerWithWaitList EnqueueBarrierWithWaitList GetExtensionFunctionAddressForPlatform "
    "CreateFromGLTexture GetExtensionFunctionAddress CreateCommandQueueWithProperties CreatePipe "
    "GetPipeInfo SVMAlloc SVMFree EnqueueSVMFree EnqueueSVMMemcpy EnqueueSVMMemFill EnqueueSVMMap "
    "EnqueueSVMUnmap CreateSamplerWithProperties SetKernelArgSVMPointer SetKernelExecInfo SVMAllocAMD "
    "SVMFreeAMD EnqueueSVMFreeAMD EnqueueSVMMemcpyAMD EnqueueSVMMemFillAMD EnqueueSVMMapAMD "
    "EnqueueSVMUnmapAMD SetKernelArgSVMPointerAMD SetKernelExecInfoAMD CreateSsgFileObjectAMD "
    "GetSsgFileObjectInfoAMD RetainSsgFileObjectAMD ReleaseSsgFileObjectAMD EnqueueReadSsgFileAMD "
    "EnqueueWriteSsgFileAMD CloneKernel CreateProgramWithIL EnqueueSVMMigrateMem GetDeviceAndHostTimer "
    "GetHostTimer GetKernelSubGroupInfo SetDefaultDeviceCommandQueue SetProgramReleaseCallback "
    "SetProgramSpecializationConstant ";

/// Without "CL_COMMAND_", in the order of their numbers.
constexpr std::string_view kCommands =
    "NDRANGE_KERNEL TASK NATIVE_KERNEL READ_BUFFER WRITE_BUFFER COPY_BUFFER READ_IMAGE WRITE_IMAGE "
    "COPY_IMAGE COPY_IMAGE_TO_BUFFER COPY_BUFFER_TO_IMAGE MAP_BUFFER MAP_IMAGE UNMAP_MEM_OBJECT MARKER "
    "ACQUIRE_GL_OBJECTS RELEASE_GL_OBJECTS READ_BUFFER_RECT WRITE_BUFFER_RECT COPY_BUFFER_RECT USER "
    "BARRIER MIGRATE_MEM_OBJECTS FILL_BUFFER FILL_IMAGE SVM_FREE SVM_MEMCPY SVM_MEMFILL SVM_MAP SVM_UNMAP "
    "SVM_MIGRATE_MEM ";
constexpr int kFirstCommand = 4592;

/// Only its letters, in lower case.
std::string lettersOf(std::string_view name) {
    std::string letters;
    for (const char letter : name) {
        if (letter != '_') letters += toLower(letter);
    }
    return letters;
}

}  // namespace

std::optional<int> atpIdOf(std::string_view function) {
    static const TextMap<int> kIds = [] {
        TextMap<int> ids;
        for (std::string_view rest = kFunctions; !rest.empty();)
            ids.emplace(std::string("cl").append(takeUpTo(rest, ' ')), static_cast<int>(ids.size()));
        return ids;
    }();
    const auto found = kIds.find(function);
    return found != kIds.end() ? std::optional(found->second) : std::nullopt;
}

CommandType commandTypeOf(std::string_view function) {
    static const TextMap<CommandType> kTypes = [] {
        TextMap<CommandType> types;
        int number = kFirstCommand;
        for (std::string_view rest = kCommands; !rest.empty(); ++number) {
            const std::string_view name = takeUpTo(rest, ' ');
            types[lettersOf(name)] = {number, std::string("CL_COMMAND_").append(name)};
        }
        return types;
    }();
    std::string_view command = textAfter(function, "clEnqueue");
    for (const std::string_view ending : {"WithWaitList", "AMD"}) {
        if (command.ends_with(ending)) command.remove_suffix(ending.size());
    }
    const auto found = kTypes.find(lettersOf(command));
    return found != kTypes.end() ? found->second : kTypes.at("marker");
}

}  // namespace lanescope::exporting
