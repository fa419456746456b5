#pragma once

#include <QWidget>

#include "widgets/common/theme.h"

class QLabel;
class QPlainTextEdit;
class QToolButton;

namespace lanescope {

class TraceContext;

/// A tinted strip with an icon, a sentence and one button. It starts hidden.
class Banner : public QWidget {
public:
    QString text() const;

protected:
    Banner(QColor Theme::* color, QLabel* label);

    void paintEvent(QPaintEvent* event) override;

    QLabel* label() const { return m_label; }
    QToolButton* button() const { return m_button; }

private:
    QColor Theme::* m_color;
    QLabel* m_label;
    QToolButton* m_button;
};

/// The last thing that went wrong, until it is dismissed or the next thing is tried.
class ErrorBanner : public Banner {
public:
    ErrorBanner();

    void showError(const QString& sentence);
};

/// What the open capture lacks: lost and untimed records, and warnings. It cannot be dismissed.
class WarningBanner : public Banner {
public:
    explicit WarningBanner(const TraceContext& context);

    /// Damage can come to light at any read, so this looks for new warnings. It also runs every second.
    void refresh();

private:
    const TraceContext& m_context;
    QPlainTextEdit* m_all;
    std::optional<std::size_t> m_warningsSeen;
};

}  // namespace lanescope
