#pragma once

#include "widgets/common/panel.h"

class QComboBox;
class QLineEdit;
class QToolButton;

namespace lanescope {

class BackgroundJob;
class EventTable;
class TraceContext;

/// Every event of the selected range, filtered and sorted in the background.
class EventsView : public Panel {
public:
    explicit EventsView(TraceContext& context);

    /// Shows the events of any kind whose name contains `text`.
    void filterByName(const QString& text);
    void focusFilter();

private:
    /// What the controls show.
    struct Choices {
        QString text;
        int kinds = 0;
        int column = 0;
        Qt::SortOrder order = Qt::AscendingOrder;
    };

    void openTrace();
    void showEmptiness();
    void runQuery();
    void cancelQuery();
    void refresh();

    TraceContext& m_context;
    BackgroundJob* m_job;
    QLineEdit* m_filter;
    QComboBox* m_kinds;
    QLabel* m_count;
    QToolButton* m_cancel;
    EventTable* m_table;
    /// Those of the list in the table.
    Choices m_shown;
    /// Whether the table still shows the list of another query.
    bool m_queryIsNew = true;
};

}  // namespace lanescope
