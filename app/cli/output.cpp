#include "app/cli/output.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"

namespace lanescope::cli {

void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw Error(fmt::format("Cannot write the output: {}.", describeErrno(errno)));
    }
}

void say(std::string_view sentence) {
    std::fputs(fmt::format("lanescope: {}\n", printable(sentence)).c_str(), stderr);
}

}  // namespace lanescope::cli
