#pragma once

// The window's colours, fonts and icons. Views ask for them as they paint, so a change of theme needs no more
// than a repaint.

#include <QColor>
#include <QFont>
#include <QIcon>

namespace lanescope {

enum class ThemeKind { Dark, Light };

struct Theme {
    ThemeKind kind = ThemeKind::Dark;
    QColor window;  ///< Behind tool bars and between docks.
    QColor base;    ///< Behind tables, code and tracks.
    QColor raised;  ///< Headers, buttons and cards.
    QColor border;
    QColor text;
    QColor dimText;
    QColor accent;  ///< Also marks active lanes.
    QColor onAccent;
    QColor selection;
    QColor warning;  ///< Also marks changed values and the current line.
    QColor error;
    QColor keyword;
    QColor literal;
};

const Theme& theme();

/// Restyles the whole application.
void applyTheme(ThemeKind kind);

QFont monospaceFont();

/// A file of resources/icons, by its name without the extension.
QIcon themedIcon(const QString& name, QColor Theme::* color = &Theme::text);

/// As seriesRgb().
QColor seriesColor(std::size_t index);

/// `share` of `color` laid over `background`.
QColor blend(const QColor& color, const QColor& background, float share);

}  // namespace lanescope
