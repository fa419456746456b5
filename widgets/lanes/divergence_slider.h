#pragma once

#include <QImage>
#include <QWidget>

#include "core/lanes/launch_study.h"

namespace lanescope {

/// A wave's lanes against its steps, coloured where they are active. Dragging it moves the wave through time.
class DivergenceSlider : public QWidget {
    Q_OBJECT

public:
    DivergenceSlider();

    void setPath(std::shared_ptr<const WavePath> path);
    void setWave(const WaveInfo& wave, std::uint32_t lane);
    QPoint pointOf(std::uint64_t step, std::uint32_t lane) const;

signals:
    void stepChosen(std::uint64_t step);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    bool hasPath() const { return m_path && m_path->thread == m_wave.thread && m_path->steps > 0; }
    QRect picture() const;
    double stepAt(double x) const;
    void choose(double step);
    void showSteps(double first, double count);
    /// Each pixel's opacity is the share of its steps in which the lane was active.
    QImage render(int columns) const;

    std::shared_ptr<const WavePath> m_path;
    WaveInfo m_wave;
    std::uint32_t m_lane = 0;
    double m_first = 0;
    double m_count = 1;
    QImage m_image;
    QColor m_imageColor;
};

}  // namespace lanescope
