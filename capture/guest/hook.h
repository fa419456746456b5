#pragma once

// What a function means beyond its arguments is the business of its hook: a structure that the wrapper makes
// from the parameters, and runs around the program's own calls only. It has any of these:
//
//     before(call)
//     after(call)          if the call succeeded
//     afterFailure(call)
//     kGate                how the call takes turns with dumping
//     kOnlyWhenRecorded    if true, it tracks no state, and is skipped while recording is off

#include <algorithm>
#include <type_traits>

#include "capture/guest/call.h"

namespace lanescope::guest {

/// Runs `step` so that the program sees neither an exception nor a change of errno.
void runGuarded(void (*step)(void* hook, Call& call), void* hook, Call& call);

template <class T>
inline constexpr Gate kGateOf = Gate::None;
template <class T>
    requires requires { T::kGate; }
inline constexpr Gate kGateOf<T> = T::kGate;

template <class T>
inline constexpr bool kRunsOnlyWhenRecorded = requires { requires T::kOnlyWhenRecorded; };

/// Two hooks as one. The second runs inside the first.
template <class Outer, class Inner>
struct Both {
    static constexpr Gate kGate = std::max(kGateOf<Outer>, kGateOf<Inner>);
    Outer outer;
    Inner inner;

    void before(auto& call) {
        if constexpr (requires { outer.before(call); })
            if (runs<Outer>(call)) outer.before(call);
        if constexpr (requires { inner.before(call); })
            if (runs<Inner>(call)) inner.before(call);
    }
    void after(auto& call) {
        if constexpr (requires { inner.after(call); })
            if (runs<Inner>(call)) inner.after(call);
        if constexpr (requires { outer.after(call); })
            if (runs<Outer>(call)) outer.after(call);
    }
    void afterFailure(auto& call) {
        if constexpr (requires { inner.afterFailure(call); })
            if (runs<Inner>(call)) inner.afterFailure(call);
        if constexpr (requires { outer.afterFailure(call); })
            if (runs<Outer>(call)) outer.afterFailure(call);
    }

private:
    template <class T>
    static bool runs(const Call& call) {
        return !kRunsOnlyWhenRecorded<T> || call.isRecorded();
    }
};

template <class Outer, class Inner>
Both(Outer, Inner) -> Both<Outer, Inner>;

/// Refers to a hook of any type whose steps take an `ApiCall&`.
template <class ApiCall>
class Hook {
public:
    template <class T>
        requires(!std::is_same_v<std::remove_cvref_t<T>, Hook>)
    explicit Hook(T&& hook) : m_hook(&hook), m_kind(&kKind<std::remove_cvref_t<T>>) {}

    const Hook* get() const { return this; }
    Gate gate() const { return m_kind->gate; }
    void before(ApiCall& call) const { run(m_kind->before, call); }
    void after(ApiCall& call) const { run(call.succeeded() ? m_kind->after : m_kind->afterFailure, call); }

private:
    using Step = void (*)(void* hook, Call& call);

    struct Kind {
        Step before = nullptr;
        Step after = nullptr;
        Step afterFailure = nullptr;
        Gate gate = Gate::None;
        bool onlyWhenRecorded = false;
    };

    template <class T>
    static consteval Kind describe() {
        Kind kind{.gate = kGateOf<T>, .onlyWhenRecorded = kRunsOnlyWhenRecorded<T>};
        if constexpr (requires(T& it, ApiCall& call) { it.before(call); }) {
            kind.before = [](void* it, Call& call) {
                static_cast<T*>(it)->before(static_cast<ApiCall&>(call));
            };
        }
        if constexpr (requires(T& it, ApiCall& call) { it.after(call); }) {
            kind.after = [](void* it, Call& call) {
                static_cast<T*>(it)->after(static_cast<ApiCall&>(call));
            };
        }
        if constexpr (requires(T& it, ApiCall& call) { it.afterFailure(call); }) {
            kind.afterFailure = [](void* it, Call& call) {
                static_cast<T*>(it)->afterFailure(static_cast<ApiCall&>(call));
            };
        }
        return kind;
    }

    template <class T>
    static constexpr Kind kKind = describe<T>();

    void run(Step step, ApiCall& call) const {
        if (step && (call.isRecorded() || !m_kind->onlyWhenRecorded)) runGuarded(step, m_hook, call);
    }

    void* m_hook;
    const Kind* m_kind;
};

}  // namespace lanescope::guest
