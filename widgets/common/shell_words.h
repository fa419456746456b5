#pragma once

#include <QStringList>
#include <optional>

namespace lanescope {

/// Splits words by a POSIX shell's rules for quotes and backslashes. Gives nothing if a quote is left open.
std::optional<QStringList> splitShellWords(const QString& text);

/// The reverse: a line that a shell would split into `words`.
QString joinShellWords(const QStringList& words);

}  // namespace lanescope
