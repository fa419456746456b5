#pragma once

#include "widgets/common/panel.h"

namespace lanescope {

class TraceContext;

/// What the capture says about itself: the command, the devices, versions, variables and all that it lacks.
class InfoView : public Panel {
public:
    explicit InfoView(TraceContext& context);
};

}  // namespace lanescope
