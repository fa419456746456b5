#pragma once

// Qt takes text that looks like HTML for HTML. Text from a trace, a program or a file name goes through
// these.

#include <QLabel>
#include <string_view>

namespace lanescope {

/// One line, with control characters and invalid UTF-8 made visible.
QString displayText(std::string_view text);

/// "0x7f00".
QString hexText(std::uint64_t number);

/// A tooltip that shows `text` as it is, wrapped and cut to a readable length.
QString plainToolTip(const QString& text);

/// A label that never interprets its text. `role` is a look of the theme: "dim", "warning", "error" or
/// "badge".
QLabel* plainLabel(const QString& text = {}, const char* role = nullptr);

/// The same for a paragraph, which can be selected.
QLabel* wrappedLabel(const std::string& text, const char* role = nullptr);

/// Gives a widget another of the theme's looks.
void setRole(QWidget* widget, const char* role);

/// `font`, `scale` times as large, and semi-bold.
QFont headingFont(QFont font, double scale = 1);

/// A one-line plain label that shortens its text rather than widen its window, and has it whole as a tooltip.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* role = nullptr);

    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

}  // namespace lanescope
