#pragma once

#include <QProcessEnvironment>
#include <QStringList>
#include <optional>

class QSettings;

namespace lanescope {

/// What to record, as the user typed it. Relative paths start at `folder`, and "~/" is the home folder.
struct CaptureRequest {
    enum class Dump { None, All, Matching, Launches };
    enum class Field { Program, Arguments, Folder, Environment, DumpPattern, DumpLaunches, Output };
    struct Problem {
        Field field;
        QString message;
    };

    QString program;
    QString arguments;    ///< Quoted as in a shell. No shell ever sees them, so nothing is expanded.
    QString folder;       ///< Empty for the current one.
    QString environment;  ///< One NAME=value a line.
    bool emulate = false;
    Dump dump = Dump::All;
    QString dumpPattern;
    QString dumpLaunches;  ///< "A-B" or "A".
    QString output;        ///< Empty for the program's name with ".lsc".

    /// The first thing that would keep this from being recorded.
    std::optional<Problem> findProblem() const;

    QString folderPath() const;
    QString outputPath() const;
    QProcessEnvironment processEnvironment() const;

    /// The arguments of `lanescope`, from "record" on.
    QStringList recordArguments() const;

    static CaptureRequest load(const QSettings& settings);
    void save(QSettings& settings) const;
};

/// Splits words by a POSIX shell's rules for quotes and backslashes. Gives nothing if a quote is left open.
std::optional<QStringList> splitShellWords(const QString& text);

/// The reverse: a line that a shell would split into `words`.
QString joinShellWords(const QStringList& words);

}  // namespace lanescope
