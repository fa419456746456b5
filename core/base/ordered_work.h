#pragma once

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace lanescope {

/// How many threads this process can run at once.
unsigned usableCores();

/// Runs the tasks on all cores, the first ones first. What one throws is thrown here, once all have ended.
void runTogether(const std::vector<std::function<void()>>& tasks);

/// Prepares `count` pieces of work on all cores, and delivers them one at a time and in order.
///
/// `make` gives a workspace. `prepare(index, workspace)` fills one, and `deliver(index, workspace)` returns
/// whether to go on. Both run on any thread. What either throws ends the work, and is thrown here.
template <typename Workspace, typename Make, typename Prepare, typename Deliver>
void runInOrder(std::size_t count, Make make, Prepare prepare, Deliver deliver) {
    const std::size_t threadCount = std::clamp<std::size_t>(count, 1, usableCores());
    // Spare ones let a thread go on while an earlier piece is not ready.
    std::vector<std::unique_ptr<Workspace>> workspaces(2 * threadCount);
    std::vector<bool> isReady(workspaces.size());
    std::mutex mutex;
    std::condition_variable changed;
    std::size_t taken = 0;
    std::size_t delivered = 0;
    bool isDelivering = false;
    std::exception_ptr failure;

    const auto step = [&](std::unique_lock<std::mutex>& lock) {
        // Delivering comes first, since only one thread can do it.
        if (const std::size_t slot = delivered % isReady.size(); !isDelivering && isReady[slot]) {
            isDelivering = true;
            const std::size_t index = delivered;
            lock.unlock();
            const bool goesOn = deliver(index, *workspaces[slot]);
            lock.lock();
            isDelivering = isReady[slot] = false;
            delivered = goesOn ? delivered + 1 : count;
        } else if (taken < count && taken - delivered < workspaces.size()) {
            const std::size_t index = taken++;
            lock.unlock();
            std::unique_ptr<Workspace>& workspace = workspaces[index % workspaces.size()];
            if (!workspace) workspace = make();
            prepare(index, *workspace);
            lock.lock();
            isReady[index % isReady.size()] = true;
        } else {
            return changed.wait(lock);
        }
        changed.notify_all();
    };
    const auto work = [&] {
        std::unique_lock lock(mutex);
        try {
            while (delivered < count && !failure) step(lock);
        } catch (...) {
            if (!lock) lock.lock();
            if (!failure) failure = std::current_exception();
            changed.notify_all();
        }
    };
    {
        std::vector<std::jthread> helpers;
        try {
            while (helpers.size() + 1 < threadCount) helpers.emplace_back(work);
        } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work.
        }
        work();
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace lanescope
