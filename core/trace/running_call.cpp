#include "core/trace/running_call.h"

#include <algorithm>
#include <charconv>

namespace lanescope {
namespace {

constexpr const char* kInCall = "in call";

}  // namespace

std::optional<RunningCall> runningCallOf(const Track& thread) {
    const auto found = thread.properties.find(kInCall);
    if (found == thread.properties.end()) return std::nullopt;
    const std::string& text = found->second;
    Time start = 0;
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), start);
    if (error != std::errc() || *rest != ' ') return std::nullopt;
    return RunningCall{{rest + 1, text.data() + text.size()}, std::clamp(start, kMinTime, kMaxTime)};
}

void setRunningCall(Track& thread, const std::optional<RunningCall>& call) {
    if (call) {
        thread.properties[kInCall] = std::to_string(call->start) + ' ' + std::string(call->name);
    } else {
        thread.properties.erase(kInCall);
    }
}

}  // namespace lanescope
