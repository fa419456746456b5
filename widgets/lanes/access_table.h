#pragma once

#include <QWidget>

namespace lanescope {

class LaneDebugger;
class LaneStudies;

/// What each line's memory accesses cost, the most wasteful first. Activating a row runs to it.
class AccessTable : public QWidget {
public:
    AccessTable(LaneDebugger& debugger, const LaneStudies& studies);
};

}  // namespace lanescope
