// The walk-through of the bundled example with a NaN, as the manual gives it.

#include <gmock/gmock.h>

#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

TEST(SoftmaxExample, ItsNanIsFoundFixedAndCompared) {
    const ScratchFolder folder;
    const std::string broken = folder / "nan.lsc";
    const std::string fixed = folder / "fixed.lsc";
    const auto run = [](const std::vector<std::string>& words, int status) {
        const ProcessResult result = runLanescope(words, {.folder = buildPath("share/lanescope/examples")});
        EXPECT_EQ(result.status, status) << result;
        return result.out;
    };
    run({"record", "--emulate", "--dump", "-o", broken, "--", "./softmax"}, 1);
    EXPECT_THAT(run({"check", broken}, 1), ContainsRegex("Launch 10 .* softmax.hip:27: .* chances.2355."));
    EXPECT_THAT(run({"lanes", broken, "--launch", "10", "-ex", "who-wrote chances[2355]", "-ex", "print sum",
                     "-ex", "print own[k]"},
                    0),
                HasSubstr("$1 = inf\n$2 = 100\n"));
    run({"record", "--emulate", "--dump", "--code", "softmax=softmax.hip", "--compile-option", "-DFIXED",
         "-o", fixed, "--", "./softmax"},
        0);
    EXPECT_THAT(run({"diff", broken, fixed, "--tolerance", "1e-5"}, 0),
                HasSubstr("1 value of argument 'chances' (float) differs.\n"));
}

}  // namespace
}  // namespace lanescope::test
