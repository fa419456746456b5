#include "tests/e2e/guest/guest_fixture.h"

#include <cstring>
#include <numeric>

#include "core/lsc/open.h"

namespace lanescope::test {

Strings joined(Strings first, const Strings& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Strings GuestTest::recordCommand(const Strings& command, const Strings& flags) const {
    Strings words{buildPath("bin/lanescope"), "record", "-o", output()};
    if (!isOpenCl()) words.emplace_back("--emulate");
    return joined(joined(words, flags), joined({"--"}, command));
}

ProcessResult GuestTest::run(const Strings& command, const Strings& environment) const {
    const Strings usual{"TMPDIR=" + temporaryFolder().string(),
                        "LANESCOPE=" + buildPath("bin/lanescope").string(), "CAPTURE=" + output().string(),
                        "LANESCOPE_EMULATOR_STRICT=1",
                        "POCL_CACHE_DIR=" + buildPath("tests/pocl-cache").string()};
    return runProcess(command, {.environment = joined(usual, environment)});
}

Recording GuestTest::record(const Strings& command, const Strings& flags, int status) const {
    const ProcessResult result = run(recordCommand(command, flags));
    if (result.status != status) throw std::runtime_error(testing::PrintToString(result));
    return {result, openTrace(output())};
}

Strings GuestTest::spools() const {
    Strings found;
    for (const auto& entry : std::filesystem::directory_iterator(temporaryFolder())) {
        if (entry.path().filename().string().starts_with("lanescope")) found.push_back(entry.path());
    }
    return found;
}

std::vector<int> launchValues(const Recording& recording) {
    std::vector<int> values(recording.trace->launchCount(), -1);
    for (std::uint64_t n = 0; n < values.size(); ++n) {
        const Bytes arguments = recording.trace->launch(n).arguments;
        if (arguments.size() >= sizeof(int)) std::memcpy(&values[n], arguments.data(), sizeof(int));
    }
    return values;
}

std::vector<int> counting(int first, int end) {
    std::vector<int> numbers(end - first);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

}  // namespace lanescope::test
