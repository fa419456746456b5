// lanescope-gui: opens the window, or draws it into a file.

#include <QApplication>
#include <QCommandLineParser>
#include <QRegularExpression>
#include <QSettings>
#include <QStandardPaths>
#include <cstdio>

#include <csignal>
#include "capture/collector/collector.h"
#include "capture/launcher/installation.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/import/open_files.h"
#include "widgets/analysis/pdf_report.h"
#include "widgets/common/file_set.h"
#include "widgets/window/main_window.h"
#include "widgets/window/picture.h"
#include "widgets/window/screenshot.h"

namespace lanescope {
namespace {

constexpr int kBadUsage = 2;

constexpr const char* kUsage = R"(Usage: lanescope-gui [FILE...]
       lanescope-gui --screenshot OUT [--launch N [--ex COMMAND]...] [--size WxH] [--view NAME] FILE...
       lanescope-gui --report OUT FILE...

Opens traces and their folders as one timeline, or draws a picture or a report with no display.

  --screenshot OUT  The picture to write: .png or .svg
  --launch N        Select this launch, counted from 0
  --ex COMMAND      Run this lane console command first; may be repeated
  --size WxH        The picture's size in pixels (1600x1000)
  --view NAME       window, timeline or a dock
  --report OUT      The report to write: .pdf or .html
  --from N, --to N  Draw only this range, in nanoseconds from the start
  --baseline FILE   An earlier run to compare with
  -h, --help        Show this help
  --version         Show the version
)";

[[noreturn]] void fail(const QString& sentence) {
    throw Error(sentence.toStdString());
}

WindowSetup installedSetup() {
    const Installation installation = Installation::ofThisProgram();
    return {.commandLine = QString::fromStdString(installation.commandLine()),
            .examplesFolder = QString::fromStdString(installation.prefix() / "share/lanescope/examples"),
            .recover =
                [](const std::filesystem::path& path) {
                    for (const std::string& file : partialCapturesIn({path})) {
                        if (canRecoverCapture(file)) recoverCapture(file, file);
                    }
                },
            .bookmarksFolder = QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) +
                               "/lanescope/bookmarks"};
}

QSize parseSize(const QString& text, QSize smallest) {
    const QRegularExpressionMatch match = QRegularExpression("^([0-9]{1,5})x([0-9]{1,5})$").match(text);
    const QSize size(match.captured(1).toInt(), match.captured(2).toInt());
    if (size == size.expandedTo(smallest).boundedTo(kLargestPicture)) return size;
    fail(QString("'%1' is not a size for a screenshot; give WIDTHxHEIGHT, from %2x%3 to %4x%5.")
             .arg(text, QString::number(smallest.width()), QString::number(smallest.height()),
                  QString::number(kLargestPicture.width()), QString::number(kLargestPicture.height())));
}

TimeWindow timesOf(const QCommandLineParser& parser) {
    const auto timeOf = [&](const QString& name) -> std::optional<Time> {
        if (!parser.isSet(name)) return std::nullopt;
        bool isNumber = false;
        const Time time = parser.value(name).toLongLong(&isNumber);
        if (isNumber && time >= 0 && time < kMaxTime) return time;
        fail(QString("'%1' is not a time for --%2; give nanoseconds.").arg(parser.value(name), name));
    };
    return {timeOf("from"), timeOf("to")};
}

ScreenshotRequest screenshotRequest(const QCommandLineParser& parser) {
    if (parser.positionalArguments().isEmpty()) fail("A screenshot shows a capture; name its file.");
    ScreenshotRequest request{.capture = parser.positionalArguments().first(),
                              .output = parser.value("screenshot"),
                              .laneCommands = parser.values("ex"),
                              .furtherFiles = parser.positionalArguments().mid(1),
                              .times = timesOf(parser),
                              .baseline = parser.value("baseline")};
    if (parser.isSet("view")) request.view = parser.value("view");
    if (parser.isSet("size"))
        request.size = parseSize(parser.value("size"), request.view.section(':', 0, 0) == "window"
                                                           ? kSmallestWindowPicture
                                                           : kSmallestPicture);
    if (parser.isSet("launch")) {
        bool isNumber = false;
        request.launch = parser.value("launch").toULongLong(&isNumber);
        if (!isNumber)
            fail(QString("'%1' is not a launch; give its number, from 0.").arg(parser.value("launch")));
    } else if (parser.isSet("ex")) {
        fail("Lane commands need a launch to run on; add --launch N.");
    }
    return request;
}

void drawReport(const QCommandLineParser& parser) {
    const std::string output = parser.value("report").toStdString();
    const std::optional<report::Format> format = report::formatOf(output);
    if (!format || parser.positionalArguments().isEmpty())
        fail("A report needs a trace, and an output that ends in .pdf or .html.");
    const auto open = [](const QStringList& names) {
        std::vector<std::filesystem::path> paths;
        for (const QString& name : names) installedSetup().recover(paths.emplace_back(name.toStdString()));
        return openFiles(paths);
    };
    const std::shared_ptr<const Trace> trace = open(parser.positionalArguments());
    writeReport(
        *trace,
        {describeFiles(parser.positionalArguments()).toStdString(), timesOf(parser).within(trace->span()),
         parser.isSet("baseline") ? open({parser.value("baseline")}) : nullptr},
        output, *format);
}

int drawOffscreen(const std::function<void()>& draw, char* program) {
    // The desktop's theme and scale would make the picture differ from one machine to the next.
    qputenv("QT_QPA_PLATFORM", "offscreen");
    for (const char* name :
         {"QT_QPA_PLATFORMTHEME", "QT_STYLE_OVERRIDE", "QT_SCALE_FACTOR", "QT_SCREEN_SCALE_FACTORS"}) {
        qunsetenv(name);
    }
    // The offscreen platform remarks on what it lacks, which is no concern of the user's.
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& message) {
        if (type == QtFatalMsg) std::fprintf(stderr, "lanescope: %s\n", qUtf8Printable(message));
    });
    int count = 1;
    const QApplication application(count, &program);
    draw();
    return 0;
}

int showWindow(const QStringList& files, char* program) {
    if (qgetenv("DISPLAY").isEmpty() && qgetenv("WAYLAND_DISPLAY").isEmpty() &&
        qgetenv("QT_QPA_PLATFORM").isEmpty()) {
        fail("There is no display for the window; draw it into a file with --screenshot OUT.png.");
    }
    int count = 1;
    const QApplication application(count, &program);
    QApplication::setApplicationName("lanescope");
    QApplication::setApplicationVersion(LANESCOPE_VERSION);
    QApplication::setDesktopFileName("lanescope");
    QSettings settings("lanescope", "lanescope");
    applyStoredTheme(settings);
    MainWindow window(installedSetup(), settings);
    if (!files.isEmpty()) window.openFiles(files);
    window.present();
    return QApplication::exec();
}

int run(int argc, char** argv) {
    QCommandLineParser parser;
    for (const char* name :
         {"screenshot", "launch", "ex", "size", "view", "report", "from", "to", "baseline"})
        parser.addOption({name, {}, "value"});
    parser.addOption(QCommandLineOption(QStringList{"h", "help"}));
    parser.addOption(QCommandLineOption("version"));
    if (!parser.parse(QStringList(argv, argv + argc))) {
        fail(parser.errorText().chopped(1) + "; see 'lanescope-gui --help'.");
    }
    if (parser.isSet("help") || parser.isSet("version")) {
        std::fputs(parser.isSet("help") ? kUsage : "lanescope-gui " LANESCOPE_VERSION "\n", stdout);
        return 0;
    }
    if (parser.isSet("screenshot"))
        return drawOffscreen(
            [request = screenshotRequest(parser)] { takeScreenshot(installedSetup(), request); }, argv[0]);
    if (parser.isSet("report")) return drawOffscreen([&] { drawReport(parser); }, argv[0]);
    if (!parser.optionNames().isEmpty())
        fail(QString("--%1 is for pictures; add --screenshot OUT.png.").arg(parser.optionNames().first()));
    return showWindow(parser.positionalArguments(), argv[0]);
}

}  // namespace
}  // namespace lanescope

int main(int argc, char** argv) {
    // Whoever started us may have left it ignored, and the system would then discard children's statuses.
    std::signal(SIGCHLD, SIG_DFL);
    try {
        return lanescope::run(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "lanescope: %s\n", lanescope::printable(error.what()).c_str());
        return lanescope::kBadUsage;
    }
}
