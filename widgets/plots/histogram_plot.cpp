#include "widgets/plots/histogram_plot.h"

#include "core/base/text.h"
#include "widgets/common/trace_context.h"
#include "widgets/plots/axis_style.h"

namespace lanescope {
namespace {

/// Ticks on whole numbers only, labelled as durations or as counts.
class WholeTicker : public QCPAxisTicker {
public:
    enum class Unit { Nanoseconds, Count };

    explicit WholeTicker(Unit unit) : m_unit(unit) { setTickCount(3); }

protected:
    double getTickStep(const QCPRange& range) override {
        double magnitude = 1;
        const double mantissa = getMantissa(range.size() / tickCount(), &magnitude);
        // Times are wide, so there must be no more of them than there is room for.
        const double least = m_unit == Unit::Count ? mantissa : mantissa * 1.3;
        m_step = std::max(pickClosest(least, {1, 2, 5, 10}) * magnitude, 1.0);
        return m_step;
    }

    int getSubTickCount(double) override { return 0; }

    QString getTickLabel(double tick, const QLocale&, QChar, int) override {
        if (tick < 0 || tick > static_cast<double>(kMaxTime)) return {};
        if (m_unit == Unit::Count) return QString::fromStdString(formatCount(std::llround(tick)));
        return formatTimestamp(std::llround(tick), std::llround(m_step));
    }

private:
    Unit m_unit;
    double m_step = 1;
};

}  // namespace

HistogramPlot::HistogramPlot()
    : m_plot(new QCustomPlot),
      m_bars(new QCPBars(m_plot->xAxis, m_plot->yAxis)),
      m_marker(new QCPItemStraightLine(m_plot)),
      m_whyEmpty(new QCPItemText(m_plot)) {
    m_whyEmpty->position->setType(QCPItemPosition::ptViewportRatio);
    m_whyEmpty->position->setCoords(0.5, 0.5);
    m_plot->xAxis->setTicker(QSharedPointer<WholeTicker>::create(WholeTicker::Unit::Nanoseconds));
    m_plot->yAxis->setTicker(QSharedPointer<WholeTicker>::create(WholeTicker::Unit::Count));
    m_plot->xAxis->grid()->setVisible(false);
    m_plot->axisRect()->setMinimumMargins({8, 12, 20, 8});
    m_plot->setMinimumHeight(fontMetrics().height() * 6);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_plot);
    redraw();
}

void HistogramPlot::setContents(Contents contents) {
    m_contents = std::move(contents);
    redraw();
}

void HistogramPlot::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) redraw();
}

void HistogramPlot::resizeEvent(QResizeEvent*) {
    m_plot->yAxis->ticker()->setTickCount(std::clamp(height() / fontMetrics().height() / 3 - 1, 1, 3));
    m_plot->xAxis->ticker()->setTickCount(
        std::max(width() / fontMetrics().horizontalAdvance("0000.000 000 ms"), 2));
}

void HistogramPlot::redraw() {
    const Histogram& histogram = m_contents.histogram;
    auto first = static_cast<double>(histogram.first);
    auto width = static_cast<double>(histogram.binWidth);
    if (histogram.counts.size() == 1) {
        // A lone duration gets an axis on its own scale, not one of single nanoseconds.
        width = std::max(width, first / 20);
        first -= width / 2;
    }
    const auto bins = static_cast<double>(histogram.counts.size());
    QVector<double> centres;
    QVector<double> counts;
    double highest = 1;
    for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
        if (histogram.counts[bin] == 0) continue;
        centres << first + (static_cast<double>(bin) + 0.5) * width;
        counts << static_cast<double>(histogram.counts[bin]);
        highest = std::max(highest, counts.last());
    }
    m_bars->setData(centres, counts, true);
    m_bars->setWidth(width * 0.86);
    m_bars->setBrush(m_contents.color);
    // The outline keeps a bin with a single outlier in sight beside one that holds millions.
    m_bars->setPen(m_contents.color);

    m_marker->setVisible(m_contents.marked.has_value());
    m_marker->setPen(QPen(theme().text, 1, Qt::DashLine));
    m_marker->point1->setCoords(static_cast<double>(m_contents.marked.value_or(0)), 0);
    m_marker->point2->setCoords(static_cast<double>(m_contents.marked.value_or(0)), 1);

    // Few bins, as of a kernel that ran once, would otherwise fill the plot as one slab.
    const double margin = width * std::max(1.0, (20 - bins) / 2);
    m_plot->xAxis->setRange(first - margin, first + bins * width + margin);
    m_plot->yAxis->setRange(0, highest * 1.1);
    m_plot->xAxis->setLabel(m_contents.durationTitle);
    m_plot->yAxis->setLabel("Count");
    m_whyEmpty->setText(histogram.counts.empty() ? m_contents.whyEmpty : QString());
    m_whyEmpty->setColor(theme().dimText);
    m_whyEmpty->setFont(font());
    replotInTheme(*m_plot, font(), !histogram.counts.empty());
}

}  // namespace lanescope
