// Inputs of a few megabytes, on which time could grow far faster than their size.

#include <fmt/core.h>

#include <ctime>

#include "tests/e2e/formats/formats_test.h"

namespace lanescope::test {
namespace {

using enum EventKind;

class Scale : public FormatsTest {
protected:
    static std::string repeated(std::string_view piece, int count) {
        std::string text;
        while (count-- > 0) text += piece;
        return text;
    }

    /// In quadratic time, each takes about a minute or more.
    void TearDown() override { EXPECT_LT((std::clock() - m_start) / CLOCKS_PER_SEC, 45); }

private:
    std::clock_t m_start = std::clock();
};

TEST_F(Scale, ALogWithALongProgressBar) {
    const Opened opened = openText("node:1:1 [0] NCCL INFO Hello\r\n\n" + repeated("50%|#####\r", 1'000'000) +
                                   "node:1:1 [0] NCCL INFO AllReduce: opCount 1\n");
    EXPECT_THAT(opened.summary().warnings, Contains(HasSubstr("torn (at line 1000003)")));
}

TEST_F(Scale, ATableWithManyQuotesLeftOpen) {
    const Opened opened = openText("Kernel_Name,Start_Timestamp,End_Timestamp\n\"two\nlines\",1,2\n" +
                                   repeated("\"cut\n", 200'000) + "last,3,4\n");
    EXPECT_THAT(opened.list(Kernel), ElementsAre("two\nlines 1+1", "last 3+1"));
    EXPECT_EQ(opened.summary().lost, 200'000);
}

TEST_F(Scale, ASliceWithManyFieldsAtBothEnds) {
    const auto mark = [](char phase, int time) {
        std::string fields;
        for (int i = 0; i < 200'000; ++i) fields += fmt::format(R"("{}{}":1,)", phase, i);
        return fmt::format(R"({{"ph":"{}","name":"a","ts":{},"args":{{{}"both":1}}}},)", phase, time, fields);
    };
    EXPECT_THAT(openText('[' + mark('B', 1) + mark('E', 2)).list(Other), ElementsAre("a 1000+1000"));
}

TEST_F(Scale, SlicesThatOverlapAndNeverNest) {
    const auto staggered = [&](int count, int atOnce) {
        std::string text = "[";
        for (int i = 0; i < count; ++i) text += fmt::format(R"({{"ph":"X","ts":{},"dur":{}}},)", i, atOnce);
        return openText(text);
    };
    const Opened few = staggered(1000, 400);
    EXPECT_EQ(open({exportTo(few, "few.pftrace")}).list(Other), few.list(Other));
    exportTo(staggered(300'000, 300'000), "many.pftrace");
}

}  // namespace
}  // namespace lanescope::test
