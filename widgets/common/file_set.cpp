#include "widgets/common/file_set.h"

#include "core/base/file_title.h"

namespace lanescope {

QString joinPaths(const QStringList& paths) {
    return paths.join(QChar::Null);
}

QStringList splitPaths(const QString& entry) {
    return entry.split(QChar::Null);
}

QString describeFiles(const QStringList& paths) {
    return QString::fromStdString(titleOfFiles(paths.value(0).toStdString(), paths.size()));
}

}  // namespace lanescope
