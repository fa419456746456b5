#pragma once

#include "widgets/timeline/timeline_scene.h"

class QPainter;

namespace lanescope {

/// Draws a counter's track as steps, scaled to the values in view.
void paintCounter(QPainter& painter, const TimelineScene& scene, const TrackLayout::Band& band,
                  const Trace& trace, const QColor& color);

}  // namespace lanescope
