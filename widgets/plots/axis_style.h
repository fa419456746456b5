#pragma once

#include <qcustomplot.h>

#include "widgets/common/theme.h"

namespace lanescope {

inline void styleAxis(QCPAxis* axis, const QFont& font) {
    axis->setBasePen(theme().border);
    axis->setTickPen(theme().border);
    axis->setTickLength(0, 3);
    axis->setTickLabelColor(theme().dimText);
    axis->setTickLabelFont(font);
    axis->setLabelColor(theme().dimText);
    axis->setLabelFont(font);
    axis->grid()->setPen(theme().raised);
    axis->grid()->setZeroLinePen(Qt::NoPen);
}

/// Draws the plot in the current theme. One with no data has no axes or grid.
inline void replotInTheme(QCustomPlot& plot, const QFont& font, bool hasData) {
    for (QCPAxis* axis : {plot.xAxis, plot.yAxis}) {
        styleAxis(axis, font);
        axis->setVisible(hasData);
    }
    plot.yAxis->grid()->setVisible(hasData);
    plot.setBackground(theme().base);
    plot.replot();
}

}  // namespace lanescope
