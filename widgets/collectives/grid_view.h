#pragma once

#include <QWidget>

#include "widgets/collectives/grid_painter.h"

namespace lanescope {

class BackgroundJob;

/// A heat map of any size, which the wheel zooms and a drag moves. Its cells are worked out in the
/// background.
class GridView : public QWidget {
    Q_OBJECT

public:
    GridView();

    /// It keeps its zoom if the new one has the same shape.
    void setSource(GridSource source);
    /// Brings it into sight, and emits nothing.
    void setChosen(std::optional<GridPlace> place);
    std::optional<GridPlace> chosen() const { return m_chosen; }

    /// What it shows now.
    const collectives::Grid& grid() const { return m_picture.grid; }
    std::optional<QRect> boxOf(GridPlace place) const { return layout().boxOf(grid().window, place); }

signals:
    void placeChosen(lanescope::GridPlace place);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Drag {
        QPoint from;
        collectives::GridWindow window;
        bool hasMoved = false;
    };

    GridLayout layout() const { return {m_source, grid().window, size(), fontMetrics()}; }
    const collectives::Grid::Cell* cellAt(QPoint point) const;
    void zoom(double factor, QPoint around, Qt::Orientations axes);
    void showAll();
    void refresh();

    BackgroundJob* m_job;
    GridSource m_source;
    /// What is wanted, which the picture follows a moment later.
    collectives::GridWindow m_window;
    GridPicture m_picture;
    std::optional<GridPlace> m_chosen;
    std::optional<Drag> m_drag;
};

}  // namespace lanescope
