// Other people's traces, which are not part of the project. $LANESCOPE_SAMPLES names their folder. Its
// EXPECTED.tsv has a header, and then for each file its path, kernels, kernel time, copies and calls.

#include <fmt/core.h>

#include <fstream>

#include "tests/e2e/formats/formats_test.h"
#include "tests/support/paths.h"

namespace lanescope::test {
namespace {

using Samples = FormatsTest;

std::string totalsOf(const Summary& summary) {
    return fmt::format("{}\t{}\t{}\t{}\t", summary.kernels, summary.kernelNs, summary.copies,
                       summary.apiCalls);
}

TEST_F(Samples, GiveTheirTotalsAndKeepThemThroughEveryFormat) {
    const char* const named = std::getenv("LANESCOPE_SAMPLES");
    const std::filesystem::path folder = named ? named : sourcePath("../shared/samples");
    std::ifstream table(folder / "EXPECTED.tsv");
    std::string line;
    if (!std::getline(table, line))
        GTEST_SKIP() << "There are no samples in " << folder << "; set LANESCOPE_SAMPLES.";
    int checked = 0;
    while (std::getline(table, line)) {
        const std::filesystem::path file = folder / line.substr(0, line.find('\t'));
        // Some are listed whose licences do not let them be passed on.
        if (!std::filesystem::exists(file)) continue;
        SCOPED_TRACE(file);
        ++checked;
        const Opened opened = open({file});
        const std::string totals = totalsOf(opened.summary());
        EXPECT_THAT(line.substr(line.find('\t') + 1), testing::StartsWith(totals));
        for (const ExportFormatName& format : kExportFormats)
            EXPECT_EQ(totalsOf(open({exportTo(opened, fmt::format("out.{}", format.extension))}).summary()),
                      totals)
                << format.extension;
    }
    EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace lanescope::test
