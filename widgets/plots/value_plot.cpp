#include "widgets/plots/value_plot.h"

#include <QBoxLayout>
#include <cmath>

#include "widgets/plots/axis_style.h"

namespace lanescope {
namespace {

/// QCustomPlot refuses a range that is empty, or beyond this.
QCPRange rangeAround(double least, double greatest) {
    constexpr double kLimit = 1e240;
    least = std::clamp(least, -kLimit, kLimit);
    greatest = std::clamp(greatest, -kLimit, kLimit);
    const double margin = greatest > least ? (greatest - least) / 12 : std::max(std::abs(least) / 12, 1.0);
    return {least - margin, greatest + margin};
}

}  // namespace

ValuePlot::ValuePlot() : m_plot(new QCustomPlot) {
    m_plot->xAxis->grid()->setVisible(false);
    m_plot->xAxis->setNumberPrecision(11);
    m_plot->axisRect()->setMinimumMargins({8, 12, 24, 8});
    m_plot->axisRect()->setRangeDrag(Qt::Horizontal);
    m_plot->axisRect()->setRangeZoom(Qt::Horizontal);
    m_plot->axisRect()->setRangeZoomFactor(0.6);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_plot);
    connect(m_plot->xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this, &ValuePlot::followRange);
    connect(m_plot, &QCustomPlot::mouseDoubleClick, this, [this](const QMouseEvent* event) {
        const double index =
            std::clamp(m_plot->xAxis->pixelToCoord(event->position().x()), 0.0, static_cast<double>(m_count));
        if (m_count > 0) emit elementClicked(std::llround(index));
    });
    redraw();
}

void ValuePlot::clear() {
    m_bins = {};
    m_count = 0;
    m_counts.clear();
    redraw();
}

void ValuePlot::setBins(ValueBins bins, std::uint64_t count) {
    m_bins = std::move(bins);
    const QSignalBlocker blocker(m_plot->xAxis);
    if (std::exchange(m_count, count) == 0) m_plot->xAxis->setRange(-0.5, static_cast<double>(count) - 0.5);
    redraw();
}

void ValuePlot::setCounts(std::vector<std::uint64_t> counts, const ValueSummary& summary) {
    m_counts = std::move(counts);
    m_summary = summary;
    redraw();
}

void ValuePlot::followRange() {
    if (m_count == 0) return;
    const auto count = static_cast<double>(m_count);
    QCPRange range = m_plot->xAxis->range();
    if (range.size() < 4) range = {range.center() - 2, range.center() + 2};
    range = range.bounded(-0.5, count - 0.5);
    const QSignalBlocker blocker(m_plot->xAxis);
    m_plot->xAxis->setRange(range);
    emit rangeWanted(static_cast<quint64>(std::max(range.lower, 0.0)), static_cast<quint64>(range.upper + 2));
}

void ValuePlot::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) redraw();
}

void ValuePlot::redraw() {
    m_plot->clearPlottables();
    m_plot->clearItems();
    for (const auto interaction : {QCP::iRangeDrag, QCP::iRangeZoom})
        m_plot->setInteraction(interaction, m_count > 0);
    if (!m_bins.bins.empty()) drawBins();
    if (!m_counts.empty()) drawCounts();
    replotInTheme(*m_plot, font(), m_plot->plottableCount() > 0);
}

void ValuePlot::drawBins() {
    constexpr std::size_t kMostDots = 128;
    QCPGraph* lows = m_plot->addGraph();
    QCPGraph* highs = m_plot->addGraph();
    QCPGraph* means = m_plot->addGraph();
    ValueSummary all;
    for (std::size_t i = 0; i < m_bins.bins.size(); ++i) {
        const ValueSummary& bin = m_bins.bins[i];
        const double x =
            static_cast<double>(m_bins.first + i * m_bins.width) + static_cast<double>(m_bins.width - 1) / 2;
        all.add(bin);
        means->addData(x, bin.mean().value_or(qQNaN()));
        if (m_bins.width > 1 && bin.finite > 0) {
            lows->addData(x, bin.least);
            highs->addData(x, bin.greatest);
        }
        if (bin.nans + bin.infinities == 0) continue;
        auto* mark = new QCPItemStraightLine(m_plot);
        mark->point1->setCoords(x, 0);
        mark->point2->setCoords(x, 1);
        mark->setPen(bin.nans > 0 ? theme().error : theme().keyword);
    }
    const QColor band = blend(theme().accent, theme().base, 0.35F);
    for (QCPGraph* edge : {lows, highs}) edge->setPen(band);
    highs->setBrush(band);
    if (m_bins.width > 1) highs->setChannelFillGraph(lows);
    means->setPen(theme().accent);
    if (m_bins.bins.size() <= kMostDots) means->setScatterStyle({QCPScatterStyle::ssDisc, theme().accent, 5});
    m_plot->yAxis->setRange(all.finite > 0 ? rangeAround(all.least, all.greatest) : QCPRange(0, 1));
    m_plot->xAxis->setLabel(
        m_bins.width > 1 ? QString("Index; the range and the mean of each %1 elements").arg(m_bins.width)
                         : "Index");
}

void ValuePlot::drawCounts() {
    auto* bars = new QCPBars(m_plot->xAxis, m_plot->yAxis);
    const QCPRange range = rangeAround(m_summary.least, m_summary.greatest);
    const auto count = static_cast<double>(m_counts.size());
    const double step = m_summary.greatest / count - m_summary.least / count;
    for (std::size_t i = 0; i < m_counts.size(); ++i) {
        if (m_counts[i] > 0)
            bars->addData(m_summary.least + (static_cast<double>(i) + 0.5) * step,
                          static_cast<double>(m_counts[i]));
    }
    bars->setWidth((step > 0 ? step : range.size() / 20) * 0.8);
    bars->setBrush(theme().accent);
    // The outline keeps a single outlier in sight beside millions.
    bars->setPen(theme().accent);
    m_plot->xAxis->setNumberPrecision(6);
    m_plot->xAxis->setRange(range);
    m_plot->yAxis->setRange(0, static_cast<double>(std::ranges::max(m_counts)) * 1.1);
    m_plot->xAxis->setLabel(
        m_summary.nans + m_summary.infinities > 0 ? "Value; NaNs and infinities are left out" : "Value");
    m_plot->yAxis->setLabel("Count");
}

}  // namespace lanescope

#include "moc_value_plot.cpp"
