#pragma once

#include <QStringList>
#include <vector>

#include "widgets/common/detail_tree.h"

namespace lanescope {

class ArgumentReader;
struct Selection;

/// All that the arguments view shows of a selection, as text.
struct SelectionDetails {
    QString title;
    QString subtitle;
    /// What is missing or unusual, as sentences.
    QStringList notes;
    std::vector<Detail> sections;
};

/// Reads launches and code objects, so run it in the background. Throws Error.
SelectionDetails readDetails(const Trace& trace, const ArgumentReader& arguments, const Selection& selection);

}  // namespace lanescope
