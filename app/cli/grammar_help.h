#pragma once

// Reads the help out of CLI11's grammar. Only command_line.cpp may include it.

#include <CLI/CLI.hpp>

#include "app/cli/help_files.h"
#include "core/base/strings.h"

namespace lanescope::cli {

inline CommandHelp helpOf(const CLI::App& command) {
    CommandHelp help{.name = command.get_parent() ? command.get_name() : "",
                     .text = command.get_description(),
                     .synopsis = "[OPTION...]",
                     .runsProgram = command.get_prefix_command()};
    for (const CLI::Option* option : command.get_options()) {
        // That is how CLI11 hides one.
        if (option->get_group().empty()) continue;
        OptionHelp& it = help.options.emplace_back(OptionHelp{.text = option->get_description()});
        for (const std::string& name : option->get_snames()) it.flags.push_back('-' + name);
        for (const std::string& name : option->get_lnames()) it.flags.push_back("--" + name);
        if (it.flags.empty()) {
            it.placeholder = option->get_name() + (option->get_expected_max() > 1 ? "..." : "");
            help.synopsis += option->get_required() ? ' ' + it.placeholder : " [" + it.placeholder + ']';
        } else if (option->get_items_expected_max() > 0) {
            it.placeholder = option->get_type_name();
            if (option->get_required()) help.synopsis += ' ' + it.flags.front() + ' ' + it.placeholder;
        }
    }
    if (help.runsProgram) help.synopsis += " -- PROGRAM [ARGUMENT...]";
    const std::string footer = command.get_footer();
    for (std::string_view rest = footer; !rest.empty();) {
        if (const std::string_view line = takeUpTo(rest, '\n'); line.starts_with("  "))
            help.examples.emplace_back(line.substr(2));
    }
    return help;
}

inline ProgramHelp helpOf(const CLI::App& program, const std::string& version) {
    ProgramHelp help{version, helpOf(program)};
    for (const CLI::App* command : program.get_subcommands({})) help.commands.push_back(helpOf(*command));
    return help;
}

}  // namespace lanescope::cli
