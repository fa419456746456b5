#include "capture/launcher/output_name.h"

#include <gtest/gtest.h>

namespace lanescope {
namespace {

TEST(OutputName, ReplacesPlaceholdersAndKeepsOtherPercentSigns) {
    const JobIdentity identity{412, "node%r", 3};
    EXPECT_EQ(expandOutputName("%h/%p-%r.lsc", identity), "node%r/412-3.lsc");
    EXPECT_EQ(expandOutputName("100%%p 50% %", identity), "100%p 50% %");
}

TEST(OutputName, RanksOfAJobGetTheirOwnDefault) {
    EXPECT_EQ(defaultOutputName({1, "host", std::nullopt}), "capture.lsc");
    EXPECT_EQ(defaultOutputName({1, "host", 0}), "capture-0.lsc");
}

}  // namespace
}  // namespace lanescope
