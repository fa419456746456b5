// The manual pages and completions, through man and the shells themselves.

#include <gmock/gmock.h>

#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(ManualPages, EachRendersWithoutWarningsAndHasAnExample) {
    int count = 0;
    for (const auto& page : std::filesystem::directory_iterator(buildPath("share/man/man1"))) {
        const ProcessResult result = runProcess({"groff", "-man", "-ww", "-Tascii", "-P-cbou", page.path()});
        EXPECT_EQ(result.err, "") << page;
        EXPECT_THAT(result.out, HasSubstr("EXAMPLES\n       lanescope ")) << page;
        ++count;
    }
    EXPECT_GT(count, 20);
}

TEST(ManualPages, GiveTheSynopsisAndEachFlagAsItIsTyped) {
    const auto pageOf = [](const std::string& name) {
        return runProcess({"groff", "-man", "-Tutf8", "-P-cbou", buildPath("share/man/man1/" + name + ".1")})
            .out;
    };
    EXPECT_THAT(pageOf("lanescope-report"), HasSubstr("lanescope report [OPTION...] FILE... -o OUT"));
    EXPECT_THAT(pageOf("lanescope-record"), AllOf(HasSubstr("-- PROGRAM"), HasSubstr("--dump-budget SIZE")));
    EXPECT_THAT(pageOf("lanescope-lanes"), HasSubstr("-ex 'break 12'"));
    EXPECT_THAT(pageOf("lanescope"),
                AllOf(HasSubstr("lanescope-collectives(1)"), Not(HasSubstr("help-files"))));
}

TEST(Completion, BashOffersCommandsAndTheirOwnFlags) {
    const auto offers = [](const std::string& line) {
        return runProcess({"bash", "-c",
                           R"(source "$0"; read -ra COMP_WORDS <<<"$1"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                              _lanescope; echo -n "${COMPREPLY[*]}")",
                           buildPath("share/bash-completion/completions/lanescope"), line})
            .out;
    };
    EXPECT_EQ(offers("lanescope rep"), "report replay");
    EXPECT_EQ(offers("lanescope record --dump-"), "--dump-on-nan --dump-budget");
    EXPECT_EQ(offers("lanescope summary --du"), "");
    EXPECT_EQ(offers("lanescope record -- ./program --du"), "");
}

TEST(Completion, FishDescribesThem) {
    const ScratchFolder home;
    const ProcessResult result =
        runProcess({"fish", "--no-config", "-c", "source $argv[1]; complete -C 'lanescope summary --ver'",
                    buildPath("share/fish/vendor_completions.d/lanescope.fish")},
                   {.environment = {"HOME=" + home.path().string()}});
    EXPECT_EQ(result.out, "--verify\tCheck every checksum, however large the file\n") << result;
}

TEST(Completion, ZshCompletesAtATerminal) {
    const ProcessResult result = runProcess({"zsh", "-fc", R"zsh(
        zmodload zsh/zpty
        zpty shell zsh -f
        zpty -w shell "fpath=(${(q)0} \$fpath); autoload compinit; compinit -uD; lanescope() { echo \"<\$*>\" }"
        zpty -w shell $'lanescope summ\t--veri\t'
        zpty -w shell $'lanescope buffer --hist\t'
        zpty -w shell 'echo finis"hed"'
        zpty -r shell output '*finished*'
        print -r -- $output)zsh",
                                             buildPath("share/zsh/site-functions")});
    EXPECT_THAT(result.out, AllOf(HasSubstr("<summary --verify>"), HasSubstr("<buffer --history>")))
        << result;
}

}  // namespace
}  // namespace lanescope::test
