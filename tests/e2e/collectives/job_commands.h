#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/process.h"

namespace lanescope::test {

using nlohmann::json;
using Strings = std::vector<std::string>;

inline json askJson(Strings command, int status = 0) {
    command.emplace_back("--json");
    const ProcessResult result = runLanescope(command);
    EXPECT_EQ(result.status, status) << result;
    return json::parse(result.out);
}

/// "KIND RANK: MESSAGE" for each error among collectives. It expects the exit status that goes with them.
inline Strings collectiveErrorsIn(Strings files) {
    files.insert(files.begin(), {"check", "--json", "--only", "collective-mismatch,collective-missing"});
    const ProcessResult result = runLanescope(files);
    const json answer = json::parse(result.out);
    Strings errors;
    for (const json& finding : answer.at("findings")) {
        if (finding.at("severity") == "error")
            errors.push_back(finding.at("kind").get<std::string>() + ' ' + finding.at("rank").dump() + ": " +
                             finding.at("message").get<std::string>());
    }
    EXPECT_EQ(result.status, errors.empty() ? 0 : 1) << result;
    return errors;
}

/// "AllReduce 1000 float32 x4" for each of a list of operations, sorted. The last is how many ranks have it.
inline Strings shapesOf(const json& operations) {
    Strings shapes;
    for (const json& it : operations)
        shapes.push_back(it.at("kind").get<std::string>() + ' ' + it.at("count").dump() + ' ' +
                         it.at("type").get<std::string>() + " x" + it.at("ranks").dump());
    std::ranges::sort(shapes);
    return shapes;
}

inline Strings operationsIn(Strings files) {
    files.insert(files.begin(), "collectives");
    return shapesOf(askJson(files).at("operations"));
}

}  // namespace lanescope::test
