// Each prints what it can see of OpenCL, which must be the same with the recorder and without it.

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>

#include "tests/e2e/opencl/programs/command_buffer_forms.h"
#include "tests/e2e/opencl/programs/setting.h"

namespace {

void show(const char* name, long long value) {
    std::printf("%s %lld\n", name, value);
    std::fflush(stdout);
}

template <class T, class Getter, class Object>
T ask(Getter get, Object object, cl_uint name) {
    T value{};
    CHECK(get(object, name, sizeof value, &value, nullptr));
    return value;
}

cl_int statusOf(cl_event event) {
    return ask<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// The driver's threads let go of things a little after the work has finished.
template <class Condition>
bool soon(Condition holds) {
    for (int i = 0; i < 20'000 && !holds(); ++i) ::usleep(500);
    return holds();
}

void values() {
    const Setting it;
    const std::array<size_t, 2> offset{1, 2}, global{4, 6}, local{2, 3};
    cl_event event = nullptr;
    CHECK(clEnqueueNDRangeKernel(it.queue, it.add, 2, offset.data(), global.data(), local.data(), 0, nullptr,
                                 &event));
    CHECK(clEnqueueNDRangeKernel(it.queue, it.add, 1, nullptr, global.data(), nullptr, 1, &event, nullptr));
    show("sum", it.sum());
    show("bad size",
         clEnqueueNDRangeKernel(it.queue, it.add, 1, nullptr, &global[0], &local[1], 0, nullptr, nullptr));
    show("no queue",
         clEnqueueNDRangeKernel(nullptr, it.add, 1, nullptr, &kOneItem, nullptr, 0, nullptr, nullptr));
    show("no buffer", clCreateBuffer(it.context, CL_MEM_READ_ONLY, 0, nullptr, nullptr) == nullptr);
    show("no event", clEnqueueMarker(it.queue, nullptr));
}

void commands() {
    const Setting it;
    cl_mem other = make(clCreateBuffer, it.context, CL_MEM_READ_WRITE, 256, nullptr);
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
    cl_mem image = make(clCreateImage, it.context, CL_MEM_READ_WRITE, &format, &shape, nullptr);
    std::array<int, 64> host{7};
    const std::array<size_t, 3> origin{}, region{4, 2, 1};

    CHECK(clEnqueueWriteBuffer(it.queue, other, CL_FALSE, 0, 16, host.data(), 0, nullptr, nullptr));
    CHECK(clEnqueueCopyBuffer(it.queue, other, it.buffer, 0, 0, 12, 0, nullptr, nullptr));
    CHECK(clEnqueueFillBuffer(it.queue, other, host.data(), 4, 0, 64, 0, nullptr, nullptr));
    CHECK(clEnqueueTask(it.queue, it.add, 0, nullptr, nullptr));
    CHECK(clEnqueueWriteImage(it.queue, image, CL_FALSE, origin.data(), region.data(), 0, 0, host.data(), 0,
                              nullptr, nullptr));
    CHECK(clEnqueueCopyBufferRect(it.queue, it.buffer, other, origin.data(), origin.data(), region.data(), 0,
                                  0, 0, 0, 0, nullptr, nullptr));
    void* mapped =
        make(clEnqueueMapBuffer, it.queue, other, CL_TRUE, CL_MAP_READ, 0, 20, 0, nullptr, nullptr);
    CHECK(clEnqueueUnmapMemObject(it.queue, other, mapped, 0, nullptr, nullptr));
    CHECK(clEnqueueMarkerWithWaitList(it.queue, 0, nullptr, nullptr));
    cl_event marker = nullptr;
    CHECK(clEnqueueMarker(it.queue, &marker));
    CHECK(clEnqueueBarrier(it.queue));
    show("sum", it.sum());
}

void showProfiling(const Setting& it, cl_command_queue queue) {
    show("properties", ask<cl_bitfield>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES));
    std::array<cl_queue_properties, 8> list{};
    size_t size = 99;
    show("list", clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list.data(), &size));
    show("size", size);
    for (const cl_queue_properties word : list) show("word", word);
    show("cramped", clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 8, list.data(), nullptr));
    cl_event event = nullptr;
    CHECK(clEnqueueTask(queue, it.add, 0, nullptr, &event));
    CHECK(clWaitForEvents(1, &event));
    CHECK(clReleaseCommandQueue(queue));
    cl_ulong time = 0;
    show("profiling", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr));
    show("has time", time != 0);
    CHECK(clReleaseEvent(event));
}

void profiling() {
    const Setting it;
    for (const cl_bitfield flags : {0, 1, 2, 3}) {
        const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, flags, 0};
        showProfiling(it, make(clCreateCommandQueue, it.context, it.device, flags));
        showProfiling(it, make(clCreateCommandQueueWithProperties, it.context, it.device, list.data()));
    }
    const std::array<cl_queue_properties, 3> empty{}, wrong{0x7777, 1, 0};
    showProfiling(it, make(clCreateCommandQueueWithProperties, it.context, it.device, empty.data()));
    showProfiling(it, make(clCreateCommandQueueWithProperties, it.context, it.device, nullptr));
    cl_int status = 0;
    clCreateCommandQueueWithProperties(it.context, it.device, wrong.data(), &status);
    show("wrong", status);
}

void references() {
    const Setting it;
    const auto queueReferences = [&] {
        return ask<cl_uint>(clGetCommandQueueInfo, it.queue, CL_QUEUE_REFERENCE_COUNT);
    };
    const auto count = [](cl_event event) {
        return ask<cl_uint>(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
    };
    const cl_uint idle = queueReferences();
    cl_event gate = make(clCreateUserEvent, it.context);
    cl_event event = nullptr;
    it.launch(it.add, gate, &event);
    it.launch(it.add);
    show("waiting event", count(event));
    show("busy queue", queueReferences());
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(it.queue));
    show("event is ours alone", soon([&] { return count(event) == 1; }));
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseEvent(gate));
    // A buffer may keep the last event that used it.
    show("queue is as before", soon([&] { return queueReferences() <= idle + 1; }));

    // All is released while work is still to run.
    static std::atomic<bool> gone = false;
    CHECK(clSetMemObjectDestructorCallback(it.buffer, [](cl_mem, void*) { gone = true; }, nullptr));
    gate = make(clCreateUserEvent, it.context);
    it.launch(it.add, gate, &event);
    CHECK(clReleaseCommandQueue(it.queue));
    CHECK(clReleaseKernel(it.add));
    CHECK(clReleaseMemObject(it.buffer));
    show("gone early", gone);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &event));
    CHECK(clReleaseEvent(event));
    show("gone", soon([] { return gone.load(); }));
}

void callbacks() {
    const Setting it;
    static std::atomic<int> runs = 0;
    const auto onEvent = [](cl_event event, cl_int status, void* data) {
        REQUIRE(status == CL_COMPLETE && data == &runs);
        ask<cl_uint>(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE);
        ++runs;
    };
    cl_event gate = make(clCreateUserEvent, it.context);
    cl_event event = nullptr;
    it.launch(it.add, gate, &event);
    CHECK(clSetEventCallback(gate, CL_COMPLETE, onEvent, &runs));
    CHECK(clSetEventCallback(event, CL_COMPLETE, onEvent, &runs));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(it.queue));
    show("refused", clSetEventCallback(event, 99, onEvent, &runs));

    const char* source = "kernel void nothing() {}";
    const auto onBuild = [](cl_program program, void* data) {
        ask<cl_uint>(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
        ++*static_cast<std::atomic<int>*>(data);
    };
    CHECK(clBuildProgram(make(clCreateProgramWithSource, it.context, 1, &source, nullptr), 0, nullptr, "",
                         onBuild, &runs));
    show("all ran", soon([] { return runs == 3; }));
}

/// Launches a kernel on a buffer that the host may not read, and then tries to read it.
void errorCallback() {
    const Setting it(0, 0, [](const char* text, const void*, size_t, void*) { std::puts(text); });
    cl_mem hidden = make(clCreateBuffer, it.context, CL_MEM_HOST_NO_ACCESS, 4, nullptr);
    CHECK(clSetKernelArg(it.add, 0, sizeof(cl_mem), &hidden));
    it.launch(it.add);
    CHECK(clFinish(it.queue));
    int value = 0;
    show("read", clEnqueueReadBuffer(it.queue, hidden, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr));
}

/// Launches 100 kernels, waits for them in the way that the parameter names, and dies.
void killed() {
    Setting it;
    cl_event last = nullptr;
    for (int i = 0; i < 100; ++i) it.launch(it.add, nullptr, i == 99 ? &last : nullptr);
    CHECK(clFlush(it.queue));
    const std::string way = parameter;
    if (way == "finish") CHECK(clFinish(it.queue));
    if (way == "read") it.sum();
    if (way == "event") CHECK(clWaitForEvents(1, &last));
    if (way == "poll") REQUIRE(soon([&] { return statusOf(last) == CL_COMPLETE; }));
    if (way == "other queue") {
        cl_command_queue other = make(clCreateCommandQueue, it.context, it.device, 0);
        CHECK(clEnqueueMarkerWithWaitList(other, 1, &last, nullptr));
        CHECK(clFinish(other));
    }
    if (way == "callback") {
        CHECK(clSetEventCallback(
            last, CL_COMPLETE, [](cl_event, cl_int, void*) { std::raise(SIGKILL); }, nullptr));
        ::sleep(60);
    }
    std::raise(SIGKILL);
}

/// Never waits for its kernels, and dies when the file that the parameter names appears.
void unattended() {
    const Setting it;
    for (int i = 0; i < 100; ++i) it.launch(it.add);
    CHECK(clFlush(it.queue));
    for (int i = 0; i < 6000 && ::access(parameter, F_OK) != 0; ++i) ::usleep(10'000);
    std::raise(SIGKILL);
}

/// Exits when 20 kernels have overtaken one that can never start.
void outOfOrder() {
    const Setting it(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem own = make(clCreateBuffer, it.context, CL_MEM_READ_WRITE, 8, nullptr);
    cl_kernel stuck = it.kernel("twice", 1);
    CHECK(clSetKernelArg(stuck, 0, sizeof(cl_mem), &own));
    it.launch(stuck, make(clCreateUserEvent, it.context));
    std::array<cl_event, 20> events{};
    for (cl_event& event : events) it.launch(it.add, nullptr, &event);
    CHECK(clWaitForEvents(events.size(), events.data()));
}

void failedCommand() {
    const Setting it;
    it.launch(it.add);
    CHECK(clFinish(it.queue));
    cl_event gate = make(clCreateUserEvent, it.context);
    cl_event event = nullptr;
    it.launch(it.add, gate, &event);
    CHECK(clSetUserEventStatus(gate, -1234));
    show("wait", clWaitForEvents(1, &event));
    show("failed", statusOf(event) < 0);
}

/// Rounds of a long kernel and short ones, over enough time for a clock to drift. Reports the device's times.
void rounds() {
    const Setting it(CL_QUEUE_PROFILING_ENABLE);
    cl_kernel spin = it.kernel("spin", 100'000);
    cl_ulong total = 0;
    for (int round = 0; round < 12; ++round) {
        std::array<cl_event, 4> events{};
        for (cl_event& event : events) it.launch(&event == events.data() ? spin : it.add, nullptr, &event);
        CHECK(clFinish(it.queue));
        for (cl_event event : events) {
            std::array<cl_ulong, 2> times{};
            clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, 8, &times[0], nullptr);
            clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, &times[1], nullptr);
            total += times[1] - times[0];
        }
        ::usleep(std::stoi(parameter));
    }
    report("device_ns", total);
}

/// On each of two devices, two threads share a queue.
void threads() {
    const std::array settings{Setting(0, 0), Setting(0, std::stoi(parameter))};
    std::vector<std::jthread> workers;
    workers.reserve(4);
    for (int i = 0; i < 4; ++i) {
        workers.emplace_back([&it = settings[i % 2], kernel = settings[i % 2].kernel("add", 1)] {
            for (int count = 1; count <= 2500; ++count) {
                it.launch(kernel);
                if (count % 2300 == 0) CHECK(clFinish(it.queue));
            }
        });
    }
    workers.clear();
    show("sum", settings[0].sum() + settings[1].sum());
}

/// With the parameter "new", in the later form, and with an update between its two runs.
void commandBuffer() {
    const Setting it;
    const bool isNew = std::strcmp(parameter, "new") == 0;
    const std::array<cl_properties, 3> updatable{kBufferFlags, kMutableBuffer, 0};
    cl_command_buffer_khr buffer = make(it.extension<CreateBuffer>("clCreateCommandBufferKHR"), 1, &it.queue,
                                        isNew ? updatable.data() : nullptr);
    const std::array kernels{it.add, it.kernel("twice", 0)};
    const std::array<cl_properties, 3> fields{kUpdatableFields, kGlobalSizeAndArguments, 0};
    cl_mutable_command_khr lastCommand = nullptr;
    for (int value = 1; value <= 4; ++value) {
        CHECK(clSetKernelArg(kernels[value % 2], 1, sizeof value, &value));
        CHECK(it.extension<AddKernel>("clCommandNDRangeKernelKHR")(
            buffer, nullptr, isNew ? fields.data() : nullptr, kernels[value % 2], 1, nullptr, &kOneItem,
            &kOneItem, 0, nullptr, nullptr, isNew ? &lastCommand : nullptr));
    }
    cl_mem other = make(clCreateBuffer, it.context, CL_MEM_READ_WRITE, 256, nullptr);
    const char* copy = "clCommandCopyBufferKHR";
    CHECK(isNew ? it.extension<AddCopy>(copy)(buffer, nullptr, nullptr, it.buffer, other, 0, 8, 24, 0,
                                              nullptr, nullptr, nullptr)
                : it.extension<AddCopyEarly>(copy)(buffer, nullptr, it.buffer, other, 0, 8, 24, 0, nullptr,
                                                   nullptr, nullptr));
    CHECK(it.extension<UseBuffer>("clFinalizeCommandBufferKHR")(buffer));
    for (int run = 0; run < 2; ++run) {
        const auto enqueue = it.extension<EnqueueBuffer>("clEnqueueCommandBufferKHR");
        CHECK(enqueue(0, nullptr, buffer, 0, nullptr, nullptr));
        CHECK(clFinish(it.queue));
        if (!isNew || run > 0) continue;
        const int value = 40;
        const size_t global = 5;
        const ArgumentUpdate argument{1, sizeof value, &value};
        const DispatchUpdate update{
            .command = lastCommand, .argumentCount = 1, .arguments = &argument, .global = &global};
        const cl_uint type = 0;
        const void* updates = &update;
        CHECK(it.extension<UpdateCommands>("clUpdateMutableCommandsKHR")(buffer, 1, &type, &updates));
    }
    CHECK(it.extension<UseBuffer>("clReleaseCommandBufferKHR")(buffer));
    show("sum", it.sum());
}

/// Calls the same extension functions of each of the paper driver's platforms.
void extensions() {
    using Sum = long(long, long, long, long, long, long, long, long, long, long);
    for (cl_platform_id platform : allPlatforms()) {
        cl_uint devices = 0;
        CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &devices));
        const auto find = [&](const char* name) {
            return clGetExtensionFunctionAddressForPlatform(platform, name);
        };
        show("absent", find("clMemFreeINTEL") == nullptr);
        void* const first = find("clTerminateContextKHR");
        show("stable", find("clTerminateContextKHR") == first);
        show("known", reinterpret_cast<cl_int (*)(cl_context)>(find("clTerminateContextKHR"))(nullptr));
        show("unknown", reinterpret_cast<Sum*>(find("clSumPAPER"))(1, 2, 3, 4, 5, 6, 7, 8, 9, 1L << 40));
    }
}

/// Each of the two is the first function in its table.
void besideNccl() {
    using Sum = long(long, long, long, long, long, long, long, long, long, long);
    using Gather = int(const void*, void*, size_t, int, void*, void*);
    auto* sum =
        reinterpret_cast<Sum*>(clGetExtensionFunctionAddressForPlatform(allPlatforms().at(0), "clSumPAPER"));
    auto* gather = reinterpret_cast<Gather*>(::dlsym(::dlopen(parameter, RTLD_LAZY), "ncclAllGather"));
    REQUIRE(sum && gather);
    for (int time = 0; time < 2; ++time) {
        show("sum", sum(1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
        show("gather", gather(nullptr, nullptr, 0, 0, nullptr, nullptr));
    }
}

}  // namespace

int main(int argc, char** argv) {
    return runScenario(argc, argv,
                       {{"values", values},
                        {"commands", commands},
                        {"profiling", profiling},
                        {"references", references},
                        {"callbacks", callbacks},
                        {"error-callback", errorCallback},
                        {"killed", killed},
                        {"unattended", unattended},
                        {"out-of-order", outOfOrder},
                        {"failed-command", failedCommand},
                        {"rounds", rounds},
                        {"threads", threads},
                        {"command-buffer", commandBuffer},
                        {"extensions", extensions},
                        {"beside-nccl", besideNccl}});
}
