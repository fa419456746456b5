// What files of other releases, older and newer, rely on.

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <protozero/pbf_writer.hpp>

#include <set>

#include "core/lsc/open.h"
#include "tests/support/paths.h"
#include "tests/support/scratch_folder.h"
#include "tests/unit/trace/raw_file.h"
#include "tests/unit/trace/sample_capture.h"

namespace lanescope::test {
namespace {

class Format : public testing::Test {
protected:
    void expectWholeSample(std::string_view bytes) {
        const auto trace = openTrace(folder.write("a.lsc", bytes));
        expectSample(*trace);
        EXPECT_EQ(trace->warnings(), trace->info().warnings);
    }

    /// The refusal, without the file's name.
    static std::string refusalOf(const std::filesystem::path& path) {
        const std::string message = errorOf([&] { openTrace(path); });
        const std::string start = "Cannot read '" + path.string() + "': ";
        return message.starts_with(start) ? message.substr(start.size()) : "Unexpected: " + message;
    }

    ScratchFolder folder;
    RawFile fixture{fixtureBytes()};
};

TEST_F(Format, Version1OpensWithAllThatItHolds) {
    expectWholeSample(fixtureBytes());
}

TEST_F(Format, TheFixtureHasEveryKindOfSectionLaidOutAsDocumented) {
    std::set<std::string> types;
    for (const RawSection& section : fixture.sections) types.insert(section.type);
    EXPECT_EQ(types, (std::set<std::string>{"LOSS", "DEFS", "BLCK", "CHNK", "BLOB", "CKPT", "SORT", "NODE",
                                            "INDX", "END."}));
    EXPECT_EQ(fixture.header, std::string("\x89LSC\r\n\x1a\n\1\0\0\0\x10\0\0\0", 16));
    EXPECT_TRUE(fixture.bytesWithTrustedIndex() == fixtureBytes());
}

TEST_F(Format, WhatIsWrittenTodayReadsBack) {
    const auto old = openTrace(sourcePath(kFormat1Fixture));
    writeSample(folder / "new.lsc", old->readBlob(old->codeObject(CodeObjectId{1})->image));
    expectWholeSample(folder.read("new.lsc"));
}

TEST_F(Format, AnUnknownSectionIsSkippedWhereverItIs) {
    for (std::size_t place = 0; place <= fixture.sections.size(); ++place) {
        SCOPED_TRACE(place);
        RawFile file = fixture;
        file.sections.insert(file.sections.begin() + place, {"NEW!", 3, "from a later release"});
        expectWholeSample(file.bytes());
    }
    fixture.sections.insert(fixture.sections.end() - 1, {"NEW!", 3, "among the sections of the index"});
    expectWholeSample(fixture.bytesWithTrustedIndex());
}

TEST_F(Format, UnknownFieldsAndTablesAreSkipped) {
    std::string unknown;
    protozero::pbf_writer fields(unknown);
    fields.add_uint64(90, 1);
    fields.add_string(91, "text");
    fields.add_fixed64(92, 2);

    std::string block;
    for (RawSection& section : fixture.sections) {
        if (section.type != "DEFS" && section.type != "BLCK") continue;
        std::string payload;
        for (const std::string& message : unpack(section.payload)) payload += pack(message + unknown);
        section.payload = payload + pack("a further frame");
        if (section.type == "BLCK") block = section.payload;
    }
    fixture.sections.insert(fixture.sections.begin() + 1, {"BLCK", (std::uint64_t{1} << 32) + 50, block});
    expectWholeSample(fixture.bytes());
}

TEST_F(Format, ANewerVersionIsRefusedByName) {
    fixture.header[8] = 2;
    EXPECT_EQ(
        refusalOf(folder.write("new.lsc", fixture.bytes())),
        "it has format version 2, which is newer than this Lanescope reads (version 1); update Lanescope to "
        "open it.");
}

TEST_F(Format, WhatIsNoTraceGetsOneSentence) {
    EXPECT_EQ(refusalOf(folder.write("notes.lsc", std::string(500, 'x'))),
              "it is not a trace; open a .lsc file that 'lanescope record' made.");
    EXPECT_EQ(refusalOf(folder.write("empty.lsc", "")),
              "it is empty; open a .lsc file that 'lanescope record' made.");
    EXPECT_EQ(refusalOf(folder.path()), "it is a folder; name a .lsc file.");
    EXPECT_EQ(refusalOf(folder / "absent.lsc"), "no such file or directory.");
    ASSERT_EQ(::mkfifo((folder / "pipe").c_str(), 0600), 0);
    EXPECT_EQ(refusalOf(folder / "pipe"), "it is a pipe or a device; save the capture as a file first.");
    const std::filesystem::path partial = folder.write("run.lsc.partial", "");
    EXPECT_EQ(refusalOf(folder / "run.lsc"),
              "its recording has not finished; open '" + partial.string() + "' for what is stored so far.");
}

}  // namespace
}  // namespace lanescope::test
