#pragma once

#include <QWidget>

#include "core/report/document.h"

class QCustomPlot;
class QLabel;

namespace lanescope {

/// Shows a report's plot, with its values in a tooltip.
class SeriesPlot : public QWidget {
    Q_OBJECT

public:
    SeriesPlot();

    const report::Plot& contents() const { return m_contents; }
    void setContents(report::Plot contents);

signals:
    /// On an axis of time, the stretch between the points around a click, from the trace's start.
    void stretchClicked(lanescope::TimeRange stretch);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void redraw();
    QString describe(double x) const;

    report::Plot m_contents;
    QLabel* m_title;
    QLabel* m_legend;
    QCustomPlot* m_plot;
};

}  // namespace lanescope
