#include "core/extract/launch_folder.h"

#include <gmock/gmock.h>

#include <chrono>

#include "core/base/error.h"
#include "core/lsc/trace_builder.h"
#include "core/trace/trace.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;

class LaunchFolder : public testing::Test {
protected:
    /// Extracts a launch of an OpenCL program with one header, which was linked `links` times in a row.
    ExtractedFiles extract(const std::string& headerPath, int links = 0) const {
        TraceBuilder builder;
        const auto blob = [&](std::string_view text) {
            return builder.addBlob(std::as_bytes(std::span(text)));
        };
        ProgramId program =
            builder.addProgram({.origin = ProgramOrigin::Source,
                                .source = blob("#include \"a.h\"\n"),
                                .headers = {{"a.h", headerPath, blob("kernel void k() {}")}}});
        for (int link = 0; link < links; ++link)
            program = builder.addProgram({.origin = ProgramOrigin::Linked, .inputs = {program}});
        const TrackId process = builder.addTrack({TrackKind::Process});
        const TrackId device =
            builder.addTrack({TrackKind::Device, process, 0, "GPU", {{property::kDriverVersion, "580.1"}}});
        builder.addLaunch(
            {.correlation = 1,
             .kernel = builder.addKernel({.mangledName = "k", .api = Api::OpenCl, .program = program}),
             .stream = builder.addTrack({TrackKind::Stream, device})});
        builder.addDump({.correlation = 1});
        return extractLaunch(*builder.finishAndOpen(), 0, m_scratch / "bug");
    }

    std::shared_ptr<const Trace> open() const { return openLaunchFolder(m_scratch / "bug"); }

    std::string header() const {
        const auto trace = open();
        const Program* program = trace->program(trace->kernel(trace->launch(0).kernel).program);
        return std::string(asText(trace->readBlob(program->headers.at(0).text)));
    }

    void edit(const std::string& from, const std::string& to) const {
        std::string config = m_scratch.read("bug/kernel_config.json");
        m_scratch.write("bug/kernel_config.json", config.replace(config.find(from), from.size(), to));
    }

    ScratchFolder m_scratch;
};

TEST_F(LaunchFolder, CountsEveryFileAndKeepsTheDriversVersion) {
    const ExtractedFiles files = extract("/src/a.h");
    std::uint64_t bytes = 0;
    for (const auto& entry : fs::recursive_directory_iterator(m_scratch / "bug"))
        bytes += entry.is_regular_file() ? entry.file_size() : 0;
    EXPECT_EQ(files.count, 3);
    EXPECT_EQ(files.bytes, bytes);
    const auto trace = open();
    const TrackId device = trace->ancestor(trace->launch(0).stream, TrackKind::Device).value();
    EXPECT_THAT(trace->track(device).properties, Contains(Pair(property::kDriverVersion, "580.1")));
}

TEST_F(LaunchFolder, OpensThoughASourcesPathIsNotUtf8) {
    extract("/home/andr\xe9/a.h");
    EXPECT_EQ(header(), "kernel void k() {}");
}

TEST_F(LaunchFolder, FollowsAnyChainOfLinkedPrograms) {
    extract("/src/a.h", 100'000);
    EXPECT_EQ(header(), "kernel void k() {}");
}

TEST_F(LaunchFolder, ReadsLongAndDeepListsInLinearTime) {
    extract("/src/a.h");
    std::string notes = "\"notes\": [";
    for (int i = 0; i < 100'000; ++i) notes += "{},";
    edit("\"format\"", notes + std::string(100'000, '[') + std::string(100'000, ']') + "], \"format\"");
    const auto start = std::chrono::steady_clock::now();
    EXPECT_EQ(open()->launchCount(), 1);
    EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(20));
}

TEST_F(LaunchFolder, RefusesAnEncodingThatItCannotWrite) {
    extract("/src/a.h");
    edit(R"("argument_bytes": "")", R"("argument_bytes": "0000")");
    edit(R"("args": [])", R"("args": [{"encoding": "half", "value": 1.5, "offset": 0}])");
    EXPECT_THAT([&] { open(); }, ThrowsMessage<Error>(HasSubstr("'encoding' is not")));
}

}  // namespace
}  // namespace lanescope::test
