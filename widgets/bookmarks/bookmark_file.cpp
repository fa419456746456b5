#include "widgets/bookmarks/bookmark_file.h"

#include <QCryptographicHash>
#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSaveFile>

#include "core/base/error.h"

namespace lanescope {
namespace {

constexpr int kVersion = 1;

QByteArray hashOf(const QByteArray& bytes) {
    return QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex();
}

/// A folder is known by its path.
QByteArray identityOf(const QString& path) {
    constexpr qint64 kEnd = 64 << 10;
    QFile file(path);
    if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly))
        return hashOf(QFileInfo(path).canonicalFilePath().toUtf8());
    const QByteArray head = file.read(kEnd);
    file.seek(std::max<qint64>(file.size() - kEnd, 0));
    return hashOf(QByteArray::number(file.size()) + head + file.read(kEnd));
}

}  // namespace

QString bookmarkFileName(const Trace& trace, const QStringList& paths) {
    const CaptureInfo& info = trace.info();
    QByteArrayList parts;
    if (paths.size() == 1 && !QFileInfo(paths.first()).isDir() && info.startedAt != 0 &&
        !info.properties.contains(property::kFormat)) {
        parts << QByteArray::number(qint64{info.startedAt}) << QByteArray::fromStdString(info.host);
    } else {
        for (const QString& path : paths) parts << identityOf(path);
        std::ranges::sort(parts);
    }
    return hashOf(parts.join(' ')).left(32) + ".json";
}

std::vector<Bookmark> readBookmarks(const QString& path) {
    QFile file(path);
    if (!file.exists()) return {};
    const auto fail = [&](const QString& cause) {
        throw Error(
            QString("The bookmarks in '%1' %2. That file is left as it is, and new ones are not kept.")
                .arg(path, cause)
                .toStdString());
    };
    if (!file.open(QIODevice::ReadOnly)) fail("cannot be read: " + file.errorString().toLower());
    const QJsonDocument json = QJsonDocument::fromJson(file.readAll());
    if (json["version"].toInt() > kVersion) fail("are of a later Lanescope");
    if (!json["bookmarks"].isArray()) fail("are damaged");
    std::vector<Bookmark> bookmarks;
    for (const QJsonArray entries = json["bookmarks"].toArray(); const QJsonValue entry : entries) {
        const auto timeOf = [&](const char* key) {
            bool isNumber = false;
            const Time time = entry[key].toString().toLongLong(&isNumber);
            if (!isNumber) fail("are damaged");
            return std::clamp(time, kMinTime, kMaxTime);
        };
        const Time start = timeOf("start_ns");
        bookmarks.push_back({{start, std::max(timeOf("end_ns"), start)}, entry["note"].toString()});
    }
    return bookmarks;
}

void writeBookmarks(const QString& path, const std::vector<Bookmark>& bookmarks, const QStringList& paths) {
    QJsonArray entries;
    // As text, since many readers of JSON would round them.
    for (const Bookmark& bookmark : bookmarks) {
        entries << QJsonObject{{"start_ns", QString::number(bookmark.range.begin)},
                               {"end_ns", QString::number(bookmark.range.end)},
                               {"note", bookmark.note}};
    }
    const QByteArray text =
        QJsonDocument(
            {{"version", kVersion}, {"files", QJsonArray::fromStringList(paths)}, {"bookmarks", entries}})
            .toJson();
    QDir().mkpath(QFileInfo(path).path());
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(text) != text.size() || !file.commit())
        throw Error(QString("Cannot keep the bookmarks in '%1': %2.")
                        .arg(path, file.errorString().toLower())
                        .toStdString());
}

}  // namespace lanescope
