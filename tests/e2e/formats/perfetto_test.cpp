// The fields' numbers are written out here, so that a wrong one in the product is noticed.

#include <zlib.h>

#include <protozero/pbf_writer.hpp>

#include "tests/e2e/formats/formats_test.h"

namespace lanescope::test {
namespace {

using enum EventKind;
using Perfetto = FormatsTest;

std::string number(std::uint32_t tag, std::uint64_t value) {
    std::string bytes;
    protozero::pbf_writer(bytes).add_uint64(tag, value);
    return bytes;
}

std::string data(std::uint32_t tag, const std::string& content) {
    std::string bytes;
    protozero::pbf_writer(bytes).add_string(tag, content);
    return bytes;
}

std::string packet(const std::string& content, std::uint64_t sequence = 1) {
    return data(1, number(10, sequence) + content);
}

std::string event(std::uint64_t time, std::uint64_t type, std::uint64_t track, const std::string& more = {}) {
    return packet(number(8, time) + data(11, number(9, type) + number(11, track) + more));
}

std::string slice(std::uint64_t track, std::uint64_t start, std::uint64_t end, const std::string& name,
                  const std::string& category, const std::string& more = {}) {
    return event(start, 1, track, data(23, name) + data(22, category) + more) + event(end, 2, track);
}

const std::string kTracks =
    packet(data(60, number(1, 1) + data(3, number(1, 40) + data(6, "demo")))) +
    packet(data(60, number(1, 2) + number(5, 1) + data(4, number(1, 40) + number(2, 41)))) +
    packet(data(60, number(1, 3) + number(5, 1) + data(2, "COMPUTE AGENT [1] QUEUE [0] (GPU)")));
const std::string kLink = data(4, data(10, "corr_id") + number(3, 6));

TEST_F(Perfetto, AmdsCategoriesBecomeKernelsAndCalls) {
    // The descriptors come last, and a stray zero lies between two packets.
    const Opened opened = openText(slice(3, 30, 70, "add", "kernel_dispatch", kLink) + '\0' +
                                   slice(2, 10, 20, "hipLaunchKernel", "hip_api", kLink) + kTracks +
                                   packet(data(60, number(1, 4) + number(5, 1) + data(2, "held") +
                                                       data(8, number(3, 3) + number(4, 1024)))) +
                                   event(15, 4, 4, number(30, 2)));
    EXPECT_THAT(opened.list(Kernel), ElementsAre("add 30+40"));
    EXPECT_EQ(opened.placeOf("add"), "demo (process 40)/Device 1/Queue 0");
    EXPECT_EQ(opened.callOf("add"), "hipLaunchKernel");
    EXPECT_THAT(opened.samples("held"), ElementsAre("15=2048"));
    EXPECT_THAT(opened.summary().warnings, IsEmpty());
}

TEST_F(Perfetto, InternedNamesAndDefaultsBelongToTheirSequence) {
    const auto begin = [](std::uint64_t sequence, std::uint64_t time, const std::string& name) {
        return packet(number(13, 1) + data(59, data(11, number(11, 2))) +
                          data(12, data(2, number(1, 1) + data(2, name))),
                      sequence) +
               packet(number(8, time), sequence);
    };
    const auto instant = [](std::uint64_t sequence, std::uint64_t time) {
        return packet(number(8, time) + data(11, number(9, 3) + number(10, 1)), sequence);
    };
    const Opened opened = openText(kTracks + begin(2, 1, "first") + begin(3, 1, "second") + instant(2, 5) +
                                   instant(3, 6) + begin(2, 7, "third") + instant(2, 8));
    EXPECT_THAT(opened.list(Other), ElementsAre("first 5+0", "second 6+0", "third 8+0"));
    EXPECT_EQ(opened.placeOf("third"), "demo (process 40)/Thread 41");
}

TEST_F(Perfetto, AnIncrementalClockCountsFromItsSnapshot) {
    const std::string snapshot =
        data(6, data(1, number(1, 6) + number(2, 5000)) +
                    data(1, number(1, 64) + number(2, 0) + number(3, 1) + number(4, 1000)));
    const auto step = [](std::uint64_t type) {
        return packet(number(8, 2) + number(58, 64) +
                      data(11, number(9, type) + number(11, 2) + data(23, "work")));
    };
    EXPECT_THAT(openText(kTracks + packet(snapshot) + step(1) + step(2)).list(Other),
                ElementsAre("work 7000+2000"));
}

TEST_F(Perfetto, ReadsCompressedPacketsAndWhatPrecedesACut) {
    const std::string inner = slice(3, 30, 70, "add", "kernel_dispatch");
    std::string packed(::compressBound(inner.size()), '\0');
    uLongf size = packed.size();
    ASSERT_EQ(::compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                         reinterpret_cast<const Bytef*>(inner.data()), inner.size()),
              Z_OK);
    const std::string last = event(90, 3, 2, data(23, "never whole"));
    const Opened opened =
        openText(kTracks + data(1, data(50, packed.substr(0, size))) + last.substr(0, last.size() - 3));
    EXPECT_THAT(opened.list(Kernel), ElementsAre("add 30+40"));
    EXPECT_EQ(opened.summary().lost, 1);
}

TEST_F(Perfetto, APacketCannotNameALongTextWithoutEnd) {
    const std::string start =
        kTracks + packet(data(12, data(1, number(1, 1) + data(2, std::string(1 << 20, 'a')))));
    EXPECT_THAT(refusalOfText(start + event(5, 3, 2, data(3, std::string(300, '\1')))),
                HasSubstr("one of its packets unpacks to more than 256"));
}

}  // namespace
}  // namespace lanescope::test
