#pragma once

#include <QImage>
#include <QWidget>

#include "widgets/buffers/shown_buffer.h"

namespace lanescope {

/// A buffer's rows as a picture: a heat map, or in its own colours if its elements have three numbers or
/// more.
class HeatMap : public QWidget {
    Q_OBJECT

public:
    HeatMap();

    /// `count` is the buffer's, whose last row may be short.
    void setGrid(ValueGrid grid, std::uint64_t count);
    const QImage& image() const { return m_image; }
    /// Where the image is drawn.
    QRectF imageRect() const;

signals:
    void elementClicked(quint64 index);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void render();
    QRgb colorOf(std::span<const double> values) const;
    std::optional<QPoint> cellAt(QPointF position) const;
    std::uint64_t firstElementOf(QPoint cell) const;
    void paintLegend(QPainter& painter) const;

    ValueGrid m_grid;
    std::uint64_t m_count = 0;
    ValueSummary m_range;
    QImage m_image;
    /// The cells with a NaN or an infinity, if they are few.
    std::vector<QPoint> m_marks;
};

}  // namespace lanescope
