#include "widgets/lanes/divergence_slider.h"

#include <QKeyEvent>
#include <QPainter>
#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/text.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

constexpr int kMargin = 8;
constexpr int kPictureHeight = 64;
constexpr double kFewestSteps = 16;

}  // namespace

DivergenceSlider::DivergenceSlider() {
    setFixedHeight(kPictureHeight + kMargin);
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::SizeHorCursor);
    setAccessibleName("Active lanes at each step");
    setToolTip(
        "Lanes from top to bottom, against the wave's steps. Drag, or press ← and →, to move through time. "
        "The wheel zooms.");
}

void DivergenceSlider::setPath(std::shared_ptr<const WavePath> path) {
    m_path = std::move(path);
    if (m_path) showSteps(0, static_cast<double>(m_path->steps));
    update();
}

void DivergenceSlider::setWave(const WaveInfo& wave, std::uint32_t lane) {
    if (wave.thread != m_wave.thread) m_image = {};
    m_wave = wave;
    m_lane = lane;
    const auto step = static_cast<double>(wave.step);
    if (hasPath() && wave.state != WaveState::Ended && (step < m_first || step >= m_first + m_count))
        showSteps(step - m_count / 2, m_count);
    update();
}

void DivergenceSlider::showSteps(double first, double count) {
    const auto all = static_cast<double>(std::max<std::uint64_t>(m_path->steps, 1));
    m_count = std::min(std::max(count, kFewestSteps), all);
    m_first = std::clamp(first, 0.0, all - m_count);
    m_image = {};
    update();
}

QRect DivergenceSlider::picture() const {
    const int captions = fontMetrics().horizontalAdvance("00 inactive") + 4 * kMargin;
    return {kMargin, 0, std::max(width() - captions - kMargin, 1), kPictureHeight};
}

QPoint DivergenceSlider::pointOf(std::uint64_t step, std::uint32_t lane) const {
    return {picture().left() +
                static_cast<int>((static_cast<double>(step) + 0.5 - m_first) / m_count * picture().width()),
            static_cast<int>((lane + 0.5) * kPictureHeight / std::max(m_wave.usedLanes, 1U))};
}

double DivergenceSlider::stepAt(double x) const {
    return m_first + (x - picture().left()) / picture().width() * m_count;
}

QImage DivergenceSlider::render(int columns) const {
    const auto lanes = static_cast<int>(std::max(m_wave.usedLanes, 1U));
    QImage image(columns, lanes, QImage::Format_ARGB32);
    const std::vector<WavePath::Stretch>& stretches = m_path->stretches;
    const double width = m_count / columns;
    auto stretch = std::prev(std::ranges::upper_bound(stretches, static_cast<std::uint64_t>(m_first), {},
                                                      &WavePath::Stretch::firstStep));
    for (int column = 0; column < columns; ++column) {
        const double begin = m_first + column * width;
        std::array<double, 64> active{};
        for (;; ++stretch) {
            const bool isLast = stretch + 1 == stretches.end();
            const auto end = static_cast<double>(isLast ? m_path->steps : stretch[1].firstStep);
            const double length =
                std::min(end, begin + width) - std::max(static_cast<double>(stretch->firstStep), begin);
            for (std::uint64_t rest = stretch->activeLanes; rest != 0; rest &= rest - 1)
                active[std::countr_zero(rest)] += length;
            if (isLast || end > begin + width) break;
        }
        QColor color = theme().accent;
        for (int lane = 0; lane < lanes; ++lane) {
            color.setAlphaF(static_cast<float>(std::clamp(active[lane] / width, 0.0, 1.0) * 0.8));
            image.setPixelColor(column, lane, color);
        }
    }
    return image;
}

void DivergenceSlider::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().base);
    const QRect area = picture();
    painter.fillRect(area, theme().window);
    if (!hasPath()) return;
    const int columns = static_cast<int>(area.width() * devicePixelRatioF());
    if (m_image.width() != columns || std::exchange(m_imageColor, theme().accent) != theme().accent)
        m_image = render(columns);
    painter.drawImage(area, m_image);

    const bool hasEnded = m_wave.state == WaveState::Ended;
    const std::uint64_t step = hasEnded ? m_path->steps : m_wave.step;
    const QPoint now = pointOf(step, m_lane);
    const int x = std::clamp(now.x(), area.left(), area.right());
    painter.fillRect(x - 2, 0, 4, kPictureHeight, theme().base);
    painter.fillRect(x - 1, 0, 2, kPictureHeight, theme().warning);
    painter.fillRect(x - 4, now.y() - 1, 8, 2, theme().warning);
    painter.setPen(hasFocus() ? theme().text : theme().dimText);
    painter.drawText(QRect(area.right() + kMargin, 0, width() - area.right() - kMargin, kPictureHeight),
                     Qt::AlignVCenter,
                     displayText("step " + formatCount(step)) + '\n' +
                         displayText("of " + formatCount(m_path->steps) + (m_path->isComplete ? "" : "+")));
}

void DivergenceSlider::choose(double step) {
    if (hasPath())
        emit stepChosen(
            static_cast<std::uint64_t>(std::clamp(step, 0.0, static_cast<double>(m_path->steps - 1))));
}

void DivergenceSlider::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton)) choose(stepAt(event->position().x()));
}

void DivergenceSlider::wheelEvent(QWheelEvent* event) {
    if (!hasPath()) return;
    const double pivot = stepAt(event->position().x());
    const double count = std::max(m_count * std::pow(0.7, event->angleDelta().y() / 120.0), kFewestSteps);
    showSteps(pivot - (pivot - m_first) * count / m_count, count);
}

void DivergenceSlider::keyPressEvent(QKeyEvent* event) {
    const auto step =
        static_cast<double>(m_wave.state == WaveState::Ended && hasPath() ? m_path->steps : m_wave.step);
    switch (event->key()) {
    case Qt::Key_Left: return choose(step - 1);
    case Qt::Key_Right: return choose(step + 1);
    case Qt::Key_Home: return choose(0);
    case Qt::Key_End: return choose(HUGE_VAL);
    default: QWidget::keyPressEvent(event);
    }
}

}  // namespace lanescope

#include "moc_divergence_slider.cpp"
