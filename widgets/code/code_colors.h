#pragma once

#include <QColor>
#include <vector>

class QPlainTextEdit;

namespace lanescope {

struct ColoredToken {
    qsizetype start = 0;
    qsizetype end = 0;
    QColor color;
};

/// Of one line of C++, OpenCL C or assembly by itself, so the inner lines of a block comment look like code.
std::vector<ColoredToken> coloredTokens(const QString& line);

/// Gives the editor's text those colours from now on.
void colorCodeIn(QPlainTextEdit& editor);

}  // namespace lanescope
