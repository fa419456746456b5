#include "core/base/text.h"

#include <gtest/gtest.h>

#include "core/base/text_table.h"

namespace lanescope {
namespace {

TEST(Text, DurationsKeepThreeDigitsAcrossUnitBoundaries) {
    EXPECT_EQ(formatDuration(999), "999 ns");
    EXPECT_EQ(formatDuration(1000), "1.00 µs");
    EXPECT_EQ(formatDuration(9999), "10.0 µs");
    EXPECT_EQ(formatDuration(999'700), "1.00 ms");
    EXPECT_EQ(formatDuration(-12'340'000), "-12.3 ms");
    EXPECT_EQ(formatDuration(3'600'000'000'000), "3600 s");
}

TEST(Text, SizesAndCounts) {
    EXPECT_EQ(formatBytes(1023), "1023 B");
    EXPECT_EQ(formatBytes(1536), "1.50 KiB");
    EXPECT_EQ(formatBytes(64 << 20), "64.0 MiB");
    EXPECT_EQ(formatCount(100), "100");
    EXPECT_EQ(formatCount(1'234'567), "1,234,567");
    EXPECT_EQ(formatCount(1, "copy", "copies"), "1 copy");
    EXPECT_EQ(formatCount(1000, "call"), "1,000 calls");
}

TEST(Text, PrintableEscapesWhatCouldDriveATerminal) {
    EXPECT_EQ(printable("größe 核"), "größe 核");
    EXPECT_EQ(printable("\x1b[2J\n"), "\\x1b[2J\\x0a");
    EXPECT_EQ(printable("\xc2\x9b"), "\\xc2\\x9b");
    EXPECT_EQ(printable("cut \xe6\xa0"), "cut \\xe6\\xa0");
}

TEST(TextTable, AlignsByCharactersNotBytes) {
    TextTable table({{"Time", TextTable::Align::Right}, {"Name"}});
    table.addRow({"1.00 µs", "saxpy"});
    table.addRow({"5 ns"});
    EXPECT_EQ(table.render(), "   Time  Name\n1.00 µs  saxpy\n   5 ns\n");
}

}  // namespace
}  // namespace lanescope
