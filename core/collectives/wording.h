#pragma once

// How ranks, communicators and operations are named, the same in every view and message.

#include "core/collectives/job.h"

namespace lanescope::collectives {

/// "AllReduce".
std::string_view toText(Kind kind);
/// "float32". Empty if it is not known.
std::string toText(DataType type);
/// "sum". Empty if it is not known.
std::string_view toText(Reduction reduction);

/// "rank 3", or "ranks 0-2, 5" for these sorted numbers. A long list is cut, and counted.
std::string listRanks(std::span<const std::uint32_t> numbers);
/// The same for those below `size` that are not among `present`.
std::string ranksOtherThan(std::span<const std::uint32_t> present, std::uint32_t size);

/// "communicator 0", or "communicator 0 (default_pg)".
std::string titleOf(const Job& job, std::uint32_t communicator);
/// "ranks 0-7", by the job's numbers.
std::string membersOf(const Job& job, std::uint32_t communicator);
/// The job's number for a rank of a communicator. Nothing if it cannot be told.
std::optional<std::uint32_t> jobRankOf(const Job& job, std::uint32_t communicator, std::int32_t number);
/// "rank 3", or else "its rank 1".
std::string nameRank(const Job& job, std::uint32_t communicator, std::int32_t number);

/// "AllReduce (sum) of 4,096 × float32", or "Send of 16 × int8 to rank 2".
std::string describe(const Job& job, CallRef ref);
/// The same, and for a transfer with both its ends.
std::string describe(const Job& job, const Operation& operation);
/// "collective 5 of communicator 0", or "transfer 2 from rank 0 to rank 1 on communicator 0".
std::string titleOf(const Job& job, const Operation& operation);

/// With its first letter in upper case.
std::string capitalised(std::string text);

}  // namespace lanescope::collectives
