#pragma once

#include <QStringList>
#include <vector>

namespace lanescope {

class ArgumentReader;
class Trace;
struct Selection;

/// All that the arguments view shows of a selection, as text.
struct SelectionDetails {
    struct Entry {
        QString name;
        QString value;
        QString type;
        std::vector<Entry> children;
        bool startsFolded = false;
    };

    QString title;
    QString subtitle;
    /// What is missing or unusual, as sentences.
    QStringList notes;
    std::vector<Entry> sections;
};

/// Reads launches and code objects, so run it in the background. Throws Error.
SelectionDetails readDetails(const Trace& trace, const ArgumentReader& arguments, const Selection& selection);

}  // namespace lanescope
