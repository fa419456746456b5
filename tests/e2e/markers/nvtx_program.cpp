// Uses NVIDIA's own NVTX headers, and no GPU.

#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <sys/wait.h>
#include <unistd.h>

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#endif

#include <cstring>
#include <thread>

#include "capture/markers/nvtx_abi.h"
#include "tests/support/scenario.h"

namespace {

namespace ours = lanescope::markers::nvtx;

template <class Ours, class Theirs>
constexpr bool same(Ours left, Theirs right) {
    return static_cast<std::int64_t>(left) == static_cast<std::int64_t>(right);
}

// What the scenarios below do not reach.
static_assert(same(ours::kCuda, NVTX_CB_MODULE_CUDA) && same(ours::kOpenCl, NVTX_CB_MODULE_OPENCL) &&
              same(ours::kCudaRuntime, NVTX_CB_MODULE_CUDART));
static_assert(same(ours::kNameCuDevice, NVTX_CBID_CUDA_NameCuDeviceA) &&
              same(ours::kNameCuStream, NVTX_CBID_CUDA_NameCuStreamA) &&
              same(ours::kNameCudaDevice, NVTX_CBID_CUDART_NameCudaDeviceA) &&
              same(ours::kNameCudaStream, NVTX_CBID_CUDART_NameCudaStreamA) &&
              same(ours::kNameClCommandQueue, NVTX_CBID_OPENCL_NameClCommandQueueA));
static_assert(same(ours::kCudaDevice, NVTX_RESOURCE_TYPE_CUDART_DEVICE) &&
              same(ours::kCudaStream, NVTX_RESOURCE_TYPE_CUDART_STREAM));
static_assert(sizeof(ours::EventAttributes) == sizeof(nvtxEventAttributes_t) &&
              sizeof(ours::ResourceAttributes) == sizeof(nvtxResourceAttributes_t));

nvtxEventAttributes_t attributes(const char* text) {
    nvtxEventAttributes_t result{.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};
    result.messageType = NVTX_MESSAGE_TYPE_ASCII;
    result.message.ascii = text;
    return result;
}

void forms() {
    nvtxNameOsThreadW(gettid(), L"conductor");
    report("pushed", nvtxRangePushA("narrow"));
    report("wide", nvtxRangePushW(L"wide é€😀\xd800"));
    const nvtxEventAttributes_t extended = attributes("extended");
    nvtxRangePushEx(&extended);
    nvtxMarkA("a");
    nvtxMarkW(L"w");
    nvtxMarkEx(&extended);
    nvtxMarkEx(nullptr);
    for (int i = 0; i < 4; ++i) report("popped", nvtxRangePop());
    const nvtxRangeId_t ids[] = {nvtxRangeStartA("free a"), nvtxRangeStartW(L"free w"),
                                 nvtxRangeStartEx(&extended)};
    std::thread([&] {
        for (const nvtxRangeId_t id : ids) nvtxRangeEnd(id);
    }).join();
}

void values() {
    const auto markWith = [](nvtxPayloadType_t type, auto value) {
        nvtxEventAttributes_t event = attributes("value");
        event.payload.llValue = -1;
        std::memcpy(&event.payload, &value, sizeof value);
        event.payloadType = type;
        nvtxMarkEx(&event);
    };
    markWith(NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, UINT64_MAX);
    markWith(NVTX_PAYLOAD_TYPE_INT64, std::int64_t{-5});
    markWith(NVTX_PAYLOAD_TYPE_DOUBLE, 0.25);
    markWith(NVTX_PAYLOAD_TYPE_UNSIGNED_INT32, 7U);
    markWith(NVTX_PAYLOAD_TYPE_INT32, -8);
    markWith(NVTX_PAYLOAD_TYPE_FLOAT, 1.5F);

    nvtxNameCategoryA(3, "loading");
    nvtxEventAttributes_t event = attributes("value");
    event.category = 3;
    event.colorType = NVTX_COLOR_ARGB;
    event.color = 0xff102030;
    nvtxMarkEx(&event);
}

/// Ranges of two domains cross each other, and then a forked child goes on with one of them.
void domains() {
    nvtxDomainHandle_t solver = nvtxDomainCreateA("solver");
    nvtxDomainNameCategoryW(solver, 3, L"sparse");
    nvtxEventAttributes_t event = attributes(nullptr);
    event.category = 3;
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(solver, std::string("solve").c_str());

    nvtxRangePushA("plain");
    nvtxDomainRangePushEx(solver, &event);
    nvtxRangePop();
    nvtxMarkA("between");
    nvtxDomainRangePop(nvtxDomainCreateW(L"solver"));
    nvtxDomainRangeEnd(solver, nvtxDomainRangeStartEx(solver, &event));

    if (fork() == 0) {
        nvtxResourceAttributes_t thread{.version = NVTX_VERSION, .size = NVTX_RESOURCE_ATTRIB_STRUCT_SIZE};
        thread.identifierType = NVTX_RESOURCE_TYPE_GENERIC_THREAD_NATIVE;
        thread.identifier.ullValue = gettid();
        thread.messageType = NVTX_MESSAGE_TYPE_ASCII;
        thread.message.ascii = "child";
        nvtxDomainResourceDestroy(nvtxDomainResourceCreate(solver, &thread));
        event.message.registered = nvtxDomainRegisterStringW(solver, L"forked");
        nvtxDomainMarkEx(solver, &event);
        _exit(0);
    }
    wait(nullptr);
    nvtxDomainDestroy(solver);
}

/// The domain is used for nothing else.
void payloads() {
#if __has_include(<nvtx3/nvToolsExtPayload.h>)
    nvtxDomainHandle_t library = nvtxDomainCreateA("library");
    nvtxRangePushPayload(library, nullptr, 0);
    nvtxRangePopPayload(library, nullptr, 0);
    report("extension", 1);
#else
    report("extension", 0);
#endif
}

}  // namespace

int main(int argc, char** argv) {
    return runScenario(argc, argv,
                       {{"forms", forms}, {"values", values}, {"domains", domains}, {"payloads", payloads}});
}
