#pragma once

namespace lanescope::guest {

/// Stores what is new among the process's GPU libraries and tuning variables, as they stand now: programs
/// load the one and set the other as they go. Call it on slow paths only.
void noteProcessFacts();

}  // namespace lanescope::guest
