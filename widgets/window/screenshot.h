#pragma once

#include <QSize>
#include <QStringList>
#include <optional>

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
};

/// Draws the whole window once every view has finished, with default settings whatever the user's are. The
/// output appears whole or not at all. Throws Error.
void takeScreenshot(const WindowSetup& setup, const ScreenshotRequest& request);

}  // namespace lanescope
