#include "widgets/plots/series_plot.h"

#include <QToolTip>

#include "core/base/text.h"
#include "widgets/common/plain_text.h"
#include "widgets/plots/axis_style.h"

namespace lanescope {
namespace {

using report::Plot;

void setUpAxis(QCPAxis* axis, double least, double most, Plot::Unit unit, int tickCount) {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const std::vector<double> ticks = report::ticksOf(least, most, unit, std::max(tickCount, 2));
    const double step = ticks.size() > 1 ? ticks[1] - ticks[0] : (most - least) / 10;
    for (const double tick : ticks) ticker->addTick(tick, displayText(report::formatValue(tick, unit, step)));
    axis->setScaleType(unit == Plot::Unit::Size ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis->setTicker(ticker);
    axis->setRange(least, most);
}

/// The point whose value holds at `x`, or that is nearest. The curve has points.
std::size_t pointAt(const Plot::Curve& curve, Plot::Style style, double x) {
    const auto next = static_cast<std::size_t>(std::ranges::upper_bound(curve.x, x) - curve.x.begin());
    if (next == 0) return 0;
    const bool isNearer =
        style == Plot::Style::Points && next < curve.x.size() && curve.x[next] - x < x - curve.x[next - 1];
    return isNearer ? next : next - 1;
}

}  // namespace

SeriesPlot::SeriesPlot() : m_title(new ElidedLabel), m_legend(new QLabel), m_plot(new QCustomPlot) {
    m_title->setFont(headingFont(font()));
    m_legend->setTextFormat(Qt::RichText);
    m_legend->setWordWrap(true);
    m_legend->setProperty("role", "dim");
    m_plot->xAxis->grid()->setVisible(false);
    m_plot->axisRect()->setMinimumMargins({8, 10, 30, 4});
    m_plot->setMinimumHeight(fontMetrics().height() * 5);
    m_plot->installEventFilter(this);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    for (QLabel* label : {m_title, m_legend}) label->setContentsMargins(8, 2, 8, 2);
    column->addWidget(m_title);
    column->addWidget(m_plot, 1);
    column->addWidget(m_legend);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    redraw();
}

void SeriesPlot::setContents(Plot contents) {
    m_contents = std::move(contents);
    redraw();
}

void SeriesPlot::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) redraw();
}

void SeriesPlot::resizeEvent(QResizeEvent*) {
    redraw();
}

void SeriesPlot::redraw() {
    m_plot->clearGraphs();
    for (const Plot::Curve& curve : report::drawnCurves(m_contents)) {
        constexpr std::size_t kMostMarked = 64;
        QCPGraph* graph = m_plot->addGraph();
        const QColor color = QColor::fromRgb(curve.color);
        graph->setData({curve.x.begin(), curve.x.end()}, {curve.y.begin(), curve.y.end()}, true);
        graph->setLineStyle(m_contents.style == Plot::Style::Points ? QCPGraph::lsLine
                                                                    : QCPGraph::lsStepLeft);
        graph->setPen(m_contents.style == Plot::Style::Stack ? QPen(Qt::transparent) : QPen(color, 1.5));
        if (m_contents.style == Plot::Style::Stack) graph->setBrush(color);
        if (m_contents.style == Plot::Style::Points && curve.x.size() <= kMostMarked)
            graph->setScatterStyle({QCPScatterStyle::ssDisc, color, 5});
    }
    const report::Bounds bounds = report::boundsOf(m_contents);
    setUpAxis(m_plot->xAxis, bounds.left, bounds.right, m_contents.xUnit,
              width() / fontMetrics().horizontalAdvance("0000.000 000 ms"));
    setUpAxis(m_plot->yAxis, 0, bounds.top, m_contents.yUnit,
              std::min(height() / (3 * fontMetrics().height()), 6));
    replotInTheme(*m_plot, font(), !m_contents.curves.empty());

    QStringList entries;
    for (const Plot::Curve& curve : m_contents.curves) {
        if (curve.name.empty()) continue;
        entries << "<span style='color:" + QColor::fromRgb(curve.color).name() + "'>■</span>&nbsp;" +
                       displayText(elided(curve.name, 80)).toHtmlEscaped().replace(' ', "&nbsp;");
    }
    m_legend->setText(entries.join(" &nbsp; "));
    m_legend->setVisible(!entries.isEmpty());
    m_title->setText(displayText(m_contents.title));
    m_title->setVisible(!m_contents.title.empty());
}

QString SeriesPlot::describe(double x) const {
    const report::Bounds bounds = report::boundsOf(m_contents);
    QStringList lines;
    for (const Plot::Curve& curve : m_contents.curves) {
        if (curve.x.empty()) continue;
        const std::size_t point = pointAt(curve, m_contents.style, x);
        lines << displayText(
            (curve.name.empty() ? "" : curve.name + ": ") +
            report::formatValue(curve.y[point], m_contents.yUnit) + " at " +
            report::formatValue(curve.x[point], m_contents.xUnit, (bounds.right - bounds.left) / 1000));
    }
    return lines.join('\n');
}

bool SeriesPlot::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), plainToolTip(describe(m_plot->xAxis->pixelToCoord(help->x()))),
                           m_plot);
        return true;
    }
    if (event->type() == QEvent::MouseButtonRelease && m_contents.xUnit == Plot::Unit::Time &&
        !m_contents.curves.empty() && m_contents.curves.front().x.size() > 1) {
        const Plot::Curve& curve = m_contents.curves.front();
        const double x = m_plot->xAxis->pixelToCoord(static_cast<QMouseEvent*>(event)->position().x());
        const std::size_t point = std::min(pointAt(curve, Plot::Style::Steps, x), curve.x.size() - 2);
        emit stretchClicked({std::llround(curve.x[point]), std::llround(curve.x[point + 1])});
    }
    return false;
}

}  // namespace lanescope

#include "moc_series_plot.cpp"
