#pragma once

// Finds reads of memory that nothing has written. Compilers read ahead of conditions and copy padding, so a
// read counts only once its value is stored to global memory, decides a branch or forms an address.

#include "core/checks/origins.h"
#include "core/checks/reporter.h"
#include "core/checks/written_memory.h"

namespace lanescope::checks {

class UninitializedCheck final : public Check {
public:
    /// It adds the launch's stores to `written`, which has a view for each region. A read beyond the LDS is
    /// found in the same way, so either kind of finding may be off.
    UninitializedCheck(Reporter& reporter, std::vector<WrittenMemory::View> written,
                       const CheckOptions& options)
        : m_reporter(reporter), m_written(std::move(written)), m_options(options) {}

    void beginGroup(const Step& step) override;
    void beforeInstruction(const Step& step) override;
    void beforeAccess(const Step& step, const MemoryAccess& access) override;
    void afterInstruction(const Step& step) override;

private:
    struct Origin {
        Place place;
        Location location;
    };

    void accessGlobal(const Step& step, const MemoryAccess& access);
    void checkStored(const Step& step, const MemoryAccess& access);
    void report(const Step& step, Tag tag, const std::function<std::string()>& use);

    Reporter& m_reporter;
    std::vector<WrittenMemory::View> m_written;
    const CheckOptions& m_options;
    Shadow m_shadow{true};
    Origins<Origin> m_origins;
};

}  // namespace lanescope::checks
