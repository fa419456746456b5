#include "capture/guest/switch.h"

#include "capture/spool/guest.h"

namespace lanescope::guest {
namespace {

constinit std::atomic<bool> stopped = false;
constinit std::atomic<int> openRanges = 0;

}  // namespace

bool isRecording() {
    const spool::Recording* recording = spool::recording();
    return recording && !stopped && (recording->settings.range.empty() || openRanges > 0);
}

void startByProgram() {
    stopped = false;
}

void stopByProgram() {
    stopped = true;
}

bool isChosenRange(std::string_view name) {
    const spool::Recording* recording = spool::recording();
    return recording && !name.empty() && name == recording->settings.range;
}

void enterChosenRange() {
    ++openRanges;
}

void leaveChosenRange() {
    --openRanges;
}

}  // namespace lanescope::guest
