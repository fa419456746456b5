#pragma once

#include "core/trace/event.h"
#include "widgets/common/panel.h"

namespace lanescope {

class Bookmarks;

class BookmarksView : public Panel {
    Q_OBJECT

public:
    explicit BookmarksView(Bookmarks& bookmarks);

    /// Opens that row's note for typing.
    void editNote(int row);

signals:
    /// A row was clicked.
    void chosen(lanescope::TimeRange range);

private:
    QTableView* m_table;
};

}  // namespace lanescope
