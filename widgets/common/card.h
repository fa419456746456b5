#pragma once

#include <QPainter>
#include <QWidget>

#include "widgets/common/theme.h"

namespace lanescope {

/// A box with a coloured edge, which holds one finding.
class Card : public QWidget {
public:
    /// For its layout.
    static constexpr QMargins kInsets{11, 6, 14, 6};

    explicit Card(QColor Theme::* edge) : m_edge(edge) {}

protected:
    void paintEvent(QPaintEvent*) override {
        constexpr int kMargin = 8;
        QPainter painter(this);
        painter.fillRect(rect().adjusted(kMargin, 0, -kMargin, 0), theme().window);
        painter.fillRect(kMargin, 0, 3, height(), theme().*m_edge);
    }

private:
    QColor Theme::* m_edge;
};

}  // namespace lanescope
