#pragma once

// The sections on a job's collectives.

#include "core/collectives/grids.h"
#include "core/report/document.h"

namespace lanescope::report {

/// How many ranks, communicators and operations it has, and where their time went.
std::string describeJob(const collectives::JobReport& report);
/// A sentence for each rank that holds the others up.
std::vector<std::string> describeStragglers(const collectives::JobReport& report);
/// How the hosts' clocks were aligned, and how well. Empty if there is only one.
std::string describeClocks(const collectives::Job& job);
/// What its times rest on, if not on kernels. Else empty.
std::string describeBasis(const collectives::Study& study);
/// "running scale (80%), in the call hipMalloc (15%)".
std::string describeCauses(const collectives::RankTime& rank);

/// The findings, the caveats, and ranks against operations.
Section jobSection(const collectives::JobReport& report);
Section rankSection(const Trace& trace, const collectives::JobReport& report);
Section operationSection(const Trace& trace, const collectives::JobReport& report);
Section bandwidthSection(const Trace& trace, const collectives::JobReport& report);
Section trafficSection(const collectives::JobReport& report);
Section communicatorSection(const collectives::JobReport& report);

/// All of those. None if the trace has no collectives.
std::vector<Section> collectiveSections(const Trace& trace, const collectives::JobReport& report);

/// To a call, with its kernel in sight too.
Link linkTo(const Trace& trace, const collectives::Job& job, collectives::CallRef ref);

}  // namespace lanescope::report
