#pragma once

#include <Qt>

class QAbstractItemView;

namespace lanescope {

/// A model gives these for a name that it shows shortened.
inline constexpr int kFullNameRole = Qt::UserRole + 100;
inline constexpr int kMangledNameRole = Qt::UserRole + 101;

/// Adds a context menu that copies the current row (also Ctrl+C), all rows, or a name in full. Cells have
/// tabs between them, and none is a formula when it is pasted into a spreadsheet.
void addCopyActions(QAbstractItemView* view, const char* allRowsTitle = "Copy the &table");

}  // namespace lanescope
