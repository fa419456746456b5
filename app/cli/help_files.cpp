#include "app/cli/help_files.h"

#include <fmt/format.h>

#include "core/base/files.h"
#include "core/base/shell_word.h"

namespace lanescope::cli {
namespace {

/// Each of `special` gets `before` in front of it.
std::string escaped(std::string_view text, std::string_view special, std::string_view before) {
    std::string result;
    for (const char letter : text) {
        if (special.find(letter) != std::string_view::npos) result += before;
        result += letter;
    }
    return result;
}

/// One line, in which dashes and quotes stay what a shell takes.
std::string roff(std::string_view text) {
    std::string line = "\\&";
    for (const char letter : text) {
        line += letter == '\\'   ? "\\e"
                : letter == '-'  ? "\\-"
                : letter == '\'' ? "\\(aq"
                                 : std::string(1, letter);
    }
    return line;
}

std::string manualPage(const ProgramHelp& help, const CommandHelp& command) {
    const bool isMain = &command == &help.main;
    const std::string title = isMain ? "lanescope" : "lanescope-" + command.name;
    std::string page = fmt::format(".TH {0} 1 \"\" \"Lanescope {1}\"\n.SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n",
                                   title, help.version, roff(command.text));
    page += fmt::format(".B lanescope {}\n{}\n", command.name, roff(command.synopsis));
    if (isMain) {
        page += ".br\n.B lanescope\nCOMMAND ...\n.SH COMMANDS\n";
        for (const CommandHelp& other : help.commands)
            page += fmt::format(".TP\n.BR lanescope\\-{} (1)\n{}\n", other.name, roff(other.text));
    }
    page += ".SH OPTIONS\n";
    for (const OptionHelp& option : command.options) {
        page += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n",
                            roff(fmt::format("{}", fmt::join(option.flags, ", "))),
                            option.flags.empty() ? "" : " ", roff(option.placeholder), roff(option.text));
    }
    page += ".SH EXAMPLES\n.nf\n";
    for (const std::string& example : command.examples) page += roff(example) + '\n';
    return page + ".fi\n.SH SEE ALSO\n" + (isMain ? "" : ".BR lanescope (1).\n") +
           "The manual, with the JSON keys and exit statuses, is in the installation's\n"
           ".IR share/doc/lanescope .\n";
}

std::string flagsOf(const CommandHelp& command) {
    std::string words;
    for (const OptionHelp& option : command.options) {
        for (const std::string& flag : option.flags) words += flag + ' ';
    }
    return words;
}

std::string bashCompletion(const ProgramHelp& help) {
    std::string names;
    std::string cases;
    for (const CommandHelp& command : help.commands) {
        names += command.name + ' ';
        cases += fmt::format("    {}) flags='{}' ;;\n", command.name, flagsOf(command));
    }
    return fmt::format(R"bash(# shellcheck shell=bash
_lanescope() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} flags index
    COMPREPLY=()
    for ((index = 2; index < COMP_CWORD; index++)); do
        if [[ ${{COMP_WORDS[index]}} == -- ]]; then
            if declare -F _command_offset >/dev/null; then _command_offset $((index + 1)); fi
            return
        fi
    done
    case ${{COMP_WORDS[1]}} in
{}    *) flags='{}' ;;
    esac
    if [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$word")
    elif ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W '{}' -- "$word")
    fi
}}
complete -o default -F _lanescope lanescope
)bash",
                       cases, flagsOf(help.main), names);
}

std::string zshArguments(const CommandHelp& command) {
    std::string words = "_arguments -S";
    for (const OptionHelp& option : command.options) {
        const std::string value =
            option.placeholder.empty() ? "" : ':' + escaped(option.placeholder, ":", "\\") + ":_files";
        for (const std::string& flag : option.flags)
            words += " \\\n        " +
                     shellWord(fmt::format("*{}[{}]{}", flag, escaped(option.text, "[]:", "\\"), value));
    }
    return words + (command.runsProgram ? " '*::program:_normal'" : " '*:file:_files'");
}

std::string zshCompletion(const ProgramHelp& help) {
    std::string names;
    std::string cases;
    for (const CommandHelp& command : help.commands) {
        names += "\n    " + shellWord(command.name + ':' + command.text);
        cases += fmt::format("{}) {} ;;\n", command.name, zshArguments(command));
    }
    return fmt::format(R"zsh(#compdef lanescope
local -a names=({})
if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    _describe command names
    _files
    return
fi
if ((CURRENT > 2)); then
    shift words
    ((CURRENT--))
fi
case $words[1] in
{}*) {} ;;
esac
)zsh",
                       names, cases, zshArguments(help.main));
}

std::string fishCompletion(const ProgramHelp& help) {
    std::string script;
    const auto addOptions = [&](const CommandHelp& command, const std::string& condition) {
        for (const OptionHelp& option : command.options) {
            if (option.flags.empty()) continue;
            script += "complete -c lanescope -n " + shellWord(condition);
            for (const std::string& flag : option.flags)
                script += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
            script += (option.placeholder.empty() ? " -d " : " -r -d ") + shellWord(option.text) + '\n';
        }
    };
    addOptions(help.main, "__fish_use_subcommand");
    for (const CommandHelp& command : help.commands) {
        script += fmt::format("complete -c lanescope -n __fish_use_subcommand -a {} -d {}\n", command.name,
                              shellWord(command.text));
        addOptions(command, "__fish_seen_subcommand_from " + command.name);
    }
    return script;
}

}  // namespace

void writeHelpFiles(const ProgramHelp& help, const std::filesystem::path& share) {
    const auto write = [&](const std::string& name, const std::string& text) {
        writeFile(share / name, std::as_bytes(std::span(text)));
    };
    write("man/man1/lanescope.1", manualPage(help, help.main));
    for (const CommandHelp& command : help.commands)
        write("man/man1/lanescope-" + command.name + ".1", manualPage(help, command));
    write("bash-completion/completions/lanescope", bashCompletion(help));
    write("zsh/site-functions/_lanescope", zshCompletion(help));
    write("fish/vendor_completions.d/lanescope.fish", fishCompletion(help));
}

}  // namespace lanescope::cli
