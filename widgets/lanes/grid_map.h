#pragma once

#include <QWidget>

#include "widgets/lanes/lane_snapshot.h"

namespace lanescope {

/// The launch's work-groups, and below them the waves of the selected one. Where there are too many to draw,
/// a cell stands for several.
class GridMap : public QWidget {
    Q_OBJECT

public:
    GridMap();

    void setSnapshot(std::shared_ptr<const LaneSnapshot> snapshot);
    QRectF cellOf(Dim3 group) const;
    QRectF cellOfWave(std::uint32_t index) const;

signals:
    void waveClicked(lanescope::Dim3 group, std::uint32_t index);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    /// The groups in their order, in rows. A row is the grid's, unless that has only one.
    struct Layout {
        std::uint64_t columns = 1;
        std::uint64_t rows = 1;
        QSizeF pitch;
    };

    bool hasGrid() const {
        return m_snapshot && m_snapshot->shape.grid.volume() > 0 && m_snapshot->shape.waveSize > 0;
    }
    QRectF area() const;
    Layout layOut() const;
    std::uint32_t waveCount() const;
    std::optional<Dim3> groupAt(QPointF point) const;
    void paintGroups(QPainter& painter) const;

    std::shared_ptr<const LaneSnapshot> m_snapshot;
};

}  // namespace lanescope
