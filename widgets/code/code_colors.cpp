#include "widgets/code/code_colors.h"

#include <QEvent>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QSyntaxHighlighter>

#include "widgets/common/theme.h"

namespace lanescope {
namespace {

/// An editor's whole text is coloured at once, on the window's thread.
constexpr int kMostColoredLines = 20'000;
constexpr qsizetype kMostColoredColumns = 500;

class Highlighter : public QSyntaxHighlighter {
public:
    explicit Highlighter(QPlainTextEdit& editor) : QSyntaxHighlighter(editor.document()) {
        editor.installEventFilter(this);
    }

protected:
    void highlightBlock(const QString& text) override {
        if (currentBlock().blockNumber() >= kMostColoredLines) return;
        for (const ColoredToken& token : coloredTokens(text.left(kMostColoredColumns)))
            setFormat(static_cast<int>(token.start), static_cast<int>(token.end - token.start), token.color);
    }

    bool eventFilter(QObject* editor, QEvent* event) override {
        if (event->type() == QEvent::StyleChange) {
            // The editor would report the new theme's colours as an edit.
            const QSignalBlocker blocker(editor);
            rehighlight();
        }
        return false;
    }
};

}  // namespace

std::vector<ColoredToken> coloredTokens(const QString& line) {
    static const QRegularExpression kTokens(
        R"((//.*|/\*.*?(?:\*/|$))|("(?:\\.|[^"\\])*"|\b\d[\w.]*))"
        R"(|(^\s*#\s*\w+|^(?:[sv]|ds|global|flat|buffer|scratch)_\w+|\b(?:__\w+__|)"
        R"((?:__)?(?:kernel|global|local|constant|private)|auto|bool|break|case|char|class|)"
        R"(const|constexpr|continue|default|do|double|else|enum|extern|false|float|for|if|inline|int|long|namespace|)"
        R"(nullptr|return|short|sizeof|static|struct|switch|template|true|typename|unsigned|using|void|volatile|)"
        R"(while)\b))");
    const std::array colors{theme().dimText, theme().literal, theme().keyword};
    std::vector<ColoredToken> tokens;
    for (const QRegularExpressionMatch& token : kTokens.globalMatch(line))
        tokens.push_back(
            {token.capturedStart(), token.capturedEnd(), colors.at(token.lastCapturedIndex() - 1)});
    return tokens;
}

void colorCodeIn(QPlainTextEdit& editor) {
    new Highlighter(editor);
}

}  // namespace lanescope
