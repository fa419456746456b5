#include "widgets/common/file_set.h"

#include <QDir>

namespace lanescope {

QString joinPaths(const QStringList& paths) {
    return paths.join(QChar::Null);
}

QStringList splitPaths(const QString& entry) {
    return entry.split(QChar::Null);
}

QString describeFiles(const QStringList& paths) {
    const QString first = QFileInfo(QDir::cleanPath(paths.value(0))).fileName();
    return paths.size() > 1 ? first + QString(" and %1 more").arg(paths.size() - 1) : first;
}

}  // namespace lanescope
