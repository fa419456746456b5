#pragma once

// Runs whole dispatches. Work-groups start in order and mostly run to their end. One that waits on memory or
// runs for long is set aside while others start, so that locks and waits between work-groups make progress.

#include <memory>
#include <optional>
#include <stop_token>

#include "core/base/progress.h"
#include "core/interpreter/dispatch.h"
#include "core/interpreter/fault.h"

namespace lanescope::interpreter {

enum class Order {
    Forward,
    /// The last work-group first, and in each its last wave first. A kernel whose result differs between the
    /// two orders depends on the order.
    Reversed,
};

/// Runs a dispatch on the calling thread, the same way every time. Returns the fault that stopped it, if any.
/// `listener` is told the share of the work-groups that have started. Throws Cancelled.
std::optional<Fault> runInOrder(const Dispatch& dispatch, Order order = Order::Forward,
                                const std::stop_token& stop = {}, const Progress::Listener& listener = {});

/// Spreads work-groups over threads, which start when first needed and then stay. Several threads may each
/// run a dispatch at once. Each works on its own as well, so that no dispatch waits for another to end.
class Scheduler {
public:
    /// `threads` includes the caller of run(); 0 means one for each processor that the process may use.
    explicit Scheduler(unsigned threads = 0);
    /// No run() may be in progress.
    ~Scheduler();
    Scheduler(const Scheduler&) = delete;
    Scheduler& operator=(const Scheduler&) = delete;

    /// Returns the fault that stopped the dispatch, if any. Throws Cancelled. In every case, no thread is
    /// still running the dispatch afterwards.
    std::optional<Fault> run(const Dispatch& dispatch, const std::stop_token& stop = {});

private:
    class Pool;
    std::unique_ptr<Pool> m_pool;
};

}  // namespace lanescope::interpreter
