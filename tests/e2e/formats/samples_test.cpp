#include <fmt/core.h>

#include "tests/e2e/formats/formats_test.h"
#include "tests/support/samples.h"

namespace lanescope::test {
namespace {

using Samples = FormatsTest;

std::string totalsOf(const Summary& summary) {
    return fmt::format("{}\t{}\t{}\t{}\t", summary.kernels, summary.kernelNs, summary.copies,
                       summary.apiCalls);
}

TEST_F(Samples, GiveTheirTotalsAndKeepThemThroughEveryFormat) {
    const std::vector<Sample> samples = listSamples();
    if (samples.empty()) GTEST_SKIP() << kNoSamples;
    for (const auto& [file, expected] : samples) {
        SCOPED_TRACE(file);
        const Opened opened = open({file});
        const std::string totals = totalsOf(opened.summary());
        EXPECT_THAT(expected, testing::StartsWith(totals));
        for (const ExportFormatName& format : kExportFormats)
            EXPECT_EQ(totalsOf(open({exportTo(opened, fmt::format("out.{}", format.extension))}).summary()),
                      totals)
                << format.extension;
    }
}

}  // namespace
}  // namespace lanescope::test
