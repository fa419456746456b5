#pragma once

#include <QProcessEnvironment>
#include <QStringList>
#include <optional>

class QSettings;

namespace lanescope {

/// What to record, as the user typed it. Relative paths start at `folder`, and "~/" is the home folder.
struct CaptureRequest {
    /// Automatic emulates for a program that links HIP, on a machine with no AMD GPU.
    enum class Gpu { Automatic, Real, Emulated, EmulatedGfx942, EmulatedGfx1030, EmulatedGfx1100 };
    enum class Start { AtOnce, Delayed, InRange, Paused };
    enum class Dump { None, All, Matching, Launches, FirstNan };
    enum class Field {
        Host,
        Prefix,
        Start,
        Program,
        Arguments,
        Folder,
        Environment,
        Delay,
        Range,
        Duration,
        Exclude,
        DumpPattern,
        DumpLaunches,
        DumpType,
        Output
    };
    struct Problem {
        Field field;
        QString message;
    };

    QString program;
    QString arguments;    ///< Quoted as in a shell. No shell ever sees them, so nothing is expanded.
    QString folder;       ///< Empty for the current one.
    QString environment;  ///< One NAME=value a line.
    Gpu gpu = Gpu::Automatic;
    Start start = Start::AtOnce;
    QString delay;     ///< In seconds.
    QString range;     ///< A marker's name.
    QString duration;  ///< In seconds. Empty for no limit.
    QString exclude;
    bool backtrace = false;
    Dump dump = Dump::None;
    QString dumpPattern;
    QString dumpLaunches;  ///< "A-B" or "A".
    QString dumpType;      ///< Of untyped buffers, for Dump::FirstNan.
    QString output;        ///< Empty for the program's name with ".lsc".
    QString host;          ///< As ssh takes it. The program and the folder are then that machine's.
    QString prefix;        ///< For a shell, such as "srun -n 8".

    /// The program need not be on this machine, and the capture comes only at its end.
    bool isRemote() const { return !host.isEmpty() || !prefix.isEmpty(); }

    /// The first thing that would keep this from being recorded.
    std::optional<Problem> findProblem() const;

    /// On this machine. With a host, that is the current one.
    QString folderPath() const;
    QString outputPath() const;
    QProcessEnvironment processEnvironment() const;

    /// The arguments of `lanescope`, from "record" on.
    QStringList recordArguments() const;

    static CaptureRequest load(const QSettings& settings);
    void save(QSettings& settings) const;
};

}  // namespace lanescope
