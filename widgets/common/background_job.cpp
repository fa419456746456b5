#include "widgets/common/background_job.h"

#include <malloc.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/base/error.h"
#include "core/base/text.h"

namespace lanescope {

struct BackgroundJob::Queue {
    struct Entry {
        Task task;
        std::stop_token stop;
        quint64 generation = 0;
    };

    std::mutex mutex;
    std::condition_variable_any filled;
    std::deque<Entry> entries;
    std::jthread thread;
};

BackgroundJob::BackgroundJob(QObject* parent) : QObject(parent), m_queue(std::make_unique<Queue>()) {
    // The jobs take turns to fill one trace cache. With a heap for each thread, each heap would grow to the
    // cache's full size.
    [[maybe_unused]] static const int oneHeap = ::mallopt(M_ARENA_MAX, 1);
    m_queue->thread = std::jthread([this](const std::stop_token& closing) { work(closing); });
}

BackgroundJob::~BackgroundJob() {
    dropTasks();
    m_queue->thread.request_stop();
    m_queue->thread.join();
}

void BackgroundJob::start(Task task) {
    const bool wasBusy = isBusy();
    dropTasks();
    // Going from one task straight to the next is no change in being busy.
    const QSignalBlocker blocker(wasBusy ? this : nullptr);
    m_outstanding = 0;
    enqueue(std::move(task));
}

void BackgroundJob::enqueue(Task task) {
    {
        const std::scoped_lock lock(m_queue->mutex);
        m_queue->entries.push_back({std::move(task), m_stop.get_token(), m_generation});
    }
    m_queue->filled.notify_one();
    setOutstanding(m_outstanding + 1);
}

void BackgroundJob::interrupt() {
    m_stop.request_stop();
    m_stop = {};
}

void BackgroundJob::cancel() {
    dropTasks();
    setOutstanding(0);
}

void BackgroundJob::dropTasks() {
    ++m_generation;
    {
        const std::scoped_lock lock(m_queue->mutex);
        m_queue->entries.clear();
    }
    interrupt();
}

void BackgroundJob::work(const std::stop_token& closing) {
    while (true) {
        std::unique_lock lock(m_queue->mutex);
        if (!m_queue->filled.wait(lock, closing, [this] { return !m_queue->entries.empty(); })) return;
        const Queue::Entry entry = std::move(m_queue->entries.front());
        m_queue->entries.pop_front();
        lock.unlock();
        QMetaObject::invokeMethod(
            this,
            [this, generation = entry.generation, completion = run(entry.task, entry.stop)] {
                deliver(generation, completion);
            },
            Qt::QueuedConnection);
    }
}

BackgroundJob::Completion BackgroundJob::run(const Task& task, const std::stop_token& stop) {
    try {
        return task(stop);
    } catch (const Cancelled&) {
        return {};
    } catch (const std::bad_alloc&) {
        return [this] {
            emit failed("There is not enough memory for this; close other programs and try again.");
        };
    } catch (const std::exception& error) {
        return [this, message = QString::fromStdString(printable(error.what()))] { emit failed(message); };
    }
}

void BackgroundJob::deliver(quint64 generation, const Completion& completion) {
    if (generation != m_generation) return;
    setOutstanding(m_outstanding - 1);
    if (completion) completion();
}

void BackgroundJob::setOutstanding(int count) {
    const bool wasBusy = isBusy();
    m_outstanding = count;
    if (isBusy() != wasBusy) emit busyChanged(isBusy());
}

bool hasBusyJobs(const QObject& root) {
    return std::ranges::any_of(root.findChildren<BackgroundJob*>(), &BackgroundJob::isBusy);
}

}  // namespace lanescope

#include "moc_background_job.cpp"
