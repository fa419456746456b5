#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/e2e/cli/one_sentence.h"
#include "tests/support/paths.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

/// What a command prints with --json.
inline Json jsonOf(Words arguments, int status = 0, const ProcessOptions& options = {}) {
    arguments.emplace_back("--json");
    const ProcessResult result = runLanescope(arguments, options);
    EXPECT_EQ(result.status, status) << result;
    return Json::parse(result.out);
}

inline Words eachOf(const Json& list, const char* key) {
    Words texts;
    for (const Json& item : list)
        texts.push_back(item.at(key).is_string() ? item.at(key).get<std::string>() : item.at(key).dump());
    return texts;
}

}  // namespace lanescope::test
