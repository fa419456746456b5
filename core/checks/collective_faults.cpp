#include "core/checks/collective_faults.h"

#include "core/collectives/faults.h"

namespace lanescope::checks {

void findCollectiveFaults(const Trace& trace, const CheckOptions& options, Results& results,
                          const Progress& progress) {
    using namespace collectives;
    if (!options.wants(Kind::CollectiveMismatch) && !options.wants(Kind::CollectiveMissing)) return;
    const Job job = readJob(trace, progress.part(0, 0.9));
    Faults faults = findFaults(trace, job, progress.part(0.9, 1));
    for (std::size_t index = 0; Fault& fault : faults.list) {
        const Kind kind =
            fault.kind == Fault::Kind::Mismatch ? Kind::CollectiveMismatch : Kind::CollectiveMissing;
        if (!options.wants(kind)) continue;
        CollectivePlace place{job.ranks[fault.rank].number, fault.communicator};
        if (fault.operation) place.operation = job.operations[*fault.operation].number;
        results.add({.kind = kind,
                     .isNote = fault.isNote,
                     .message = std::move(fault.message),
                     .call = fault.call,
                     .collective = place,
                     .repeats = fault.repeats},
                    std::to_string(index++));
    }
    for (const std::string& sentence : job.caveats) results.skip(sentence);
    for (std::string& sentence : faults.unchecked) results.skip(std::move(sentence));
    results.countCollectives(job.operations.size(), job.ranks.size());
}

}  // namespace lanescope::checks
