#include "widgets/common/plain_text.h"

#include <QEvent>
#include <QPainter>
#include <QStyle>

#include "core/base/text.h"

namespace lanescope {

QString displayText(std::string_view text) {
    return QString::fromStdString(printable(text));
}

QString hexText(std::uint64_t number) {
    return "0x" + QString::number(number, 16);
}

QString plainToolTip(const QString& text) {
    constexpr qsizetype kColumns = 100;
    constexpr qsizetype kMaxLines = 24;
    if (text.isEmpty()) return {};
    QStringList lines;
    for (QString line : text.left(kColumns * kMaxLines * 2).split('\n')) {
        while (line.size() > kColumns) {
            const qsizetype space = line.lastIndexOf(' ', kColumns);
            const qsizetype end = space > kColumns / 2 ? space + 1 : kColumns;
            lines << line.left(end);
            line.remove(0, end);
        }
        lines << line;
    }
    if (lines.size() > kMaxLines) lines = lines.mid(0, kMaxLines) << "…";
    return "<p style='white-space:pre'>" + lines.join('\n').toHtmlEscaped() + "</p>";
}

QLabel* plainLabel(const QString& text, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", role);
    return label;
}

void setRole(QWidget* widget, const char* role) {
    if (widget->property("role").toString() == role) return;
    widget->setProperty("role", role);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
    widget->update();
}

QFont headingFont(QFont font, double scale) {
    font.setPointSizeF(font.pointSizeF() * scale);
    font.setWeight(QFont::DemiBold);
    return font;
}

ElidedLabel::ElidedLabel(const char* role) {
    setTextFormat(Qt::PlainText);
    setProperty("role", role);
}

QSize ElidedLabel::minimumSizeHint() const {
    return {0, QLabel::minimumSizeHint().height()};
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const bool cut = fontMetrics().horizontalAdvance(text()) > contentsRect().width();
        setToolTip(cut ? plainToolTip(text()) : QString());
    }
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent*) {
    const QRect area = contentsRect();
    QPainter(this).drawText(area, static_cast<int>(alignment()),
                            fontMetrics().elidedText(text(), Qt::ElideRight, area.width() + 1));
}

QLabel* wrappedLabel(const std::string& text, const char* role) {
    QLabel* label = plainLabel(displayText(text), role);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A name with no space in it would otherwise widen the dock.
    label->setMinimumWidth(1);
    label->setContentsMargins(8, 0, 8, 0);
    return label;
}

}  // namespace lanescope
