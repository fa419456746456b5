#include "widgets/bandwidth/bandwidth_results.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "core/report/cells.h"

namespace lanescope {

using report::Plot;

BandwidthResults::Curve& BandwidthResults::curveOf(int device, const QString& kernel) {
    const auto found = std::ranges::find_if(m_curves, [&](const Curve& curve) {
        return curve.device == device && curve.kernel == kernel.toStdString();
    });
    return found != m_curves.end() ? *found : m_curves.emplace_back(device, kernel.toStdString());
}

void BandwidthResults::add(const QByteArray& line) {
    const QJsonDocument json = QJsonDocument::fromJson(line);
    const QJsonValue sample = json["sample"];
    const QJsonValue run = json["run"];
    m_isEmulated = m_isEmulated || sample["emulated"].toBool() || run["emulated"].toBool();
    if (sample.isObject()) {
        Plot::Curve& curve = curveOf(sample["device"].toInt(), sample["function"].toString()).byTime;
        curve.x.push_back(sample["seconds"].toDouble() * 1e9);
        curve.y.push_back(sample["bytes_per_second"].toDouble());
    }
    for (const QJsonArray results = run["results"].toArray(); const QJsonValue result : results) {
        Curve& curve = curveOf(run["device"].toInt(), result["function"].toString());
        curve.bySize.x.push_back(run["array_bytes"].toDouble());
        curve.bySize.y.push_back(result["bytes_per_second"].toDouble());
        curve.meanRate =
            curve.bySize.y.back() * result["min_seconds"].toDouble() / result["mean_seconds"].toDouble(1);
    }
}

bool BandwidthResults::hasSeveralDevices() const {
    return std::ranges::any_of(
        m_curves, [this](const Curve& curve) { return curve.device != m_curves.front().device; });
}

Plot BandwidthResults::plot() const {
    const bool isOverTime =
        std::ranges::any_of(m_curves, [](const Curve& curve) { return !curve.byTime.x.empty(); });
    Plot plot{std::string(m_isEmulated ? "Emulated bandwidth" : "Bandwidth") +
                  (isOverTime ? " over time" : " by the size of an array"),
              Plot::Style::Points, isOverTime ? Plot::Unit::Time : Plot::Unit::Size, Plot::Unit::Rate};
    const bool isLabelled = hasSeveralDevices();
    for (const Curve& curve : m_curves) {
        // Seven curves for each device could not be told apart.
        if (isLabelled && curve.kernel != "Triad") continue;
        Plot::Curve& drawn = plot.curves.emplace_back(isOverTime ? curve.byTime : curve.bySize);
        drawn.name = isLabelled ? "Triad on device " + std::to_string(curve.device) : curve.kernel;
        drawn.color = seriesRgb(plot.curves.size() - 1);
    }
    return plot;
}

report::Table BandwidthResults::table() const {
    using namespace report;
    Table table{.columns = {textColumn("Kernel"),
                            {"Device"},
                            {"Array"},
                            {m_isEmulated ? "Best, emulated" : "Best"},
                            {"Mean"}}};
    const bool isLabelled = hasSeveralDevices();
    for (const Curve& curve : m_curves) {
        if (curve.bySize.x.empty()) continue;
        table.rows.push_back({{textCell(curve.kernel), isLabelled ? countCell(curve.device) : Cell{},
                               bytesCell(static_cast<std::uint64_t>(curve.bySize.x.back())),
                               rateCell(curve.bySize.y.back()), rateCell(curve.meanRate)}});
    }
    return table;
}

}  // namespace lanescope
