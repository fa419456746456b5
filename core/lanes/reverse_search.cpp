#include "core/lanes/reverse_search.h"

#include <algorithm>
#include <ranges>

#include "core/interpreter/op.h"

namespace lanescope::lanes {
namespace {

// The past is searched in stretches that grow, so that the cost follows the distance.
constexpr Tick kFirstStretch = 1 << 12;
constexpr Tick kLongestStretch = 1 << 20;

class Scanner final : public interpreter::Observer {
public:
    Scanner(const Timeline& timeline, StopFinder* finder, std::optional<WaveKey> wave)
        : m_timeline(timeline), m_finder(finder), m_wave(wave) {}

    void beforeInstruction(const interpreter::WorkGroup& group, const interpreter::Wave& wave,
                           const interpreter::Op& op) override {
        if (op.continuesInstruction) return;
        const bool isFollowed = m_wave == WaveKey{group.id(), wave.index};
        if (isFollowed) m_points.emplace_back(wave, m_timeline.nowWithin(wave));
        if (m_finder == nullptr) return;
        m_finder->beforeInstruction(group, wave, op);
        if (isFollowed || !m_wave) m_finder->checkBreakpoints(group, wave, m_timeline.nowWithin(wave));
    }
    void beforeAccess(const interpreter::MemoryAccess& access) override {
        if (m_finder != nullptr) m_finder->beforeAccess(access);
    }
    void afterInstruction() override {
        if (m_finder != nullptr) m_finder->afterInstruction();
    }

    const std::vector<WavePoint>& points() const { return m_points; }

private:
    const Timeline& m_timeline;
    StopFinder* m_finder;
    std::optional<WaveKey> m_wave;
    std::vector<WavePoint> m_points;
};

}  // namespace

Landing goBackwards(Timeline& timeline, StopFinder& finder, ThreadNumber thread, StepGoal* goal,
                    const std::stop_token& stop) {
    const WavePosition position = timeline.waves().numbering().positionOf(thread);
    const std::optional<WaveKey> wave =
        goal != nullptr ? std::optional(timeline.waves().keyOf(thread)) : std::nullopt;
    const auto hitComesFirst = [&] {
        return finder.hit() && (goal == nullptr || !goal->best() || goal->best()->tick <= finder.hit()->tick);
    };
    Tick first = goal != nullptr ? timeline.now() : timeline.earliest();
    bool isSettled = goal == nullptr && finder.addresses().empty() && !finder.hasWatchpoints();
    for (Tick end = timeline.now(), length = kFirstStretch; !isSettled && !hitComesFirst();
         length = std::min(length * 4, kLongestStretch)) {
        if (goal != nullptr) {
            const std::optional<Tick> last = timeline.lastActivity(position, end);
            if (!last) break;
            if (!finder.hasWatchpoints()) end = *last;
        }
        if (end <= timeline.earliest()) break;
        const Tick begin = end - std::min(length, end - timeline.earliest());
        timeline.rewind(begin, stop);
        Scanner scanner(timeline, finder.hit() ? nullptr : &finder, wave);
        timeline.play(std::exchange(end, begin), &scanner, stop);
        if (scanner.points().empty()) continue;
        first = scanner.points().front().tick;
        isSettled = std::ranges::any_of(std::views::reverse(scanner.points()),
                                        [&](const WavePoint& point) { return goal->isSettledBy(point); });
    }
    Landing landing{hitComesFirst() ? finder.hit() : std::nullopt,
                    goal != nullptr ? goal->best() : std::nullopt};
    timeline.rewind(std::max(landing.hit    ? landing.hit->tick
                             : landing.goal ? landing.goal->tick
                                            : first,
                             timeline.earliest()),
                    stop);
    return landing;
}

}  // namespace lanescope::lanes
