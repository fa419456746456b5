#pragma once

// Reads the calls to NCCL and RCCL out of a trace. The operations that PyTorch's profiler lists become calls.

#include <functional>
#include <map>
#include <stop_token>

#include "core/collectives/api_call.h"
#include "core/collectives/process_tracks.h"

namespace lanescope::collectives {

/// By the trace's totals, so it is quick.
bool mayHoldCollectives(const Trace& trace);

/// What its names and signatures mean is worked out once. Any thread may use it.
class CallReader {
public:
    explicit CallReader(const Trace& trace);

    /// Whether the call with this correlation launched a communication kernel.
    using LaunchFilter = std::function<bool(std::uint64_t)>;

    /// Visits them in the order in which the process made them. Each launch of a graph is followed by the
    /// operations that were captured into it. Throws Error or Cancelled.
    void forEachCall(const ProcessTracks& process, const LaunchFilter& isLaunch,
                     const std::function<void(const ApiCall&)>& visit, const std::stop_token& stop) const;

    enum class KernelRole : std::uint8_t { None, Communicates, OfLibrary };
    KernelRole roleOfKernel(StringId name) const {
        return toNumber(name) < m_kernels.size() ? m_kernels[toNumber(name)] : KernelRole::None;
    }

private:
    ApiCall read(Function function, const PlacedEvent& event, std::span<const Value> values) const;

    const Trace& m_trace;
    // By StringId.
    std::vector<std::optional<Function>> m_functions;
    std::vector<KernelRole> m_kernels;
    // By SignatureId, and then by field.
    std::vector<bool> m_hasExtras;
    std::vector<std::vector<std::optional<Key>>> m_keys;
};

/// The values in the namespace `extra` that a call has.
struct Extras {
    std::map<std::string_view, std::vector<std::uint64_t>> lists;
    std::map<std::string_view, std::string> texts;
};
Extras extrasOf(const Trace& trace, EventId call);

/// The elements that an AllToAllv gives to each rank, and takes from each. Empty where they are not known.
struct ExchangeCounts {
    std::vector<std::uint64_t> sent;
    std::vector<std::uint64_t> received;
};
ExchangeCounts exchangeCountsOf(const Trace& trace, EventId call, std::size_t ranks);

}  // namespace lanescope::collectives
