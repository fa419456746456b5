#include "widgets/common/shell_words.h"

#include <QRegularExpression>

namespace lanescope {

std::optional<QStringList> splitShellWords(const QString& text) {
    QStringList words;
    bool inWord = false;
    QChar quote;
    for (qsizetype i = 0; i < text.size(); ++i) {
        const QChar character = text[i];
        if (quote.isNull() && character.isSpace()) {
            inWord = false;
            continue;
        }
        if (!std::exchange(inWord, true)) words << "";
        const bool escapes =
            character == '\\' && i + 1 < text.size() &&
            (quote.isNull() || (quote == '"' && QStringView(u"\"\\$`").contains(text[i + 1])));
        if (escapes) {
            words.last() += text[++i];
        } else if (quote.isNull() && (character == '"' || character == '\'')) {
            quote = character;
        } else if (!quote.isNull() && character == quote) {
            quote = {};
        } else {
            words.last() += character;
        }
    }
    return quote.isNull() ? std::optional(words) : std::nullopt;
}

QString joinShellWords(const QStringList& words) {
    static const QRegularExpression kHarmless(R"(\A[\w@%+=:,./-]+\z)");
    QStringList quoted;
    for (QString word : words) {
        quoted << (word.contains(kHarmless) ? word : "'" + word.replace("'", R"('\'')") + "'");
    }
    return quoted.join(' ');
}

}  // namespace lanescope
