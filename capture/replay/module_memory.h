#pragma once

#include "capture/replay/relocation.h"
#include "capture/runtimes/module_runtime.h"

namespace lanescope::replaying {

/// A HIP or CUDA launch's memory on the current device, at the recorded addresses where the runtime grants
/// them. It lasts as long as the process: after a kernel's fault, freeing can hang. All of it throws Error.
class ModuleMemory {
public:
    /// It borrows the first two. Variables are looked for in `module`.
    ModuleMemory(const runtimes::Runtime& runtime, const SavedLaunch& saved, int device, void* module);

    const Relocation& relocation() const { return m_relocation; }
    /// Whether any memory but the variables has moved.
    bool isRelocated() const { return m_isRelocated; }
    /// To follow "because", if a variable that may matter has no place.
    const std::optional<std::string>& missingVariable() const { return m_missingVariable; }

    void restore() const;
    bool read(std::size_t region, std::uint64_t offset, std::span<std::byte> into) const;

private:
    /// Regions that lie close together, and stay so.
    struct Span {
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
        std::vector<std::size_t> regions;
    };

    std::vector<Span> spansOf(std::vector<std::size_t> regions, std::uint64_t unit) const;
    bool placeVariable(std::size_t region, void* module);
    bool mapInPlace(const Span& span, int device) const;
    void allocate(const Span& span);

    const runtimes::Runtime& m_runtime;
    const SavedLaunch& m_saved;
    /// By region. 0 for one that has no place.
    std::vector<std::uint64_t> m_addresses;
    Relocation m_relocation;
    bool m_isRelocated = false;
    std::optional<std::string> m_missingVariable;
};

}  // namespace lanescope::replaying
