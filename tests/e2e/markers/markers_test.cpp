// ROCTX and NVTX in programs that use no GPU.

#include <gmock/gmock.h>

#include <csignal>
#include <set>

#include "core/lsc/open.h"
#include "tests/support/paths.h"
#include "tests/support/recording.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::string helper(const std::string& name) {
    return buildPath("tests/programs/" + name);
}

class Markers : public testing::Test {
protected:
    /// The program has to end and print as it does without the recorder.
    Recording record(Strings command, const Strings& flags = {}, const Strings& environment = {}) const {
        command.front() = helper(command.front());
        Strings arguments{"record", "-o", m_scratch / "out.lsc"};
        arguments.insert(arguments.end(), flags.begin(), flags.end());
        arguments.emplace_back("--");
        arguments.insert(arguments.end(), command.begin(), command.end());
        const ProcessResult recorded = runLanescope(arguments, {.environment = environment});
        const ProcessResult alone = runProcess(command);
        EXPECT_EQ(recorded.status, alone.status) << recorded;
        EXPECT_EQ(recorded.out, alone.out);
        return {recorded, openTrace(m_scratch / "out.lsc")};
    }

private:
    ScratchFolder m_scratch;
};

class Nvtx : public Markers {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(helper("markers_nvtx")))
            GTEST_SKIP() << "NVTX's headers were not found.";
    }
};

/// "(name" where a range starts, "name)" where it ends, and the name alone for an instant, by time.
Strings story(const Recording& recording) {
    std::multimap<Time, std::string> moments;
    for (const PlacedEvent& marker : recording.events(EventKind::Marker)) {
        const std::string name = recording.name(marker);
        moments.emplace(marker.start, marker.duration() == 0 ? name : '(' + name);
        if (marker.duration() != 0) moments.emplace(marker.end, name + ')');
    }
    Strings lines;
    for (const auto& [time, line] : moments) lines.push_back(line);
    return lines;
}

/// The name of the thread or process that the marker lies under, and of its domain.
std::string placeOf(const Recording& recording, const PlacedEvent& marker) {
    const Track& track = recording.trace->track(marker.id.track);
    return recording.trace->track(track.parent.value()).name + '/' + track.name;
}

TEST_F(Markers, RoctxRangesNestOverlapAndKeepTheirResults) {
    const Recording recording = record({"markers_roctx_linked", "ranges"});
    EXPECT_EQ(recording.reported("inner"), 201);
    EXPECT_THAT(story(recording), ElementsAre("(outer", "(inner", "(across threads", "instant", "inner)", "(",
                                              ")", "outer)", "across threads)", StartsWith("xxx")));
    const std::vector<PlacedEvent> markers = recording.events(EventKind::Marker);
    EXPECT_EQ(placeOf(recording, markers.at(0)), "conductor/Markers");
    EXPECT_EQ(placeOf(recording, markers.at(2)), "markers_roctx_linked/Markers");
    EXPECT_THAT(recording.values(markers.back()), ElementsAre("message=" + std::string(4096, 'x')));
}

TEST_F(Markers, RoctxLibrariesOpenedPrivatelyAreEachServed) {
    const Recording recording =
        record({"markers_roctx_loader", helper("libroctx64.so"), helper("librocprofiler-sdk-roctx.so")});
    EXPECT_EQ(recording.run.out, "global: none\nlevel 100, pause none\nlevel 200, pause found\n");
    EXPECT_THAT(story(recording),
                ElementsAre("(free", "(nested", "nested)", "(free", "(nested", "nested)", "free)", "free)"));
}

TEST_F(Markers, APluginKeepsItsOwnRoctxWhateverThatIsCalled) {
    const Recording recording = record({"markers_roctx_loader", helper("libmarkers_plugin.so")});
    EXPECT_THAT(recording.run.out, HasSubstr("pushed 300"));
    EXPECT_THAT(story(recording),
                ElementsAre("(loading", "loading)", "(free", "(nested", "nested)", "free)"));
}

TEST_F(Markers, RangeFlagRecordsWhileAnyRangeOfThatNameIsOpen) {
    const Recording recording = record({"markers_roctx_linked", "chosen"}, {"--range", "step"});
    EXPECT_THAT(story(recording),
                ElementsAre("(epoch", "(step", "(step", "step)", "after the inner step", "step)", "(step",
                            "(step", "step)", "in the second", "step)", "epoch)"));
    EXPECT_EQ(recording.events(EventKind::Pause).size(), 3);
}

TEST_F(Markers, RoctxPausesAndResumes) {
    const Recording recording = record({"markers_roctx_linked", "paused"});
    EXPECT_THAT(story(recording), ElementsAre("before", "(spanning", "after", "spanning)"));
    EXPECT_EQ(recording.events(EventKind::Pause).size(), 1);
}

TEST_F(Markers, AllSurviveAKill) {
    const Recording recording = record({"markers_roctx_linked", "killed"});
    EXPECT_EQ(recording.run.status, 128 + SIGKILL);
    std::multiset<std::uint64_t> counts;
    for (const TrackId track : recording.tracks(TrackKind::Markers))
        counts.insert(recording.trace->eventCount(track));
    EXPECT_THAT(counts, ElementsAre(1, 5000, 5000, 5000, 5000, 5000, 5000, 5000, 5000));
    EXPECT_TRUE(recording.events(EventKind::Marker).at(0).has(EventFlags::NeverReturned));
}

TEST_F(Nvtx, TakesEveryFormOfText) {
    const Recording recording = record({"markers_nvtx", "forms"});
    const std::string wide = "wide é€😀\uFFFD";
    EXPECT_THAT(story(recording), ElementsAre("(narrow", '(' + wide, "(extended", "a", "w", "extended", "",
                                              "extended)", wide + ')', "narrow)", "(free a", "(free w",
                                              "(extended", "free a)", "free w)", "extended)"));
    EXPECT_EQ(placeOf(recording, recording.events(EventKind::Marker).at(0)), "conductor/Markers");
    EXPECT_THAT(recording.trace->warnings(), IsEmpty());
}

TEST_F(Nvtx, KeepsPayloadsCategoriesAndColours) {
    const Recording recording = record({"markers_nvtx", "values"});
    Strings values;
    for (const PlacedEvent& marker : recording.events(EventKind::Marker))
        std::ranges::copy(recording.values(marker), std::back_inserter(values));
    EXPECT_THAT(values, ElementsAre("payload=18446744073709551615", "payload=-5", "payload=0.25", "payload=7",
                                    "payload=-8", "payload=1.5", "category=loading", "color=0xff102030"));
}

TEST_F(Nvtx, DomainsNestApartAndOutliveAFork) {
    const Recording recording = record({"markers_nvtx", "domains"});
    EXPECT_THAT(story(recording),
                ElementsAre("(plain", "(solve", "plain)", "between", "solve)", "(solve", "solve)", "forked"));
    const std::vector<PlacedEvent> markers = recording.events(EventKind::Marker);
    EXPECT_EQ(placeOf(recording, markers.at(1)), "markers_nvtx/solver");
    EXPECT_EQ(placeOf(recording, markers.back()), "child/solver");
    EXPECT_THAT(recording.values(markers.at(1)), ElementsAre("category=sparse"));
    EXPECT_THAT(recording.values(markers.back()), ElementsAre("category=sparse"));
}

TEST_F(Nvtx, ARangeOfThePayloadExtensionHasItsDomainsName) {
    const Recording recording = record({"markers_nvtx", "payloads"});
    if (recording.reported("extension") == 0) GTEST_SKIP() << "This NVTX has no payload extension.";
    EXPECT_THAT(story(recording), ElementsAre("((payload)", "(payload))"));
    EXPECT_EQ(placeOf(recording, recording.events(EventKind::Marker).at(0)), "markers_nvtx/library");
}

TEST_F(Nvtx, RangeFlagMatchesARegisteredString) {
    const Recording recording = record({"markers_nvtx", "domains"}, {"--range", "solve"});
    EXPECT_THAT(story(recording),
                ElementsAre("(plain", "(solve", "plain)", "between", "solve)", "(solve", "solve)"));
}

TEST_F(Nvtx, SaysThatItDisplacedAnotherTool) {
    const Recording recording =
        record({"markers_nvtx", "values"}, {}, {"NVTX_INJECTION64_PATH=/opt/tool.so"});
    EXPECT_THAT(recording.trace->warnings(), ElementsAre(HasSubstr("'/opt/tool.so'")));
}

}  // namespace
}  // namespace lanescope::test
