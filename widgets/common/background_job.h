#pragma once

// Slow work, off the window's thread.
//
// A job owns one thread, which runs its tasks in order. A task returns a completion: a function that then
// runs on the window's thread, unless a newer request has replaced the task or the job is gone. So a task may
// capture `this` for its completion to use, but must itself touch only values that it owns or that are
// immutable.

#include <QObject>
#include <functional>
#include <memory>
#include <stop_token>

namespace lanescope {

class BackgroundJob : public QObject {
    Q_OBJECT

public:
    using Completion = std::function<void()>;
    using Task = std::function<Completion(const std::stop_token&)>;

    explicit BackgroundJob(QObject* parent);
    /// Stops the running task, and waits for it.
    ~BackgroundJob() override;

    /// Cancels all earlier tasks: the newest request wins.
    void start(Task task);

    /// Runs the task after the earlier ones.
    void enqueue(Task task);

    /// Asks all tasks to stop, and still delivers what they return.
    void interrupt();

    /// Asks all tasks to stop, and drops what they return.
    void cancel();

    /// Whether a completion is still to come.
    bool isBusy() const { return m_outstanding > 0; }

signals:
    void busyChanged(bool busy);
    /// A task threw.
    void failed(const QString& message);

private:
    struct Queue;

    void work(const std::stop_token& closing);
    Completion run(const Task& task, const std::stop_token& stop);
    void deliver(quint64 generation, const Completion& completion);
    void dropTasks();
    void setOutstanding(int count);

    std::unique_ptr<Queue> m_queue;
    std::stop_source m_stop;
    quint64 m_generation = 0;
    int m_outstanding = 0;
};

/// Whether any job among the descendants of `root` is busy.
bool hasBusyJobs(const QObject& root);

}  // namespace lanescope
