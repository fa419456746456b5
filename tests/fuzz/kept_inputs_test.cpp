// Each input in tests/fixtures/fuzz/TARGET once crashed its target, or made it hang or overflow. Those of the
// last kind fail only under the sanitisers.

#include <gtest/gtest.h>

#include <algorithm>

#include "core/base/files.h"
#include "tests/fuzz/targets.h"
#include "tests/support/paths.h"

namespace lanescope::fuzz {
namespace {

namespace fs = std::filesystem;

const Target& targetNamed(const std::string& name) {
    const auto found = std::ranges::find(targets(), name, &Target::name);
    if (found == targets().end()) throw std::logic_error("There is no target " + name);
    return *found;
}

bool takesFile(const std::string& target, const fs::path& file) {
    return takes(targetNamed(target), asText(readFile(file)));
}

TEST(Targets, TakeWhatIsWholeAndRefuseGarbage) {
    for (const auto& [target, file] : {std::pair("lsc", "format-1.lsc"),
                                       {"json", "traces/pytorch.json"},
                                       {"code", "triton/attention.gfx90a.co"}}) {
        EXPECT_TRUE(takesFile(target, test::sourcePath("tests/fixtures") / file)) << target;
        EXPECT_FALSE(takes(targetNamed(target), "garbage")) << target;
    }
    EXPECT_TRUE(takes(targetNamed("console"), "next\nprint item"));
    EXPECT_TRUE(takes(targetNamed("expression"), " item + 1"));
}

std::vector<std::string> keptInputs() {
    std::vector<std::string> names;
    const fs::path folder = test::sourcePath("tests/fixtures/fuzz");
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(folder));
    }
    std::ranges::sort(names);
    return names;
}

using KeptInput = testing::TestWithParam<std::string>;

TEST_P(KeptInput, IsTakenOrRefusedWithASentence) {
    EXPECT_NO_THROW(
        takesFile(fs::path(GetParam()).parent_path(), test::sourcePath("tests/fixtures/fuzz") / GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Of, KeptInput, testing::ValuesIn(keptInputs()), [](const auto& input) {
    std::string name = input.param;
    std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    return name;
});

}  // namespace
}  // namespace lanescope::fuzz
