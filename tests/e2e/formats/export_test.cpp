#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "core/analysis/hardware_counters.h"
#include "core/base/error.h"
#include "core/lsc/trace_builder.h"
#include "tests/e2e/formats/formats_test.h"
#include "tests/support/paths.h"

namespace lanescope::test {
namespace {

using enum EventKind;

const Strings kAwkwardNames{"=cmd|' /C calc'!A0",
                            "+1",
                            "-2",
                            "@SUM(A1)",
                            "\t=1",
                            " =1",
                            "'quoted",
                            "a;=1",
                            "line\nbreak\r\n=1",
                            "\"\\",
                            "'); DROP TABLE records; --",
                            "=====Title=====",
                            "größe ✓",
                            "12",
                            "#1",
                            "",
                            "end"};

class Exports : public FormatsTest {
protected:
    static Opened fixture(const std::string& name) { return open({sourcePath("tests/fixtures/" + name)}); }

    /// Each name is that of a kernel, a call, a marker, a track, a field and its text, around time 0.
    Opened awkward() const {
        TraceBuilder builder(m_scratch / "awkward.lsc");
        builder.info().command = kAwkwardNames;
        const TrackId process = builder.addTrack({TrackKind::Process, {}, 1, "=process"});
        Time time = -100;
        for (const std::string& name : kAwkwardNames) {
            const TrackId track = builder.addTrack({TrackKind::Thread, process, time, name});
            const SignatureId signature = builder.addSignature({{{name, "", ValueKind::Text}}});
            for (const EventKind kind : {Kernel, Call, Marker}) {
                // Each starts within the last, and ends after it.
                time += 3;
                const Event event{.start = time,
                                  .end = time + 7,
                                  .correlation = ~std::uint64_t{0} - time % 1000 - 1000,
                                  .name = builder.intern(name),
                                  .signature = signature,
                                  .kind = kind};
                builder.addEvent(track, event, std::array{Value::text(name)});
                if (kind == Kernel)
                    builder.addLaunch({.callTime = time,
                                       .correlation = event.correlation,
                                       .kernel = builder.addKernel({name, name}),
                                       .stream = track});
            }
        }
        builder.finish();
        return open({m_scratch / "awkward.lsc"});
    }

    /// Events of every kind that nest, overlap and coincide, with names of any characters.
    Opened random(unsigned seed) const {
        std::mt19937_64 chance(seed);
        const auto spread = [&](int bits) { return static_cast<Time>(chance() >> (63 - chance() % bits)); };
        const auto text = [&] {
            std::string name = kAwkwardNames[chance() % kAwkwardNames.size()];
            for (auto letters = chance() % 4; letters > 0; --letters)
                name += static_cast<char>(1 + chance() % 127);
            return name;
        };
        TraceBuilder builder(m_scratch / "random.lsc");
        const TrackId process = builder.addTrack({TrackKind::Process, {}, 1, text()});
        const TrackId device = builder.addTrack({TrackKind::Device, process, 0, text()});
        const SignatureId signature =
            builder.addSignature({{{"number", "", ValueKind::Signed}, {"text", "", ValueKind::Text}}});
        const Time origin = spread(60);
        for (std::int64_t number = 0; number < 4; ++number) {
            const bool isStream = number % 2 == 0;
            const TrackId track = builder.addTrack({isStream ? TrackKind::Stream : TrackKind::Thread,
                                                    isStream ? device : process, number, text()});
            for (int count = 0; count < 30; ++count) {
                const Time start = origin + spread(30);
                const EventKind kind = (isStream ? std::array{Copy, Fill, Command}
                                                 : std::array{Call, Marker, Operator})[chance() % 3];
                const std::string value = text();
                builder.addEvent(track,
                                 {.start = start,
                                  .end = start + spread(30),
                                  .bytes = kind == Copy ? chance() >> chance() % 64 : 0,
                                  .name = builder.intern(text()),
                                  .signature = signature,
                                  .kind = kind},
                                 std::array{Value::number(chance()), Value::text(value)});
            }
        }
        builder.finish();
        return open({m_scratch / "random.lsc"});
    }
};

class EachFormat : public Exports, public testing::WithParamInterface<const char*> {
protected:
    std::string outputName() const { return std::string("out.") + GetParam(); }
    Opened roundTrip(const Opened& opened, TimeRange range = {}) const {
        return open({exportTo(opened, outputName(), range)});
    }
};

TEST_P(EachFormat, KeepsEveryEventFieldLinkAndTrack) {
    for (const Opened& original : {fixture("traces/pytorch.json"), fixture("traces/blur.atp"),
                                   fixture("traces/90_counter_collection.csv"), fixture("nvidia-cuda.lsc"),
                                   fixture("nvidia-opencl.lsc"), awkward()}) {
        const Opened again = roundTrip(original);
        EXPECT_THAT(differences(again.everything(), original.everything()), IsEmpty());
        EXPECT_TRUE(std::ranges::equal(again.trace->tracks(), original.trace->tracks()));
        EXPECT_EQ(again.trace->info().command, original.trace->info().command);
        EXPECT_EQ(again.trace->info().excluded, original.trace->info().excluded);
        EXPECT_EQ(again.summary().warnings, original.summary().warnings);
        EXPECT_EQ(counterNames(*again.trace), counterNames(*original.trace));
    }
}

TEST_P(EachFormat, KeepsRandomCaptures) {
    for (unsigned seed = 0; seed < 25; ++seed) {
        const Opened original = random(seed);
        ASSERT_THAT(differences(roundTrip(original).everything(), original.everything()), IsEmpty()) << seed;
    }
}

TEST_P(EachFormat, KeepsTheTotalsOfCapturesWithGaps) {
    const auto totalsOf = [](const Summary& all) {
        return std::tuple(all.kernels, all.kernelNs, all.copies, all.apiCalls, all.failedCalls, all.untimed,
                          all.lost, all.busyNs, all.spanNs, all.pauses, all.ended, all.calls);
    };
    for (const Opened& original :
         {fixture("format-1.lsc"), fixture("format-1-additions.lsc"), openText("[]")})
        EXPECT_EQ(totalsOf(roundTrip(original).summary()), totalsOf(original.summary()));
}

TEST_P(EachFormat, ARangeKeepsWhatOverlapsItWhole) {
    const Opened again =
        roundTrip(fixture("traces/pytorch.json"), {1700000000000210000, 1700000000000300000});
    EXPECT_THAT(again.list(Kernel), ElementsAre("relu 1700000000000150000+100000"));
    EXPECT_EQ(again.summary().kernels, 1);
    EXPECT_EQ(again.trace->launchCount(), 1);
    EXPECT_EQ(again.summary().apiCalls + again.summary().copies, 0);
    EXPECT_THAT(again.samples("GPU 0 memory allocated"), ElementsAre("1700000000000210000=512"));
    EXPECT_EQ(again.trace->allocationCount(), 1);
}

TEST_P(EachFormat, ACancelledExportLeavesTheEarlierFileAndNothingElse) {
    const std::filesystem::path path = m_scratch.write(outputName(), "earlier");
    std::stop_source stop;
    const ExportOptions options{.format = exportFormatOf(path).value(),
                                .stop = stop.get_token(),
                                .progress = [&](double) { stop.request_stop(); }};
    EXPECT_THROW(exportTrace(*fixture("traces/pytorch.json").trace, path, options), Cancelled);
    EXPECT_EQ(m_scratch.read(outputName()), "earlier");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(m_scratch.path()), {}), 1);
}

INSTANTIATE_TEST_SUITE_P(
    To, EachFormat, testing::Values("lsc", "json", "pftrace", "atp", "csv", "sqlite", "json.gz", "lsc.gz"),
    [](const auto& format) { return replaced(std::string(".") + format.param, ".", ""); });

TEST_F(Exports, ReleasedFilesStillOpenWhole) {
    const Strings expected = fixture("traces/pytorch.json").everything();
    for (const ExportFormatName& format : kExportFormats)
        EXPECT_THAT(
            differences(fixture(fmt::format("exports-1/pytorch.{}.gz", format.extension)).everything(),
                        expected),
            IsEmpty())
            << format.extension;
}

TEST_F(Exports, ACaptureKeepsItsArgumentsCodeAndDumps) {
    const Opened original = fixture("format-1.lsc");
    const Opened again = open({exportTo(original, "copy.lsc")});
    ASSERT_GT(original.trace->dumpCount(), 0);
    ASSERT_EQ(again.trace->launchCount(), original.trace->launchCount());
    for (std::uint64_t number = 0; number < original.trace->launchCount(); ++number) {
        const auto bytesOf = [number](const Trace& trace) {
            const Launch launch = trace.launch(number);
            std::vector<Bytes> all{launch.arguments};
            if (const CodeObject* code = trace.codeObject(trace.kernel(launch.kernel).codeObject))
                all.push_back(trace.readBlob(code->image));
            for (const DumpRegion& region : trace.dumpOf(launch).value_or(Dump{}).regions) {
                all.push_back(trace.readBlob(region.before));
                all.push_back(trace.readBlob(region.after.value_or(Blob{})));
            }
            return all;
        };
        EXPECT_TRUE(bytesOf(*again.trace) == bytesOf(*original.trace)) << number;
    }
}

TEST_F(Exports, OtherFormatsHaveAKernelsArgumentsAsFields) {
    const Opened original = fixture("nvidia-opencl.lsc");
    const Opened again = open({exportTo(original, "out.json")});
    const Strings fields = again.values(again.events(Kernel).at(0));
    EXPECT_EQ(std::ranges::count_if(fields,
                                    [](const std::string& field) { return field.starts_with("argument "); }),
              original.arguments(0).size());
    EXPECT_THAT(original.arguments(0), Not(IsEmpty()));
}

TEST_F(Exports, TimesTooFarApartAreRefusedAndNotDropped) {
    const Opened opened = openText(R"([{"ph":"i","ts":-4e15},{"ph":"i","ts":4e15}])");
    EXPECT_THAT([&] { exportTo(opened, "out.pftrace"); },
                testing::ThrowsMessage<Error>(HasSubstr("146 years")));
    EXPECT_EQ(open({exportTo(opened, "out.lsc")}).everything(), opened.everything());
}

TEST_F(Exports, NoCellOfACsvFileIsAFormula) {
    exportTo(awkward(), "out.csv");
    const std::string text = m_scratch.read("out.csv");
    bool isQuoted = false;
    int textCells = 0;
    for (std::size_t at = 1; at + 1 < text.size(); ++at) {
        if (text[at] != '"') continue;
        isQuoted = !isQuoted;
        if (!isQuoted || text[at - 1] == '"') continue;
        ++textCells;
        EXPECT_EQ(std::string_view("=+-@\t\r ").find(text[at + 1]), std::string_view::npos)
            << text.substr(at, 30);
    }
    EXPECT_GT(textCells, 3 * std::ssize(kAwkwardNames));
    EXPECT_THAT(text, HasSubstr(R"("'=cmd|' /C calc'!A0")"));
}

TEST_F(Exports, ChromeJsonIsStrictAndItsSlicesNest) {
    for (const Opened& original : {awkward(), fixture("traces/pytorch.json")}) {
        exportTo(original, "out.json");
        const nlohmann::json file = nlohmann::json::parse(m_scratch.read("out.json"));
        std::map<int, std::vector<std::int64_t>> ends;
        for (const nlohmann::json& event : file.at("traceEvents")) {
            if (event["ph"] != "X") continue;
            const std::int64_t start = std::llround(1000 * event["ts"].get<double>());
            const std::int64_t end = start + std::llround(1000 * event["dur"].get<double>());
            std::vector<std::int64_t>& open = ends[event["tid"]];
            while (!open.empty() && open.back() <= start) open.pop_back();
            EXPECT_TRUE(open.empty() || end <= open.back()) << event;
            open.push_back(end);
        }
        EXPECT_GT(ends.size(), 3);
    }
}

}  // namespace
}  // namespace lanescope::test
