#pragma once

#include <QColor>
#include <cmath>
#include <memory>

#include "core/buffers/overview.h"
#include "widgets/common/theme.h"

namespace lanescope {

/// What the pages of the buffer dock show. It keeps its trace alive, so background work can hold a copy.
struct ShownBuffer {
    std::shared_ptr<const Trace> trace;
    BufferData data;
    ValueChoice choice;
};

inline QColor colorOfNonFinite(bool isNan) {
    return isNan ? theme().error : theme().keyword;
}

}  // namespace lanescope
