#include "widgets/window/picture.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QSaveFile>
#include <QSvgGenerator>
#include <QWidget>

#include "core/base/error.h"
#include "widgets/common/background_job.h"

namespace lanescope {
namespace {

[[noreturn]] void failToWrite(const QSaveFile& file) {
    throw Error(QString("Cannot write '%1': %2; choose another output.")
                    .arg(file.fileName(), file.errorString().toLower())
                    .toStdString());
}

QString formatOf(const QString& path) {
    return QFileInfo(path).suffix().toLower();
}

void drawSvg(QWidget& widget, QIODevice& file) {
    QSvgGenerator generator;
    generator.setOutputDevice(&file);
    generator.setTitle("Lanescope");
    generator.setDescription({});
    generator.setResolution(widget.logicalDpiX());
    generator.setSize(widget.size());
    generator.setViewBox(widget.rect());
    widget.render(&generator);
}

}  // namespace

void requirePicturePath(const QString& path) {
    if (formatOf(path) != "png" && formatOf(path) != "svg")
        throw Error(QString("'%1' names no picture format; end it in .png or .svg.").arg(path).toStdString());
    if (QSaveFile probe(path); !probe.open(QIODevice::WriteOnly)) failToWrite(probe);
}

void savePicture(QWidget& widget, const QString& path) {
    requirePicturePath(path);
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly)) failToWrite(file);
    if (formatOf(path) == "svg") {
        drawSvg(widget, file);
    } else if (!widget.grab().save(&file, "PNG")) {
        failToWrite(file);
    }
    if (!file.commit()) failToWrite(file);
}

/// Layouts settle over several rounds of events, and a view that changes its size reads again.
void waitUntilIdle(const QWidget& root) {
    constexpr int kQuietRounds = 3;
    for (int quiet = 0; quiet < kQuietRounds; quiet = hasBusyJobs(root) ? 0 : quiet + 1)
        QCoreApplication::processEvents(
            QEventLoop::ExcludeUserInputEvents |
            (hasBusyJobs(root) ? QEventLoop::WaitForMoreEvents : QEventLoop::AllEvents));
}

}  // namespace lanescope
