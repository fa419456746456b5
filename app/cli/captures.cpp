#include "app/cli/captures.h"

#include <fmt/core.h>

#include "app/cli/long_work.h"
#include "app/cli/output.h"
#include "capture/collector/collector.h"
#include "core/base/error.h"
#include "core/import/open_files.h"

namespace lanescope::cli {
namespace {

/// Damage and lost records can shift launch numbers. The capture's other warnings are left to `summary`.
void sayWarningsAboutNumbering(const Trace& trace) {
    const std::vector<std::string> warnings = trace.warnings();
    const std::size_t own = trace.info().losses.empty() ? trace.info().warnings.size() : 0;
    for (std::size_t i = own; i < warnings.size(); ++i) say(warnings[i]);
}

}  // namespace

std::shared_ptr<const Trace> openCaptures(const std::vector<std::string>& files, OpenOptions options) {
    for (const std::string& file : partialCapturesIn(files)) {
        try {
            // In place: reading a file must not rename it, or replace an older capture beside it.
            if (canRecoverCapture(file)) recoverCapture(file, file);
        } catch (const Error& error) {
            say(fmt::format("The last records of '{}' could not be recovered. {}", file, error.what()));
        }
    }
    const LongWork work("Opening");
    options.stop = work.stop();
    options.progress = work.listener();
    return openFiles(std::vector<std::filesystem::path>(files.begin(), files.end()), options);
}

void refuseToReplace(const std::vector<std::string>& files, const std::string& output) {
    for (const std::string& file : files) {
        if (std::error_code ignored; std::filesystem::equivalent(file, output, ignored))
            throw Error(
                fmt::format("'{}' is one of the files to read; give the output another name.", output));
    }
}

ChosenLaunch openLaunch(const LaunchChoice& choice) {
    ChosenLaunch chosen{openCaptures({choice.file}), choice.launch.value_or(0)};
    sayWarningsAboutNumbering(*chosen.trace);
    // A launch's folder also answers to the number that the launch had in its capture.
    const Properties& facts = chosen.trace->info().properties;
    if (const auto first = facts.find(property::kExtractedLaunch);
        first != facts.end() && first->second == std::to_string(chosen.number))
        chosen.number = 0;
    if (const std::uint64_t count = chosen.trace->launchCount(); !choice.launch && count > 1) {
        throw Error(fmt::format("'{}' has {} launches; choose one with --launch, from 0 to {}.", choice.file,
                                count, count - 1));
    }
    // Throws for a number that the capture lacks.
    chosen.trace->launch(chosen.number);
    return chosen;
}

}  // namespace lanescope::cli
