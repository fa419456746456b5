// Files that were cut, damaged by accident, or made to do harm.

#include <gtest/gtest.h>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/analysis/event_list.h"
#include "core/analysis/statistics.h"
#include "core/analysis/summary.h"
#include "core/lsc/open.h"
#include "core/lsc/trace_builder.h"
#include "tests/support/scratch_folder.h"
#include "tests/unit/trace/random_capture.h"
#include "tests/unit/trace/raw_file.h"
#include "tests/unit/trace/sample_capture.h"

namespace lanescope::test {
namespace {

constexpr std::uint64_t kLaunchTable = std::uint64_t{1} << 32;

bool warns(const Trace& trace, std::string_view words) {
    return std::ranges::any_of(trace.warnings(),
                               [&](const std::string& text) { return text.find(words) != text.npos; });
}

std::uint64_t eventsIn(const RawSection& section) {
    if (section.type != "BLCK" || section.key >= kLaunchTable) return 0;
    const std::string columns = unpack(section.payload).at(0);
    protozero::pbf_reader fields(columns);
    return fields.next(1) ? fields.get_uint64() : 0;
}

void readLaunch(const Trace& trace, std::uint64_t number) {
    const Launch launch = trace.launch(number);
    trace.kernelEventOf(launch);
    if (const CodeObject* code = trace.codeObject(trace.kernel(launch.kernel).codeObject))
        trace.readBlob(code->image);
    for (const DumpRegion& region : trace.dumpOf(launch).value_or(Dump{}).regions) {
        trace.readBlob(region.before);
        trace.readBlob(region.after.value_or(Blob{}));
    }
}

/// Asks all that a window could. Only launches, blobs and allocations may throw.
void readEverything(const std::shared_ptr<const Trace>& trace) {
    summarize(*trace);
    computeStatistics(*trace, {});
    for (const EventColumn column : {EventColumn::Start, EventColumn::Name}) {
        const EventList list(trace, {.sortBy = column});
        for (const PlacedEvent& event : list.rows(list.size() / 8, 50)) {
            list.find(event.id);
            trace->details(event.id);
            trace->workOf(event);
            trace->launchOf(event);
            trace->hitTest(event.id.track, event.row, event.start, 100);
            trace->ancestor(event.id.track, TrackKind::Process);
        }
    }
    for (std::uint32_t number = 0; number < trace->tracks().size(); ++number) {
        for (const int pixels : {1, 2000}) {
            for (const DrawItem& item : trace->drawList(TrackId{number}, trace->span(), pixels))
                EXPECT_TRUE(item.start <= item.end && item.row < trace->rowCount(TrackId{number}));
        }
    }
    for (const std::uint64_t number : {0, 1}) errorOf([&] { readLaunch(*trace, number); });
    errorOf([&] { trace->forEachAllocation([](const AllocationLifetime&) {}); });
}

std::string field(std::uint32_t tag, std::uint64_t number) {
    std::string bytes;
    protozero::pbf_writer(bytes).add_uint64(tag, number);
    return bytes;
}

std::string field(std::uint32_t tag, const std::string& message) {
    std::string bytes;
    protozero::pbf_writer(bytes).add_bytes(tag, message);
    return bytes;
}

class Damage : public testing::Test {
protected:
    std::shared_ptr<const Trace> open(std::string_view bytes, OpenOptions::Verify verify = {}) {
        std::filesystem::remove(folder / "a.lsc");
        return openTrace(folder.write("a.lsc", bytes), {verify});
    }

    /// The events of the blocks that `isWhole` accepts.
    std::uint64_t eventsWhere(const std::function<bool(const RawSection&)>& isWhole) const {
        std::uint64_t events = 0;
        for (const RawSection& section : file.sections) events += isWhole(section) ? eventsIn(section) : 0;
        return events;
    }

    /// Every byte of the first and last sections, and some of every other.
    std::vector<std::size_t> manyOffsets() const {
        std::vector<std::size_t> offsets;
        for (std::size_t at = 0; at < whole.size(); at += at < 60 || at + 70 > whole.size() ? 1 : 31)
            offsets.push_back(at);
        for (const RawSection& section : file.sections)
            offsets.insert(offsets.end(), {section.offset, section.end - 1});
        return offsets;
    }

    RawSection& first(std::string_view type, std::uint64_t key) {
        return *std::ranges::find_if(file.sections, [&](const RawSection& section) {
            return section.type == type && section.key == key;
        });
    }

    ScratchFolder folder;
    std::string whole = fixtureBytes();
    RawFile file{whole};
};

TEST_F(Damage, AFileCutAtAnyByteGivesEveryWholeBlockAndAWarning) {
    const std::vector<std::size_t> thorough = manyOffsets();
    for (std::size_t size = 8; size < whole.size(); ++size) {
        SCOPED_TRACE(size);
        const auto trace = open(whole.substr(0, size));
        ASSERT_EQ(trace->eventCount(),
                  eventsWhere([&](const RawSection& section) { return section.end <= size; }));
        ASSERT_TRUE(warns(*trace, "ends early"));
        for (const NameTotals& totals : trace->totals().byName)
            ASSERT_NE(trace->text(totals.name), "(name lost)");
        if (std::ranges::count(thorough, size) == 0) continue;
        if (size >= first("SORT", 4).offset) expectSample(*trace);
        readEverything(trace);
    }
}

TEST_F(Damage, AFlippedBitCostsOnlyItsSectionAndGivesAWarning) {
    const std::uint64_t all = open(whole)->eventCount();
    for (const std::size_t at : manyOffsets()) {
        // A higher version is refused.
        if (at > 8 && at < 12) continue;
        SCOPED_TRACE(at);
        std::string bytes = whole;
        bytes[at] = static_cast<char>(bytes[at] ^ 1 << at % 8);
        const auto trace = open(bytes);
        const std::uint64_t kept =
            eventsWhere([&](const RawSection& section) { return at < section.offset || at >= section.end; });
        ASSERT_EQ(trace->eventCount(), kept);
        ASSERT_TRUE(warns(*trace, at < file.sections.back().offset ? "damaged" : "ends early"));
        ASSERT_EQ(summarize(*trace).lost, 3 + all - kept);
        readEverything(trace);
    }
}

TEST_F(Damage, BytesThatAreMissingOrAddedCostOnlyTheirSection) {
    const RawSection& block = first("BLCK", 1);
    const std::uint64_t others = open(whole)->eventCount() - eventsIn(block);
    for (const std::string& bytes : {std::string(whole).erase(block.end - 20, 9),
                                     std::string(whole).insert(block.end - 20, 50'000, '\0'),
                                     std::string(whole).erase(block.offset, block.end - block.offset)}) {
        const auto trace = open(bytes);
        EXPECT_EQ(trace->eventCount(), others);
        EXPECT_TRUE(warns(*trace, "damaged"));
    }
}

TEST_F(Damage, LostLaunchesAreSaidToChangeTheNumbers) {
    whole[first("BLCK", kLaunchTable).end - 1] ^= 1;
    EXPECT_TRUE(warns(*open(whole), "The damage took 2 launches, so later launches have lower numbers"));
}

TEST_F(Damage, ADamagedBufferIsRefusedRatherThanReadWrongly) {
    whole[first("CHNK", 1).end - 1] ^= 1;
    const auto trace = open(whole);
    EXPECT_NE(errorOf([&] { trace->readBlob(trace->codeObject(CodeObjectId{1})->image); }).find("damaged"),
              std::string::npos);
}

TEST_F(Damage, WhatOpeningDoesNotCheckIsCheckedWhenItIsRead) {
    whole[first("BLCK", 1).end - 1] ^= 1;
    const auto trace = open(whole, OpenOptions::Verify::Never);
    EXPECT_EQ(summarize(*trace).apiCalls, 5U);
    EXPECT_EQ(trace->drawList(TrackId{1}, trace->span(), 100).size(), 5U);
    EXPECT_FALSE(warns(*trace, "damaged")) << "The summary and a wide view read no block.";
    EXPECT_TRUE(eventsOf(*trace, TrackId{1}).empty());
    EXPECT_TRUE(warns(*trace, "damaged"));
    EXPECT_EQ(eventsOf(*trace, TrackId{3}).size(), 4U);
}

TEST_F(Damage, SectionsOfAnotherCaptureAreNotTakenForItsOwn) {
    RawFile other = file;
    ++other.fileId;
    const auto trace = open(whole + other.bytes());
    expectSample(*trace);
    EXPECT_TRUE(warns(*trace, "damaged"));
}

TEST_F(Damage, FalseContentsWithRightChecksumsDoNoHarm) {
    // GoogleTest's seed is 0 unless --gtest_shuffle is given, so --gtest_repeat can explore further.
    std::mt19937_64 random(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0);
    const std::vector<std::string> types{"DEFS", "BLCK", "BLOB", "SORT", "NODE", "NODE", "INDX"};
    int warned = 0;
    for (int round = 0; round < 1500; ++round) {
        SCOPED_TRACE(round);
        RawFile changed = file;
        RawSection* section = &changed.sections[0];
        while (section->type != types[round % types.size()])
            section = &changed.sections[random() % changed.sections.size()];

        section->change(random,
                        [&](const std::string& message) { return withOneFalseField(message, random); });
        const auto trace = open(round % 2 == 0 ? changed.bytesWithTrustedIndex() : changed.bytes());
        readEverything(trace);
        warned += warns(*trace, "damaged") ? 1 : 0;
    }
    EXPECT_GT(warned, 100);
}

TEST_F(Damage, AHugeIdOrFrameTakesNoMemory) {
    const std::string hugeId = pack(field(2, field(1, 10'000'000) + field(2, "name")));
    const std::string hugeFrame = pack(std::string(9 << 20, '\0'));
    for (const std::string& payload : {hugeId, hugeFrame}) {
        RawFile changed = file;
        changed.sections.insert(changed.sections.begin() + 1, {"DEFS", 0, payload});
        const auto trace = open(changed.bytes());
        expectSample(*trace);
        EXPECT_TRUE(warns(*trace, "damaged"));
        EXPECT_EQ(trace->text(StringId{10'000'000}), "(name lost)");
    }
}

TEST_F(Damage, AnIndexThatStatesMoreEventsThanFitIsRebuilt) {
    const std::string root =
        field(1, std::uint64_t{1} << 50) + field(6, 12) + field(7, first("NODE", 1).offset);
    file.sections.insert(file.sections.end() - 1, {"INDX", 0, pack(field(2, field(1, 1) + field(3, root)))});
    expectSample(*open(file.bytesWithTrustedIndex()));
}

TEST_F(Damage, AnIndexThatSharesSubtreesIsWalkedOnlyOnce) {
    // Four nodes, each of which refers 16 times to the one below, on top of the thread's five events.
    std::uint64_t count = 5;
    std::uint64_t place = first("NODE", 1).offset;
    const auto entry = [&](std::uint64_t level) {
        return field(1, count) + field(6, level) + field(7, place);
    };
    std::uint64_t end = file.sections.back().offset;
    for (std::uint64_t level = 1; level <= 4; ++level) {
        std::string node;
        for (int i = 0; i < 16; ++i) node += field(1, entry(level));
        file.sections.insert(file.sections.end() - 1, {"NODE", 1, pack(node)});
        count *= 16;
        place = std::exchange(end, end + 40 + pack(node).size());
    }
    file.sections.insert(file.sections.end() - 1,
                         {"INDX", 0, pack(field(2, field(1, 1) + field(3, entry(5))))});
    const std::uint64_t events = open(whole)->eventCount() - 5 + count;
    std::memcpy(file.sections.back().payload.data() + 8, &events, sizeof events);

    const auto trace = open(file.bytesWithTrustedIndex());
    ASSERT_EQ(trace->eventCount(TrackId{1}), count);
    EXPECT_EQ(eventsOf(*trace, TrackId{1}).size(), 5U);
}

TEST_F(Damage, TracksFormAShallowTreeWhateverTheirParents) {
    TraceBuilder builder(folder / "deep.lsc");
    builder.addTrack({TrackKind::Other, TrackId{1}});
    for (std::uint32_t parent = 0; parent < 1000; ++parent)
        builder.addTrack({TrackKind::Other, TrackId{parent}});
    builder.finish();

    const auto trace = openTrace(folder / "deep.lsc");
    EXPECT_FALSE(trace->track(TrackId{0}).parent);
    EXPECT_EQ(trace->track(TrackId{32}).parent, TrackId{31});
    EXPECT_FALSE(trace->track(TrackId{33}).parent);
}

}  // namespace
}  // namespace lanescope::test
