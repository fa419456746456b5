#pragma once

#include "widgets/timeline/timeline_scene.h"

class QFontMetrics;
class QPainter;

namespace lanescope {

class TraceContext;

/// Room for the titles of the tracks, within reason.
int preferredHeaderWidth(const Trace& trace, const QFontMetrics& metrics);

void paintTimeline(QPainter& painter, const TimelineScene& scene, const TraceContext& context);

}  // namespace lanescope
