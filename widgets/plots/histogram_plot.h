#pragma once

#include <QWidget>
#include <optional>

#include "core/analysis/statistics.h"

class QCPBars;
class QCPItemStraightLine;
class QCPItemText;
class QCustomPlot;

namespace lanescope {

/// How the durations of one name are spread. Only its source file sees QCustomPlot's large header.
class HistogramPlot : public QWidget {
public:
    struct Contents {
        Histogram histogram;
        QColor color;
        QString durationTitle;
        /// Shown in place of a histogram that has no bins.
        QString whyEmpty;
        /// The duration of the selected event, if it is one of these.
        std::optional<Time> marked;
    };

    HistogramPlot();

    const Contents& contents() const { return m_contents; }
    void setContents(Contents contents);

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void redraw();

    Contents m_contents;
    QCustomPlot* m_plot;
    QCPBars* m_bars;
    QCPItemStraightLine* m_marker;
    QCPItemText* m_whyEmpty;
};

}  // namespace lanescope
