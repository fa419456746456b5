#pragma once

// The files that are open as one trace.

#include <QStringList>

namespace lanescope {

/// As one entry of the list of recent files. That of a single file is its path.
QString joinPaths(const QStringList& paths);
QStringList splitPaths(const QString& entry);

/// As titleOfFiles().
QString describeFiles(const QStringList& paths);

}  // namespace lanescope
