#include "widgets/timeline/counter_painter.h"

#include <QPainter>
#include <cmath>

#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"

namespace lanescope {

void paintCounter(QPainter& painter, const TimelineScene& scene, const TrackLayout::Band& band,
                  const Trace& trace, const QColor& color) {
    const std::span<const DrawItem> samples = scene.frame.items(band.track, 0);
    if (samples.empty()) return;
    double low = 0;
    double high = 0;
    for (const DrawItem& sample : samples) {
        if (std::isfinite(sample.lowest)) low = std::min<double>(low, sample.lowest);
        if (std::isfinite(sample.highest)) high = std::max<double>(high, sample.highest);
    }
    const int top = scene.toViewY(band.top) + TrackLayout::kPadding;
    const int height = band.height - 2 * TrackLayout::kPadding;
    const auto yOf = [&](double value) {
        const double share =
            high > low && !std::isnan(value) ? (std::clamp(value, low, high) - low) / (high - low) : 0;
        return top + static_cast<int>(std::lround((1 - share) * height));
    };
    const auto fill = [&](int left, int right, double from, double to, const QColor& shade) {
        const int upper = yOf(std::max(from, to));
        painter.fillRect(left, upper, std::max(right - left, 1), yOf(std::min(from, to)) - upper + 1, shade);
    };
    const QColor tint = blend(color, theme().base, 0.35F);
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const DrawItem& sample = samples[i];
        const int left = scene.xOf(sample.start);
        const int right = scene.xOf(i + 1 < samples.size() ? samples[i + 1].start : trace.span().end);
        fill(left, right, 0, sample.latest, tint);
        fill(left, right, sample.latest, sample.latest, color);
        // A fold shows its whole swing, so that no spike is hidden.
        const float before = i > 0 ? samples[i - 1].latest : sample.latest;
        fill(left, scene.xOf(sample.end), std::min(before, sample.lowest), std::max(before, sample.highest),
             color);
    }
    const QString label = formatSample(shownTrack(trace, scene.counters, band.track), high > 0 ? high : low);
    const QRect plate(scene.trackArea().left() + 2, top, painter.fontMetrics().horizontalAdvance(label) + 8,
                      painter.fontMetrics().height());
    QColor veil = theme().base;
    veil.setAlpha(190);
    painter.fillRect(plate, veil);
    painter.setPen(theme().dimText);
    painter.drawText(plate, Qt::AlignCenter, label);
}

}  // namespace lanescope
