#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/progress.h"
#include "core/collectives/grids.h"
#include "core/import/open_files.h"
#include "tests/support/made_job.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {

class JobTest : public testing::Test {
protected:
    using Call = MadeRank::Call;
    using Program = std::function<void(MadeRank&, std::uint32_t rank)>;

    /// `place` may move a rank to another host.
    const collectives::JobReport& run(std::uint32_t size, const Program& program,
                                      const std::function<void(MadeRank::Place&)>& place = {}) {
        for (std::uint32_t rank = 0; rank < size; ++rank) {
            MadeRank::Place where{rank, size};
            if (place) place(where);
            MadeRank made(fileOf(rank), where);
            program(made, rank);
            made.finish();
        }
        return open();
    }

    const collectives::JobReport& open(TimeRange range = {}) {
        m_trace = openFiles(std::vector{m_scratch.path()});
        return m_report = collectives::examineJob(*m_trace, range, {});
    }

    std::filesystem::path fileOf(std::uint32_t rank) const { return m_scratch / fmt::format("{}.lsc", rank); }

    /// "error 2: ..." or "note 2: ...", with the rank at fault.
    std::vector<std::string> faults() const {
        std::vector<std::string> texts;
        texts.reserve(m_report.faults.list.size());
        for (const collectives::Fault& fault : m_report.faults.list)
            texts.push_back(fmt::format("{} {}: {}", fault.isNote ? "note" : "error",
                                        m_report.job.ranks[fault.rank].number, fault.message));
        return texts;
    }

    static auto fault(const std::string& lead, const std::string& words, const std::string& more = "") {
        return testing::AllOf(testing::StartsWith(lead + ':'), testing::HasSubstr(words),
                              testing::HasSubstr(more));
    }

    ScratchFolder m_scratch;
    std::shared_ptr<const Trace> m_trace;
    collectives::JobReport m_report;
};

}  // namespace lanescope::test
