#pragma once

#include <QWidget>
#include <vector>

#include "core/lanes/lane_model.h"

namespace lanescope {

/// A whole wave at a glance: a cell for each lane, whose shape as well as its colour gives its state.
class LaneStrip : public QWidget {
    Q_OBJECT

public:
    LaneStrip();

    void setLanes(std::vector<LaneInfo> lanes, std::uint32_t selected);
    QRect cellOf(std::size_t lane) const;
    /// "5 active, 0 inactive, 59 unused".
    QString summary() const;

signals:
    void laneClicked(std::uint32_t lane);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    std::optional<std::uint32_t> laneAt(QPoint position) const;
    QString countOf(LaneState state) const;
    int legendWidth() const;

    std::vector<LaneInfo> m_lanes;
    std::uint32_t m_selected = 0;
};

}  // namespace lanescope
