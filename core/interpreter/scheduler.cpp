#include "core/interpreter/scheduler.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <thread>
#include <vector>

#include "core/interpreter/dispatch_run.h"

namespace lanescope::interpreter {
namespace {

unsigned usableProcessors() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
    return std::max(std::thread::hardware_concurrency(), 1U);
}

/// Signals that are sent to the process belong to the program's own threads.
void blockAsynchronousSignals() {
    sigset_t signals;
    sigfillset(&signals);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&signals, fault);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

std::optional<Fault> runInOrder(const Dispatch& dispatch, Order order, const std::stop_token& stop,
                                const Progress::Listener& listener) {
    DispatchRun run(dispatch, order, stop, listener);
    run.work();
    return run.result();
}

class Scheduler::Pool {
public:
    explicit Pool(unsigned helpers) : m_helpers(helpers) {}

    /// Works on `run` with up to `wanted` helpers, and returns when they have all left it.
    void share(DispatchRun& run, std::uint64_t wanted) {
        Job job{.run = &run, .wanted = std::min<std::uint64_t>(wanted, m_helpers)};
        if (job.wanted == 0) return run.work();
        offer(job);
        run.work();
        std::unique_lock lock(m_mutex);
        std::erase(m_jobs, &job);
        m_helperLeft.wait(lock, [&] { return job.working == 0; });
    }

private:
    struct Job {
        DispatchRun* run = nullptr;
        std::uint64_t wanted = 0;
        unsigned working = 0;
    };

    void offer(Job& job) {
        const std::lock_guard lock(m_mutex);
        while (m_threads.size() < job.wanted)
            m_threads.emplace_back([this](const std::stop_token& stop) { help(stop); });
        m_jobs.push_back(&job);
        for (std::uint64_t i = 0; i < job.wanted; ++i) m_jobOffered.notify_one();
    }

    void help(const std::stop_token& stop) {
        blockAsynchronousSignals();
        pthread_setname_np(pthread_self(), "lanescope-waves");
        std::unique_lock lock(m_mutex);
        while (m_jobOffered.wait(lock, stop, [&] { return !m_jobs.empty(); })) {
            Job& job = **std::ranges::min_element(m_jobs, {}, &Job::working);
            ++job.working;
            if (--job.wanted == 0) std::erase(m_jobs, &job);
            lock.unlock();
            job.run->work();
            lock.lock();
            // There is nothing left in it for anyone who has not joined yet.
            std::erase(m_jobs, &job);
            --job.working;
            m_helperLeft.notify_all();
        }
    }

    unsigned m_helpers;
    std::mutex m_mutex;
    std::condition_variable_any m_jobOffered;
    std::condition_variable m_helperLeft;
    std::vector<Job*> m_jobs;
    /// Last, so that the threads are joined before the rest is destroyed.
    std::vector<std::jthread> m_threads;
};

Scheduler::Scheduler(unsigned threads)
    : m_pool(std::make_unique<Pool>((threads == 0 ? usableProcessors() : threads) - 1)) {}

Scheduler::~Scheduler() = default;

std::optional<Fault> Scheduler::run(const Dispatch& dispatch, const std::stop_token& stop) {
    DispatchRun run(dispatch, Order::Forward, stop);
    m_pool->share(run, std::max<std::uint64_t>(dispatch.groupCount().volume(), 1) - 1);
    return run.result();
}

}  // namespace lanescope::interpreter
