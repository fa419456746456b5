#pragma once

#include <QSize>
#include <QString>

class QWidget;

namespace lanescope {

inline constexpr QSize kSmallestWindowPicture(800, 500);
inline constexpr QSize kSmallestPicture(240, 120);
inline constexpr QSize kLargestPicture(8192, 8192);

/// Throws Error unless it ends in .png or .svg, and can be written.
void requirePicturePath(const QString& path);

/// The file appears whole or not at all. Throws Error.
void savePicture(QWidget& widget, const QString& path);

/// Runs the window until nothing within `root` is at work. It takes no input meanwhile.
void waitUntilIdle(const QWidget& root);

}  // namespace lanescope
