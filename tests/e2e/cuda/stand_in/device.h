#pragma once

// What the stand-in driver's functions share. Nothing in it is ever freed.

#include <functional>

#include "tests/e2e/cuda/stand_in/tool.h"

namespace stand_in {

extern thread_local CUcontext currentContext;

/// Makes the callbacks around one of the driver's functions.
class Call {
public:
    Call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char* name, const void* parameters,
         const char* symbol = nullptr);
    ~Call();
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    CUresult fail(CUresult error) { return m_result = error; }

private:
    CUpti_CallbackDomain m_domain;
    CUpti_CallbackId m_id;
    CUresult m_result = CUDA_SUCCESS;
    std::uint64_t m_toolsWord = 0;
    CUpti_CallbackData m_data{};
};

template <class T, class Value>
CUresult give(T* target, Value value) {
    *target = value;
    return CUDA_SUCCESS;
}

void announce(CUpti_CallbackId event, CUcontext context, void* descriptor = nullptr);

/// One thread runs the work of all streams, in order.
void submit(Work work, std::function<void()> run);
std::uint64_t submittedCount();
bool hasFinished(std::uint64_t count);
void waitForDevice();

}  // namespace stand_in

/// Begins the body of the driver's function `name`, whose parameters follow.
#define TRACED(name, ...) TRACED_SYMBOL(name, __VA_ARGS__)
#define TRACED_SYMBOL(symbol, ...)                 \
    const symbol##_params parameters{__VA_ARGS__}; \
    stand_in::Call call(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##symbol, #symbol, &parameters)
#define TRACED_WITHOUT_PARAMETERS(symbol) \
    const stand_in::Call call(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##symbol, #symbol, nullptr)
