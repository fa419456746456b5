// analyze, diff, report and screenshot, as a script would run them. The captures in tests/fixtures/faults are
// of tests/device/programs/faults.cu on an H200.

#include <sstream>

#include "tests/e2e/answers/json_result.h"
#include "tests/support/samples.h"

namespace lanescope::test {
namespace {

using Time = std::int64_t;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::string fault(const std::string& name) {
    return sourcePath("tests/fixtures/faults/" + name + ".lsc");
}

class Answers : public testing::Test {
protected:
    /// What the command wrote to that file.
    std::string written(Words arguments, const std::string& name) {
        arguments.insert(arguments.end(), {"-o", m_scratch / name});
        const ProcessResult result = runLanescope(arguments);
        EXPECT_EQ(result.status, 0) << result;
        return m_scratch.read(name);
    }

    /// Every name in it would be markup, or would end a script, if it were not escaped.
    std::string hostileTrace() {
        const std::string name = "</script><img src=x onerror=alert(1)>&amp;\"'<!--\x1b[2J\xef\xbf\xbf";
        Json events = Json::array();
        const auto add = [&](const char* category, int process, int start, int length, int id) {
            events.push_back({{"ph", "X"},
                              {"cat", category},
                              {"name", category == std::string("cuda_runtime") ? "cudaLaunchKernel" : name},
                              {"pid", process},
                              {"tid", 1},
                              {"ts", start},
                              {"dur", length},
                              {"args", {{"correlation", id}}}});
        };
        for (int id = 1; id < 40; ++id) {
            add("cpu_op", 9, id * 30, 20, 0);
            add("cuda_runtime", 9, id * 30 + 1, 4, id);
            add("kernel", 0, id * 30 + 8, 12, id);
        }
        return m_scratch.write(
            "<img src=y>.json",
            Json{{"deviceProperties", {{{"id", 0}, {"name", name}}}}, {name, name}, {"traceEvents", events}}
                .dump());
    }

    ScratchFolder m_scratch;
};

TEST_F(Answers, EachPlantedFaultComesOutOnTopAndACleanRunHasNone) {
    for (const std::string kind :
         {"tiny-launches", "synchronise", "allocation-in-loop", "pageable-copies", "partial-waves"})
        EXPECT_EQ(jsonOf({"analyze", fault(kind)})["advice"].at(0)["kind"], kind);
    for (const char* name : {"clean", "clean-again", "slower"})
        EXPECT_THAT(jsonOf({"analyze", fault(name)})["advice"], IsEmpty());
}

TEST_F(Answers, AnEstimateIsAboutWhatTheFaultAdded) {
    const auto length = [](const Json& analysis) {
        return analysis["active"]["end_ns"].get<double>() - analysis["active"]["start_ns"].get<double>();
    };
    const double clean = length(jsonOf({"analyze", fault("clean")}));
    for (const char* kind : {"synchronise", "allocation-in-loop", "partial-waves"}) {
        const Json analysis = jsonOf({"analyze", fault(kind)});
        EXPECT_NEAR(analysis["advice"].at(0)["cost_ns"].get<double>() / (length(analysis) - clean), 1, 0.1)
            << kind;
    }
}

TEST_F(Answers, TheAnalysisOfARealCaptureAgreesWithItsProgram) {
    const Json analysis = jsonOf({"analyze", fault("pageable-copies")});
    EXPECT_THAT(eachOf(analysis["kernels"], "short_name"), ElementsAre("relax", "smooth"));
    EXPECT_THAT(eachOf(analysis["kernels"], "mangled_name"), Contains(HasSubstr("5relaxEPfi")));
    EXPECT_THAT(eachOf(analysis["copies"], "pinned"), ElementsAre("false", "true", "true"));
    EXPECT_THAT(eachOf(analysis["copies"], "count"), ElementsAre("40", "1", "1"));
    EXPECT_THAT(eachOf(analysis["memory"], "peak_bytes"), ElementsAre("16777216"));
    // The runtime's own calculator gave these.
    EXPECT_THAT(eachOf(analysis["occupancy"], "waves"), ElementsAre("64", "64"));
    double plotted = 0;
    for (const double time : analysis["kernels"][0]["over_time"]["values"]) plotted += time;
    EXPECT_EQ(plotted, analysis["kernels"][0]["total_ns"]);
}

TEST_F(Answers, OfEverySampleAddUpToItsTotals) {
    const std::vector<Sample> samples = listSamples();
    if (samples.empty()) GTEST_SKIP() << kNoSamples;
    for (const auto& [file, expected] : samples) {
        SCOPED_TRACE(file);
        Time kernels = 0;
        Time kernelTime = 0;
        std::istringstream(expected) >> kernels >> kernelTime;
        const Json analysis = jsonOf({"analyze", file});
        for (const Json& kernel : analysis["kernels"]) {
            kernels -= kernel["count"].get<Time>();
            kernelTime -= kernel["total_ns"].get<Time>();
        }
        EXPECT_EQ(std::pair(kernels, kernelTime), std::pair(Time{0}, Time{0}));
        const Json summary = jsonOf({"summary", file});
        for (const Json& device : analysis["devices"]) {
            Time all = device["busy_ns"];
            for (const Json& cause : device["idle"]) all += cause["total_ns"].get<Time>();
            EXPECT_EQ(all, summary["span_ns"]);
            EXPECT_TRUE(analysis["devices"].size() > 1 || device["busy_ns"] == summary["busy_ns"]);
        }
        EXPECT_THAT(written({"report", file}, "report.html"), HasSubstr("What the trace lacks"));
    }
}

TEST_F(Answers, ARangeRestrictsThem) {
    const Json active = jsonOf({"analyze", fault("synchronise")})["active"];
    const std::int64_t from = active["start_ns"].get<std::int64_t>() + 5'000'000;
    const Words range{"analyze", fault("synchronise"),
                      "--from",  std::to_string(from) + "ns",
                      "--to",    std::to_string(from + 6'000'000) + "ns"};
    const Json analysis = jsonOf(range);
    EXPECT_EQ(analysis["devices"][0]["busy_ns"].get<int>() + analysis["devices"][0]["idle_ns"].get<int>(),
              6'000'000);
    EXPECT_LT(analysis["kernels"][0]["count"], 15);
    EXPECT_THAT(runLanescope(range).out, testing::AllOf(HasSubstr("In these 6.00 ms"),
                                                        HasSubstr("1. Synchronising drains the device")));
    EXPECT_TRUE(failsWith(runLanescope({"analyze", fault("clean"), "--from", "1h"}), 2, "past the end"));
    EXPECT_TRUE(
        failsWith(runLanescope({"analyze", fault("clean"), "--from", "2", "--to", "1"}), 2, "later than"));
}

TEST_F(Answers, ASlowerKernelLeadsTheDiffAndFailsItsGate) {
    const Json slower = jsonOf({"diff", fault("clean"), fault("slower")});
    EXPECT_THAT(eachOf(slower["by_kernel"], "verdict"), ElementsAre("slower", "same"));
    EXPECT_THAT(slower["by_kernel"][0]["name"], HasSubstr("smooth"));
    EXPECT_NEAR(slower["by_kernel"][0]["change_percent"], 25, 1);
    EXPECT_THAT(eachOf(slower["settings"], "after"), ElementsAre("./faults slower"));
    EXPECT_EQ(
        jsonOf({"diff", fault("clean"), fault("slower"), "--fail-over", "20%"}, 1)["regressions"].size(), 1);
    EXPECT_THAT(jsonOf({"diff", fault("clean"), fault("slower"), "--fail-over", "30"})["regressions"],
                IsEmpty());
    EXPECT_THAT(jsonOf({"diff", fault("slower"), fault("clean"), "--fail-over", "0"})["regressions"],
                IsEmpty());
    EXPECT_THAT(runLanescope({"diff", fault("clean"), fault("clean-again"), "--fail-over", "0"}).out,
                HasSubstr("No kernel changed"));
    EXPECT_THAT(runLanescope({"diff", fault("clean"), fault("partial-waves")}).out,
                HasSubstr("group 256 → 40"));
}

TEST_F(Answers, AGateRefusesWhatItCannotJudge) {
    const std::string empty =
        m_scratch.write("empty.json", R"([{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":1}])");
    EXPECT_TRUE(failsWith(runLanescope({"diff", fault("clean"), empty, "--fail-over", "5"}), 2,
                          "has no timed kernels"));
    for (const char* limit : {"-5", "nan", "five", ""})
        EXPECT_TRUE(failsWith(runLanescope({"diff", fault("clean"), fault("clean"), "--fail-over", limit}), 2,
                              "not a percentage"));
}

TEST_F(Answers, TheReportLeadsWithTheFindingsAndNeedsNothingElse) {
    const std::string page =
        written({"report", fault("synchronise"), "--baseline", fault("clean")}, "report.html");
    std::size_t at = 0;
    for (const char* words : {"<h2>Findings", "1. Synchronising drains", "<h2>Comparison",
                              "<h2>What the trace lacks", "<h2>Timeline", "<h2>Kernels", "<h2>Occupancy"})
        EXPECT_NE(at = page.find(words, at), std::string::npos) << words;
    for (const char* reference : {" src=", "href=\"h", "url(", "@import", "<link"})
        EXPECT_THAT(page, Not(HasSubstr(reference)));
}

TEST_F(Answers, ThePdfHasNumberedPagesOfText) {
    written({"report", fault("tiny-launches")}, "report.pdf");
    const std::string text = runProcess({"pdftotext", "-layout", m_scratch / "report.pdf", "-"}).out;
    for (const char* words :
         {"Tiny launches leave the device waiting", "What the trace lacks", "nudge", "Page 1", "Page 3"})
        EXPECT_THAT(text, HasSubstr(words));
}

TEST_F(Answers, NamesStayTextEverywhere) {
    const std::string trace = hostileTrace();
    const std::string page = written({"report", trace}, "report.html");
    for (const char* markup : {"<img", "<!--", "\x1b"}) EXPECT_THAT(page, Not(HasSubstr(markup)));
    EXPECT_THAT(page, HasSubstr("&#60;/script&#62;&#60;img src=x onerror=alert(1)&#62;&#38;amp;"));
    EXPECT_THAT(runLanescope({"analyze", trace}).out,
                testing::AllOf(HasSubstr("<img src=x"), Not(HasSubstr("\x1b"))));
    written({"report", trace}, "report.pdf");
    EXPECT_THAT(runProcess({"pdftotext", m_scratch / "report.pdf", "-"}).out,
                HasSubstr("</script><img src=x"));
    for (const char* view : {"window", "findings", "analysis:kernels", "timeline"}) {
        written({"screenshot", trace, "--view", view}, "view.svg");
        const ProcessResult parsed = runProcess(
            {"python3", "-c",
             "import sys, xml.etree.ElementTree as x; print(*x.parse(sys.argv[1]).getroot().itertext())",
             m_scratch / "view.svg"});
        EXPECT_THAT(parsed.out, HasSubstr("</script><img")) << view << parsed.err;
    }
}

TEST_F(Answers, ASummaryKeepsALongOperatorsWordsAndPromisesNoListThatItLacks) {
    Json events = Json::array();
    for (int i = 0; i < 25; ++i) {
        const std::string name = "data::load(" + std::string(100, 'x') + ") " + std::to_string(i);
        events.push_back({{"ph", "X"},
                          {"cat", "cpu_op"},
                          {"name", name},
                          {"pid", 1},
                          {"tid", 1},
                          {"ts", 10 * i},
                          {"dur", 5}});
    }
    const std::string trace = m_scratch.write("operators.json", Json{{"traceEvents", events}}.dump());
    EXPECT_THAT(runLanescope({"summary", trace}).out,
                testing::AllOf(HasSubstr("data::load(xxx"), HasSubstr("... and 5 more.\n")));
}

TEST_F(Answers, AScreenshotIsOfOneViewAtItsSizeAndTime) {
    const std::string picture = written(
        {"screenshot", fault("synchronise"), "--view", "timeline", "--size", "700x260"}, "timeline.png");
    EXPECT_EQ(picture.substr(16, 8), std::string("\0\0\x02\xbc\0\0\x01\x04", 8));
    const Json gap = jsonOf({"analyze", fault("synchronise")})["advice"][0]["example"];
    const auto drawn = [&](const char* view, std::int64_t margin) {
        return written({"screenshot", fault("synchronise"), "--view", view, "--from",
                        std::to_string(gap["start_ns"].get<std::int64_t>() - margin) + "ns", "--to",
                        gap["end_ns"].dump() + "ns"},
                       "view.svg");
    };
    EXPECT_THAT(drawn("timeline", 100'000), HasSubstr(">smooth<"));
    EXPECT_THAT(drawn("timeline", 0), Not(HasSubstr(">smooth<")));
    EXPECT_THAT(drawn("findings", 0), HasSubstr("stood idle for 100.0%"));
    EXPECT_THAT(written({"screenshot", fault("slower"), "--view", "compare", "--baseline", fault("clean")},
                        "view.svg"),
                HasSubstr("+24.4%"));
}

TEST_F(Answers, BadRequestsAreRefusedAndLeaveNoFile) {
    const std::string clean = fault("clean");
    const std::string out = m_scratch / "out";
    for (const auto& [arguments, words] : std::vector<std::pair<Words, const char*>>{
             {{"report", clean, "-o", out + ".txt"}, "end it in .html or .pdf"},
             {{"report", clean, "-o", out + "/no/r.html"}, "Cannot write"},
             {{"report", clean, "-o", out + "/no/r.pdf"}, "Cannot write"},
             {{"report", out + ".lsc", "-o", out + ".pdf"}, "no such file"},
             {{"screenshot", clean, "-o", out + ".png", "--view", "moon"}, "choose one of window, timeline"},
             {{"screenshot", clean, "-o", out + ".png", "--view", "analysis:moon"}, "no subject 'moon'"},
             {{"screenshot", clean, "-o", out + ".png", "--view", "compare"}, "--baseline"},
             {{"screenshot", clean, "-o", out + ".png", "--view", "compare", "--baseline", out},
              "no such file"}})
        EXPECT_TRUE(failsWith(runLanescope(arguments), 2, words));
    EXPECT_TRUE(std::filesystem::is_empty(m_scratch.path()));
}

}  // namespace
}  // namespace lanescope::test
