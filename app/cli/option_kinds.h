#pragma once

// The kinds of option that commands share. Only command_line.cpp may include it.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <set>

#include "app/cli/commands.h"
#include "core/base/error.h"

namespace lanescope::cli {

/// CLI11 reports a bare flag as "true", unless it has a value of its own for that.
inline constexpr std::string_view kBare = "\x01";

/// The words that give another process the same flags, but for those named.
inline std::vector<std::string> givenFlags(const CLI::App& command, const std::set<std::string>& leftOut) {
    std::vector<std::string> words;
    for (const CLI::Option* option : command.get_options()) {
        if (option->get_lnames().empty() || leftOut.contains(option->get_lnames().front())) continue;
        const std::string flag = "--" + option->get_lnames().front();
        for (const std::string& value : option->results()) {
            words.push_back(value == kBare || value.empty() ? flag : fmt::format("{}={}", flag, value));
            if (value.empty()) words.emplace_back();
        }
    }
    return words;
}

/// Adds the flag --NAME[=VALUE]. Its value is never a separate word, which could be the program to run.
inline void addFlagWithValue(CLI::App& command, const std::string& name, std::string_view whenBare,
                             std::optional<std::string>& value, const std::string& help) {
    command.add_flag(fmt::format("--{}{{{}}}", name, kBare))
        ->description(help)
        ->each([&value, whenBare](const std::string& given) { value = given == kBare ? whenBare : given; });
}

inline void addOptional(CLI::App& command, const std::string& names, const std::string& placeholder,
                        std::optional<std::string>& value, const std::string& help) {
    command
        .add_option_function<std::string>(
            names, [&value](const std::string& given) { value = given; }, help)
        ->type_name(placeholder);
}

/// `refusal` follows a text that is not a number.
inline void addNumber(CLI::App& command, const std::string& name, std::optional<std::uint64_t>& number,
                      std::string_view refusal, const std::string& help) {
    const auto parse = [&number, refusal](const std::string& text) {
        if (text.empty() || text.size() > 18 || text.find_first_not_of("0123456789") != std::string::npos) {
            throw Error(fmt::format("'{}' {}.", text, refusal));
        }
        number = std::stoull(text);
    };
    command.add_option_function<std::string>(name, parse, help)->type_name("N");
}

inline void addLaunch(CLI::App& command, std::optional<std::uint64_t>& launch, const std::string& help) {
    addNumber(command, "--launch", launch, "is not a launch number; launches count from 0", help);
}

inline void addFiles(CLI::App& command, std::vector<std::string>& files) {
    command.add_option("FILE", files, "Captures, other tools' traces or their folders, as one timeline")
        ->type_name("")
        ->required();
}

inline void addLaunchChoice(CLI::App& command, LaunchChoice& choice) {
    command.add_option("FILE", choice.file, "The capture, or a launch's folder")->type_name("")->required();
    addLaunch(command, choice.launch, "The launch, counted from 0; not needed if there is only one");
}

inline void addJson(CLI::App& command, bool& json) {
    command.add_flag("--json", json, "Print one JSON object, and nothing else");
}

inline void addRange(CLI::App& command, RangeOptions& range) {
    addOptional(command, "--from", "TIME", range.from,
                "Leave out what ends before this, counted from the start: 2.5, 500ms");
    addOptional(command, "--to", "TIME", range.to, "Leave out what starts from this time on");
}

inline void addRows(CLI::App& command, std::optional<std::uint64_t>& rows) {
    addNumber(command, "--rows", rows, "is not a number of rows",
              "Print so many rows of each table, up to 1000");
}

/// It may be given several times.
inline void addList(CLI::App& command, const std::string& name, const std::string& placeholder,
                    std::vector<std::string>& values, const std::string& help) {
    command.add_option(name, values, help)->type_name(placeholder)->allow_extra_args(false);
}

inline void addTypes(CLI::App& command, std::vector<std::string>& types) {
    addList(command, "--dtype", "[ARGUMENT=]TYPE", types,
            "The element type of untyped buffers, or of one argument");
}

inline void addComparing(CLI::App& command, ComparingOptions& options) {
    addOptional(command, "--tolerance", "NUMBER", options.tolerance,
                "Let floats differ by this much, relatively or absolutely");
    addOptional(command, "--absolute-tolerance", "NUMBER", options.absoluteTolerance,
                "Set the absolute part alone");
    addTypes(command, options.types);
}

inline void addCompilerWords(CLI::App& command, std::vector<std::string>& words) {
    addList(command, "--compile-option", "WORD", words,
            "Pass this to the compiler of --code; join it on with '='");
}

}  // namespace lanescope::cli
