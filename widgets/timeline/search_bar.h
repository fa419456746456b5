#pragma once

#include <QWidget>
#include <memory>

#include "core/analysis/search.h"

class QLabel;
class QLineEdit;

namespace lanescope {

class BackgroundJob;
class TimelineView;
class TraceContext;

/// Finds events by a part of their name. The timeline dims the others.
class SearchBar : public QWidget {
public:
    SearchBar(TraceContext& context, TimelineView& timeline);

    void takeFocus();
    /// Selects the nearest match past the selected event, or else past the edge of the selected range or of
    /// the view.
    void step(NameSearch::Direction direction);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void search();

    TraceContext& m_context;
    TimelineView& m_timeline;
    BackgroundJob* m_job;
    QLineEdit* m_text;
    QLabel* m_count;
    /// Null without a text.
    std::shared_ptr<const NameSearch> m_search;
};

}  // namespace lanescope
