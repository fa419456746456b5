#pragma once

// Bookmarks are kept in the user's own folder, since a trace may lie where nothing can be written. Their file
// is named by the trace's content, so they follow a trace that is moved or renamed. docs/window.md has the
// format.

#include <QStringList>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope {

struct Bookmark {
    /// It has no length for an instant.
    TimeRange range{0, 0};
    QString note;

    friend bool operator==(const Bookmark&, const Bookmark&) = default;
};

/// The same for a recording while it grows and when it is finished. It reads the ends of other files.
QString bookmarkFileName(const Trace& trace, const QStringList& paths);

/// None if there is no such file. Throws Error if it cannot be read, or is of a later version.
std::vector<Bookmark> readBookmarks(const QString& path);

/// Replaces the file, or leaves it as it was and throws Error. `paths` only tell people what it belongs to.
void writeBookmarks(const QString& path, const std::vector<Bookmark>& bookmarks, const QStringList& paths);

}  // namespace lanescope
