#pragma once

// Scopes that keep the recorder's slow paths and the program from disturbing each other.

#include <pthread.h>

#include <cerrno>
#include <csignal>

namespace lanescope::spool {

class ErrnoGuard {
public:
    ErrnoGuard() = default;
    ErrnoGuard(const ErrnoGuard&) = delete;
    ErrnoGuard& operator=(const ErrnoGuard&) = delete;
    ~ErrnoGuard() { errno = m_saved; }

private:
    int m_saved = errno;
};

/// Holds off the thread's signal handlers and its cancellation, for a short while with a lock held. A handler
/// that forked or exited would otherwise wait for that lock for ever.
class Undisturbed {
public:
    Undisturbed() {
        sigset_t held;
        ::sigfillset(&held);
        // Blocked, these would kill the program and not reach its handler.
        for (const int fault : {SIGSEGV, SIGBUS, SIGSYS, SIGTRAP}) ::sigdelset(&held, fault);
        ::pthread_sigmask(SIG_BLOCK, &held, &m_mask);
        ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &m_cancellation);
    }
    ~Undisturbed() {
        ::pthread_setcancelstate(m_cancellation, nullptr);
        ::pthread_sigmask(SIG_SETMASK, &m_mask, nullptr);
    }
    Undisturbed(const Undisturbed&) = delete;
    Undisturbed& operator=(const Undisturbed&) = delete;

private:
    sigset_t m_mask{};
    int m_cancellation = 0;
};

}  // namespace lanescope::spool
