#pragma once

#include <QSize>
#include <QStringList>
#include <optional>

#include "core/trace/time_window.h"

namespace lanescope {

struct WindowSetup;

struct ScreenshotRequest {
    QString capture;
    /// Ends in .png or .svg.
    QString output;
    QSize size{1600, 1000};
    std::optional<std::uint64_t> launch;
    /// For the lane console of `launch`.
    QStringList laneCommands;
    /// They share the timeline of `capture`.
    QStringList furtherFiles;
    /// "window", "timeline" or a dock's title. That of the analysis may be followed by a colon and a subject.
    QString view = "window";
    /// The timeline shows it, and the docks are restricted to it.
    TimeWindow times;
    /// An earlier run, for the dock that compares.
    QString baseline;
};

/// Draws once every view has finished, with default settings whatever the user's are. The output appears
/// whole or not at all. Throws Error.
void takeScreenshot(const WindowSetup& setup, const ScreenshotRequest& request);

}  // namespace lanescope
