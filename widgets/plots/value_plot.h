#pragma once

#include <QWidget>

#include "core/buffers/overview.h"

class QCustomPlot;

namespace lanescope {

/// A buffer's values along their indexes, or how they are spread. Along the indexes, the wheel zooms, a drag
/// pans, and a double click leads to an element.
class ValuePlot : public QWidget {
    Q_OBJECT

public:
    ValuePlot();

    /// `count` is the whole buffer's.
    void setBins(ValueBins bins, std::uint64_t count);
    /// For equal steps from the summary's least value to its greatest.
    void setCounts(std::vector<std::uint64_t> counts, const ValueSummary& summary);
    void clear();

    const ValueBins& bins() const { return m_bins; }
    const std::vector<std::uint64_t>& counts() const { return m_counts; }

signals:
    void rangeWanted(quint64 first, quint64 end);
    void elementClicked(quint64 index);

protected:
    void changeEvent(QEvent* event) override;

private:
    void redraw();
    void drawBins();
    void drawCounts();
    void followRange();

    QCustomPlot* m_plot;
    ValueBins m_bins;
    std::uint64_t m_count = 0;
    std::vector<std::uint64_t> m_counts;
    ValueSummary m_summary;
};

}  // namespace lanescope
