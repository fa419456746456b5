#pragma once

// What torchrun, MPI and Slurm tell the processes that they start.

#include <cstdlib>
#include <optional>

#include "core/base/parse_number.h"

namespace lanescope {

struct PlaceInJob {
    unsigned rank = 0;
    std::optional<unsigned> size;
    /// Among the job's processes on this machine.
    std::optional<unsigned> localRank;
};

/// Nothing unless a launcher started this process.
inline std::optional<PlaceInJob> placeInJob() {
    struct Names {
        const char* rank;
        const char* size;
        const char* localRank;
    };
    const auto numberIn = [](const char* name) {
        const char* value = std::getenv(name);
        return parseNumber<unsigned>(value ? value : "");
    };
    // Innermost launcher first: torchrun and mpirun are themselves often started by srun.
    for (const Names& names : {Names{"RANK", "WORLD_SIZE", "LOCAL_RANK"},
                               {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
                               {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
                               {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
                               {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"}}) {
        if (const auto rank = numberIn(names.rank))
            return PlaceInJob{*rank, numberIn(names.size), numberIn(names.localRank)};
    }
    return std::nullopt;
}

}  // namespace lanescope
