#include "tests/e2e/cuda/stand_in/device.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace stand_in {
namespace {

struct Queue {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::function<void()>> waiting;
    std::atomic<std::uint64_t> submitted = 0;
    std::atomic<std::uint64_t> finished = 0;
};

[[noreturn]] void serve(Queue* queue) {
    for (std::unique_lock lock(queue->mutex);;) {
        queue->changed.wait(lock, [&] { return !queue->waiting.empty(); });
        const std::function<void()> run = std::move(queue->waiting.front());
        queue->waiting.pop_front();
        lock.unlock();
        run();
        lock.lock();
        ++queue->finished;
        queue->changed.notify_all();
    }
}

Queue& theQueue() {
    static Queue* const queue = [] {
        auto* made = new Queue;
        std::thread(serve, made).detach();
        return made;
    }();
    return *queue;
}

std::atomic<std::uint32_t> lastCorrelation = 0;
/// The calls within a call share its number.
thread_local std::uint32_t correlation = 0;
thread_local int depth = 0;

}  // namespace

Tool tool;
thread_local CUcontext currentContext = nullptr;

Call::Call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char* name, const void* parameters,
           const char* symbol)
    : m_domain(domain), m_id(id) {
    if (depth++ == 0) correlation = ++lastCorrelation;
    m_data = {CUPTI_API_ENTER,
              name,
              parameters,
              &m_result,
              symbol,
              currentContext,
              currentContext ? currentContext->id : 0,
              &m_toolsWord,
              correlation};
    if (tool.callBack) tool.callBack(m_domain, m_id, &m_data);
}

Call::~Call() {
    m_data.callbackSite = CUPTI_API_EXIT;
    if (tool.callBack) tool.callBack(m_domain, m_id, &m_data);
    --depth;
}

void announce(CUpti_CallbackId event, CUcontext context, void* descriptor) {
    const CUpti_ResourceData data{context, {}, descriptor};
    if (tool.callBack) tool.callBack(CUPTI_CB_DOMAIN_RESOURCE, event, &data);
}

CUstream resolve(CUstream stream) {
    return stream > CU_STREAM_PER_THREAD ? stream : currentContext ? currentContext->defaultStream : nullptr;
}

void submit(Work work, std::function<void()> run) {
    work.stream = resolve(work.stream);
    work.correlation = correlation;
    const auto shared = std::make_shared<Work>(std::move(work));
    if (tool.submitted) tool.submitted(shared);
    Queue& queue = theQueue();
    const std::lock_guard lock(queue.mutex);
    queue.waiting.emplace_back([shared, run = std::move(run)] {
        shared->start = tool.clock ? tool.clock() : 0;
        run();
        shared->end = tool.clock ? tool.clock() : 0;
        *shared->done = true;
    });
    ++queue.submitted;
    queue.changed.notify_all();
}

std::uint64_t submittedCount() {
    return theQueue().submitted;
}

bool hasFinished(std::uint64_t count) {
    return theQueue().finished >= count;
}

void waitForDevice() {
    Queue& queue = theQueue();
    std::unique_lock lock(queue.mutex);
    queue.changed.wait(lock, [count = submittedCount()] { return hasFinished(count); });
}

}  // namespace stand_in
