#include "widgets/capture/capture_request.h"

#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>
#include <QSettings>
#include <QStandardPaths>

#include "core/base/error.h"
#include "core/numbers/element_type.h"
#include "widgets/common/shell_words.h"

namespace lanescope {
namespace {

using Field = CaptureRequest::Field;
using Dump = CaptureRequest::Dump;
using Gpu = CaptureRequest::Gpu;
using Start = CaptureRequest::Start;

/// As stored in the settings, in the order of their enumerations.
const QStringList kGpuNames{"automatic", "real", "emulated", "gfx942", "gfx1030", "gfx1100"};
const QStringList kStartNames{"at once", "delayed", "in range", "paused"};
const QStringList kDumpNames{"none", "all", "matching", "launches", "first nan"};

QString withHome(const QString& path) {
    return path == "~" || path.startsWith("~/") ? QDir::homePath() + path.mid(1) : path;
}

QStringList environmentLines(const QString& text) {
    QStringList lines;
    for (const QString& line : text.split('\n')) {
        if (!line.trimmed().isEmpty()) lines << line.trimmed();
    }
    return lines;
}

/// A bare name is looked for in the folder first, as people expect of a dialog, and then on PATH.
QString programPath(const CaptureRequest& request) {
    if (request.isRemote()) return request.program;
    QString inFolder = QDir(request.folderPath()).absoluteFilePath(withHome(request.program));
    if (request.program.contains('/') || QFileInfo(inFolder).isFile()) return inFolder;
    return QStandardPaths::findExecutable(request.program,
                                          request.processEnvironment().value("PATH").split(':'));
}

/// "A-B" for the command line, or nothing if `text` is no range.
QString launchRange(const QString& text) {
    static const QRegularExpression kRange(R"(^\s*([0-9]{1,18})\s*(?:-\s*([0-9]{1,18})\s*)?$)");
    const QRegularExpressionMatch match = kRange.match(text);
    if (!match.hasMatch()) return {};
    const qulonglong first = match.captured(1).toULongLong();
    const qulonglong last = match.captured(2).isEmpty() ? first : match.captured(2).toULongLong();
    return first <= last ? QString("%1-%2").arg(first).arg(last) : QString();
}

/// A program's libraries are named near the start of its file.
bool linksHip(const QString& program) {
    constexpr qint64 kBytesSearched = 8 << 20;
    QFile file(program);
    return file.open(QIODevice::ReadOnly) && file.read(kBytesSearched).contains("libamdhip64.so");
}

bool isEmulated(const CaptureRequest& request) {
    if (request.gpu != Gpu::Automatic) return request.gpu >= Gpu::Emulated;
    if (request.isRemote()) return false;
    // Without AMD's kernel driver only the emulated GPU can run HIP. OpenCL and CUDA have no use for it.
    return !QFileInfo::exists("/dev/kfd") && linksHip(programPath(request));
}

bool isSeconds(const QString& text) {
    static const QRegularExpression kNumber(R"(\A([0-9]{1,9}(\.[0-9]+)?|\.[0-9]+)\z)");
    return text.contains(kNumber) && text.toDouble() > 0;
}

QString regexProblem(const QString& pattern, const char* what) {
    const QRegularExpression compiled(pattern);
    if (compiled.isValid()) return {};
    return QString("The %1 pattern is no regular expression: %2.").arg(what, compiled.errorString());
}

QString hostProblem(const CaptureRequest& request) {
    if (!request.host.contains(' ') && !request.host.startsWith('-')) return {};
    return "Give the host as NAME, USER@NAME or ssh://NAME:PORT; its options go in ~/.ssh/config.";
}

QString prefixProblem(const CaptureRequest& request) {
    return splitShellWords(request.prefix) ? "" : "The prefix ends inside a quote; close it.";
}

QString startProblem(const CaptureRequest& request) {
    if (!request.isRemote() || request.start != Start::Paused) return {};
    return "With a host or a prefix there is no Resume; start after a delay, or inside a range.";
}

QString programProblem(const CaptureRequest& request) {
    if (request.program.isEmpty()) return "Choose the program to record.";
    if (request.isRemote()) return {};
    const QFileInfo file(programPath(request));
    if (!file.exists()) return QString("There is no program “%1”; check its path.").arg(request.program);
    if (file.isDir()) return QString("“%1” is a folder; choose the program in it.").arg(request.program);
    if (!file.isExecutable()) {
        return QString("“%1” is not executable; choose the built program, or allow it with chmod +x.")
            .arg(request.program);
    }
    return {};
}

QString argumentsProblem(const CaptureRequest& request) {
    return splitShellWords(request.arguments) ? "" : "The arguments end inside a quote; close it.";
}

QString folderProblem(const CaptureRequest& request) {
    if (QFileInfo(request.folderPath()).isDir()) return {};
    return QString("There is no folder “%1”; choose one that exists.").arg(request.folder);
}

QString environmentProblem(const CaptureRequest& request) {
    static const QRegularExpression kAssignment(R"(^[^=\s]+=)");
    for (const QString& line : environmentLines(request.environment)) {
        if (!line.contains(kAssignment)) return QString("Write “%1” as NAME=value.").arg(line);
    }
    return {};
}

QString delayProblem(const CaptureRequest& request) {
    if (request.start != Start::Delayed || isSeconds(request.delay)) return {};
    return "Give the delay in seconds, such as 2.5.";
}

QString rangeProblem(const CaptureRequest& request) {
    if (request.start != Start::InRange || !request.range.isEmpty()) return {};
    return "Type the name of a ROCTX or NVTX range.";
}

QString durationProblem(const CaptureRequest& request) {
    if (request.duration.isEmpty() || isSeconds(request.duration)) return {};
    return "Give the duration in seconds, such as 10, or leave it empty.";
}

QString excludeProblem(const CaptureRequest& request) {
    return regexProblem(request.exclude, "call");
}

QString patternProblem(const CaptureRequest& request) {
    if (request.dump != Dump::Matching) return {};
    if (request.dumpPattern.isEmpty()) return "Type part of a kernel's name, or a regular expression.";
    return regexProblem(request.dumpPattern, "kernel");
}

QString launchesProblem(const CaptureRequest& request) {
    if (request.dump != Dump::Launches || !launchRange(request.dumpLaunches).isEmpty()) return {};
    return "Give the launches as FIRST-LAST, counted from 0, such as 0-9.";
}

QString typeProblem(const CaptureRequest& request) {
    try {
        if (request.dump == Dump::FirstNan && !request.dumpType.isEmpty())
            ElementType::parse(request.dumpType.toStdString());
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

QString outputProblem(const CaptureRequest& request) {
    const QFileInfo file(request.outputPath());
    const QFileInfo folder(file.path());
    if (file.isDir()) return QString("“%1” is a folder; add a name for the capture.").arg(file.filePath());
    if (file.exists() && file == QFileInfo(programPath(request)))
        return "The capture would replace the program; rename it.";
    if (!folder.isDir()) {
        return QString("There is no folder “%1” to save the capture in; choose another.").arg(file.path());
    }
    if (!folder.isWritable()) {
        return QString("You cannot write to “%1”; save the capture somewhere else.").arg(file.path());
    }
    return {};
}

}  // namespace

std::optional<CaptureRequest::Problem> CaptureRequest::findProblem() const {
    // The folder comes first because the other paths start from it.
    for (const auto& [field, check] :
         {std::pair{Field::Host, &hostProblem}, std::pair{Field::Prefix, &prefixProblem},
          std::pair{Field::Start, &startProblem}, std::pair{Field::Folder, &folderProblem},
          std::pair{Field::Program, &programProblem}, std::pair{Field::Arguments, &argumentsProblem},
          std::pair{Field::Environment, &environmentProblem}, std::pair{Field::Delay, &delayProblem},
          std::pair{Field::Range, &rangeProblem}, std::pair{Field::Duration, &durationProblem},
          std::pair{Field::Exclude, &excludeProblem}, std::pair{Field::DumpPattern, &patternProblem},
          std::pair{Field::DumpLaunches, &launchesProblem}, std::pair{Field::DumpType, &typeProblem},
          std::pair{Field::Output, &outputProblem}}) {
        if (const QString message = check(*this); !message.isEmpty()) return Problem{field, message};
    }
    return std::nullopt;
}

QString CaptureRequest::folderPath() const {
    return QDir(host.isEmpty() ? withHome(folder) : QString()).absolutePath();
}

QString CaptureRequest::outputPath() const {
    const QString name = output.isEmpty() ? QFileInfo(program).fileName() + ".lsc" : withHome(output);
    return QDir(folderPath()).absoluteFilePath(name);
}

QProcessEnvironment CaptureRequest::processEnvironment() const {
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    if (isRemote()) return variables;
    for (const QString& line : environmentLines(environment)) {
        variables.insert(line.section('=', 0, 0), line.section('=', 1));
    }
    return variables;
}

QStringList CaptureRequest::recordArguments() const {
    // A single % would start a placeholder.
    QStringList words{"record", "-o", outputPath().replace("%", "%%")};
    if (!host.isEmpty()) words << "--host=" + host;
    if (!prefix.isEmpty()) words << "--prefix=" + prefix;
    if (!host.isEmpty() && !folder.isEmpty()) words << "--folder=" + folder;
    for (const QString& line : isRemote() ? environmentLines(environment) : QStringList())
        words << "--set=" + line;
    if (isEmulated(*this))
        words << (gpu > Gpu::Emulated ? "--emulate=" + kGpuNames[static_cast<int>(gpu)]
                                      : QString("--emulate"));
    switch (start) {
    case Start::AtOnce: break;
    case Start::Delayed: words << "--delay" << delay; break;
    case Start::InRange: words << "--range=" + range; break;
    case Start::Paused: words << "--paused"; break;
    }
    if (!duration.isEmpty()) words << "--duration" << duration;
    if (!exclude.isEmpty()) words << "--exclude=" + exclude;
    if (backtrace) words << "--backtrace";
    switch (dump) {
    case Dump::None: break;
    case Dump::All: words << "--dump"; break;
    case Dump::Matching: words << "--dump=" + dumpPattern; break;
    case Dump::Launches: words << "--dump" << "--launches" << launchRange(dumpLaunches); break;
    case Dump::FirstNan: words << "--dump-on-nan"; break;
    }
    if (dump == Dump::FirstNan && !dumpType.isEmpty()) words << "--dtype=" + dumpType;
    return words << "--" << programPath(*this) << splitShellWords(arguments).value_or(QStringList());
}

CaptureRequest CaptureRequest::load(const QSettings& settings) {
    const auto text = [&](const char* key) { return settings.value(QString("capture/") + key).toString(); };
    const auto choice = [&](const char* key, const QStringList& names) {
        return std::max<qsizetype>(names.indexOf(text(key)), 0);
    };
    return {.program = text("program"),
            .arguments = text("arguments"),
            .folder = text("folder"),
            .environment = text("environment"),
            .gpu = static_cast<Gpu>(choice("gpu", kGpuNames)),
            .start = static_cast<Start>(choice("start", kStartNames)),
            .delay = text("delay"),
            .range = text("range"),
            .duration = text("duration"),
            .exclude = text("exclude"),
            .backtrace = text("backtrace") == "true",
            .dump = static_cast<Dump>(choice("dump", kDumpNames)),
            .dumpPattern = text("dumpPattern"),
            .dumpLaunches = text("dumpLaunches"),
            .dumpType = text("dumpType"),
            .output = text("output"),
            .host = text("host"),
            .prefix = text("prefix")};
}

void CaptureRequest::save(QSettings& settings) const {
    settings.beginGroup("capture");
    settings.setValue("program", program);
    settings.setValue("arguments", arguments);
    settings.setValue("folder", folder);
    settings.setValue("environment", environment);
    settings.setValue("gpu", kGpuNames[static_cast<int>(gpu)]);
    settings.setValue("start", kStartNames[static_cast<int>(start)]);
    settings.setValue("delay", delay);
    settings.setValue("range", range);
    settings.setValue("duration", duration);
    settings.setValue("exclude", exclude);
    settings.setValue("backtrace", backtrace);
    settings.setValue("dump", kDumpNames[static_cast<int>(dump)]);
    settings.setValue("dumpPattern", dumpPattern);
    settings.setValue("dumpLaunches", dumpLaunches);
    settings.setValue("dumpType", dumpType);
    settings.setValue("output", output);
    settings.setValue("host", host);
    settings.setValue("prefix", prefix);
    settings.endGroup();
}

}  // namespace lanescope
