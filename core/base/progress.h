#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <stop_token>

#include "core/base/error.h"

namespace lanescope {

/// One stage of long work: it tells how far that is, and ends it if asked to.
class Progress {
public:
    /// Is given the share done of all the work, from 0 to 1.
    using Listener = std::function<void(double)>;

    Progress() = default;
    /// `listener` must outlive this and its parts.
    Progress(std::stop_token stop, const Listener& listener)
        : m_stop(std::move(stop)), m_listener(listener ? &listener : nullptr) {}

    /// The stage that runs between these shares of this one.
    Progress part(double from, double to) const {
        Progress stage = *this;
        stage.m_from = m_from + from * m_length;
        stage.m_length = (to - from) * m_length;
        return stage;
    }

    /// For a stage whose share is not known. It can still be ended.
    Progress withoutReports() const {
        Progress stage = *this;
        stage.m_listener = nullptr;
        return stage;
    }

    /// Throws Cancelled.
    void reach(double share) const {
        if (m_stop.stop_requested()) throw Cancelled();
        if (m_listener) (*m_listener)(m_from + std::clamp(share, 0.0, 1.0) * m_length);
    }
    void reach(std::uint64_t done, std::uint64_t total) const { reach(shareOf(done, total)); }

    const std::stop_token& stop() const { return m_stop; }

    static double shareOf(std::uint64_t done, std::uint64_t total) {
        return static_cast<double>(done) / static_cast<double>(std::max<std::uint64_t>(total, 1));
    }

private:
    std::stop_token m_stop;
    const Listener* m_listener = nullptr;
    double m_from = 0;
    double m_length = 1;
};

}  // namespace lanescope
