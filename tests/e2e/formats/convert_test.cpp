#include <nlohmann/json.hpp>

#include "tests/e2e/cli/one_sentence.h"
#include "tests/e2e/formats/formats_test.h"
#include "tests/support/paths.h"

namespace lanescope::test {
namespace {

class Convert : public FormatsTest {
protected:
    ProcessResult run(Strings words) const {
        return runLanescope(std::move(words), {.folder = m_scratch.path()});
    }
    nlohmann::json summaryOf(const std::string& file) const {
        return nlohmann::json::parse(run({"summary", file, "--json"}).out);
    }

    std::string m_pytorch = sourcePath("tests/fixtures/traces/pytorch.json");
};

TEST_F(Convert, JoinsFilesAndTakesTheFormatFromTheNameOrTheFlag) {
    ASSERT_EQ(run({"convert", m_pytorch, sourcePath("tests/fixtures/traces/blur.atp"), "-o", "both.PFTRACE"})
                  .status,
              0);
    EXPECT_EQ(summaryOf("both.PFTRACE")["kernels"], 5);
    EXPECT_EQ(summaryOf("both.PFTRACE")["format"], "Lanescope's Perfetto trace");
    ASSERT_EQ(run({"convert", m_pytorch, "-o", "table.json", "--format", "csv"}).status, 0);
    EXPECT_TRUE(m_scratch.read("table.json").starts_with("kind,name,start_ns,"));
    EXPECT_EQ(run({"convert", m_pytorch, "-o", "/dev/stdout", "--format", "csv"}).out,
              m_scratch.read("table.json"));
    EXPECT_THAT(run({"args", "table.json", "--launch", "0"}).out, HasSubstr("8 × 4 × 1"));
}

TEST_F(Convert, CountsARangeFromTheStart) {
    ASSERT_EQ(run({"convert", m_pytorch, "-o", "part.lsc", "--from", "0.21ms", "--to", "305us"}).status, 0);
    const nlohmann::json part = summaryOf("part.lsc");
    EXPECT_EQ(part["kernel_ns"], 100'000);
    EXPECT_EQ(part["copies"], 1);
    EXPECT_EQ(part["fills"], 0);
}

TEST_F(Convert, RefusesWithTheCauseAndLosesNothing) {
    m_scratch.write("own.json", "[]");
    EXPECT_TRUE(failsWith(run({"convert", "own.json", "-o", "./own.json"}), 2, "one of the files to read"));
    EXPECT_TRUE(failsWith(run({"convert", "absent.json", "-o", "own.json"}), 2, "absent.json"));
    EXPECT_EQ(m_scratch.read("own.json"), "[]");
    EXPECT_TRUE(failsWith(run({"convert", m_pytorch, "-o", "out.txt"}), 2, "--format"));
    EXPECT_TRUE(
        failsWith(run({"convert", m_pytorch, "-o", "out", "--format", "xml"}), 2, "'xml' is not a format"));
    EXPECT_TRUE(failsWith(run({"convert", m_pytorch, "-o", "nowhere/out.csv"}), 2, "nowhere/out.csv"));
    EXPECT_TRUE(failsWith(run({"convert", m_pytorch, "-o", "/dev/full", "--format", "json"}), 2, "no space"));
    EXPECT_TRUE(
        failsWith(run({"convert", m_pytorch, "-o", "out.csv", "--from", "2", "--to", "1"}), 2, "later"));
    EXPECT_TRUE(failsWith(run({"convert", m_pytorch, "-o", "out.csv", "--from", "1h"}), 2, "past the end"));
}

}  // namespace
}  // namespace lanescope::test
