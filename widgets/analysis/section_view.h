#pragma once

#include <QScrollArea>
#include <span>

#include "core/report/document.h"

namespace lanescope {

/// Shows sections of a report, with tables that sort and links that lead to the timeline.
class SectionView : public QScrollArea {
    Q_OBJECT

public:
    SectionView();

    /// All but the first get their titles. `origin` is the trace's start.
    void setSections(std::span<const report::Section> sections, Time origin);

signals:
    void linkActivated(const lanescope::report::Link& link);

private:
    QWidget* widgetOf(const report::Block& block, Time origin);
};

}  // namespace lanescope
