#include "capture/emulator/worker.h"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>

namespace lanescope::emulator {
namespace {

/// A new thread inherits the signal mask of the one that starts it.
class AsynchronousSignalsBlocked {
public:
    AsynchronousSignalsBlocked() {
        sigset_t blocked;
        sigfillset(&blocked);
        for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
        pthread_sigmask(SIG_BLOCK, &blocked, &m_previous);
    }
    ~AsynchronousSignalsBlocked() { pthread_sigmask(SIG_SETMASK, &m_previous, nullptr); }

private:
    sigset_t m_previous{};
};

class ThreadPool {
public:
    struct Job {
        const char* name = nullptr;
        Worker::Body body;
        std::stop_token stop;
        std::promise<void> finished;
    };

    /// The job starts at once, on a new thread if none is free.
    void start(Job job) {
        const std::scoped_lock lock(m_mutex);
        if (m_freeThreads == 0) {
            const AsynchronousSignalsBlocked blocked;
            std::thread([this] { serve(); }).detach();
        } else {
            --m_freeThreads;
        }
        m_jobs.push_back(std::move(job));
        m_added.notify_one();
    }

private:
    [[noreturn]] void serve() {
        std::unique_lock lock(m_mutex);
        while (true) {
            m_added.wait(lock, [this] { return !m_jobs.empty(); });
            Job job = std::move(m_jobs.front());
            m_jobs.pop_front();
            lock.unlock();
            pthread_setname_np(pthread_self(), job.name);
            job.body(job.stop);
            lock.lock();
            ++m_freeThreads;
            job.finished.set_value();
        }
    }

    std::mutex m_mutex;
    std::condition_variable m_added;
    std::deque<Job> m_jobs;
    std::size_t m_freeThreads = 0;
};

}  // namespace

Worker::Worker(const char* name, Body body) {
    static ThreadPool pool;
    ThreadPool::Job job{name, std::move(body), m_stop.get_token()};
    m_finished = job.finished.get_future();
    pool.start(std::move(job));
}

Worker::~Worker() {
    m_stop.request_stop();
    m_finished.wait();
}

}  // namespace lanescope::emulator
