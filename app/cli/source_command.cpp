#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <set>
#include <utility>

#include "app/cli/captures.h"
#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/json_output.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/text_table.h"

namespace lanescope::cli {
namespace {

std::string readText(const Trace& trace, Blob blob) {
    return std::string(asText(trace.readBlob(blob)));
}

std::string originOf(const Program& program) {
    switch (program.origin) {
    case ProgramOrigin::Source: return "source";
    case ProgramOrigin::Binary: return "binary";
    case ProgramOrigin::Intermediate: return "il";
    case ProgramOrigin::BuiltIn: return "built-in";
    case ProgramOrigin::Linked: return "linked";
    case ProgramOrigin::Unknown: break;
    }
    return {};
}

std::string stepOf(const Program& program) {
    switch (program.step) {
    case BuildStep::Build: return "build";
    case BuildStep::Compile: return "compile";
    case BuildStep::Link: return "link";
    case BuildStep::None: break;
    }
    return {};
}

std::string describeOutcome(const Program& program) {
    if (program.step == BuildStep::None) return "not built";
    return stepOf(program) +
           (program.status == 0 ? " succeeded" : fmt::format(" failed ({})", program.status));
}

/// Text from a capture, safe for a terminal, with its lines and tabs.
std::string printableLines(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\n\t"), text.size());
        std::string_view piece = text.substr(0, end);
        if (piece.ends_with('\r')) piece.remove_suffix(1);
        shown.append(printable(piece)).append(text.substr(end, 1));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return shown.ends_with('\n') ? shown : shown + '\n';
}

Json summaryOf(const Trace& trace, std::uint64_t number) {
    const Program& program = trace.programs()[number - 1];
    Json inputs = Json::array();
    for (const ProgramId input : program.inputs) inputs.push_back(toNumber(input));
    return {{"program", number},
            {"process", trace.track(program.process).number},
            {"handle", fmt::format("{:#x}", program.handle)},
            {"origin", orNull(originOf(program))},
            {"step", orNull(stepOf(program))},
            {"status", program.step == BuildStep::None ? Json() : Json(program.status)},
            {"options", program.options},
            {"inputs", inputs},
            {"note", orNull(program.problem)}};
}

void listPrograms(const Trace& trace, bool json) {
    Json summaries = Json::array();
    constexpr auto kRight = TextTable::Align::Right;
    TextTable table(
        {{"Program", kRight}, {"Origin"}, {"Outcome"}, {"Source", kRight}, {"Headers", kRight}, {"Options"}});
    std::uint64_t number = 0;
    for (const Program& program : trace.programs()) {
        summaries.push_back(summaryOf(trace, ++number));
        table.addRow({std::to_string(number), originOf(program), describeOutcome(program),
                      formatBytes(program.source.size), std::to_string(program.headers.size()),
                      program.options});
    }
    if (json) return printJson({{"programs", summaries}});
    print(number == 0 ? "The capture holds no OpenCL programs.\n" : table.render());
}

Json toJson(const Trace& trace, std::uint64_t number) {
    const Program& program = trace.programs()[number - 1];
    const auto sizeOf = [](Blob blob) { return blob.size == 0 ? Json() : Json(blob.size); };
    Json object = summaryOf(trace, number);
    object["source"] = orNull(readText(trace, program.source));
    object["il_size"] = sizeOf(program.intermediate);
    object["headers"] = Json::array();
    for (const ProgramHeader& header : program.headers) {
        object["headers"].push_back(
            {{"name", header.name}, {"path", orNull(header.path)}, {"text", readText(trace, header.text)}});
    }
    object["builds"] = Json::array();
    for (const ProgramBuild& build : program.builds) {
        object["builds"].push_back({{"device", build.device},
                                    {"device_name", orNull(build.deviceName)},
                                    {"log", readText(trace, build.log)},
                                    {"binary_size", sizeOf(build.binary)}});
    }
    return object;
}

std::string describe(const Trace& trace, std::uint64_t number) {
    const Program& program = trace.programs()[number - 1];
    TextTable facts = TextTable::ofFacts();
    facts.addRow({"Program", std::to_string(number)});
    facts.addRow({"Origin", originOf(program)});
    for (const ProgramId input : program.inputs)
        facts.addRow({"Input", fmt::format("program {}", toNumber(input))});
    facts.addRow({"Outcome", describeOutcome(program)});
    facts.addRow({"Options", program.options.empty() ? "none" : program.options});
    if (program.intermediate.size != 0) facts.addRow({"IL", formatBytes(program.intermediate.size)});
    for (const ProgramBuild& build : program.builds) {
        facts.addRow({"Binary", fmt::format("{} for device {}, {}",
                                            build.binary.size == 0 ? "none" : formatBytes(build.binary.size),
                                            build.device, build.deviceName)});
    }
    if (!program.problem.empty()) facts.addRow({"Note", program.problem});

    std::string text = facts.render();
    const auto addSection = [&](const std::string& title, Blob blob) {
        if (blob.size != 0)
            text += fmt::format("\n--- {} ---\n{}", printable(title), printableLines(readText(trace, blob)));
    };
    addSection("Source", program.source);
    std::set<std::string> paths;
    for (const ProgramHeader& header : program.headers) {
        const std::string& path = header.path.empty() ? header.name : header.path;
        if (paths.insert(path).second) addSection("Header " + path, header.text);
    }
    for (const ProgramBuild& build : program.builds)
        addSection(fmt::format("Log for device {}", build.device), build.log);
    return text;
}

Blob choosePart(const Program& program, std::uint64_t number, const SourceOptions& options) {
    const std::string part = options.part.value_or("binary");
    Blob blob = part == "il" ? program.intermediate : program.source;
    if (part == "binary" || part == "log") {
        const auto build = std::ranges::find_if(program.builds, [&](const ProgramBuild& it) {
            return !options.device || std::cmp_equal(it.device, *options.device);
        });
        if (build == program.builds.end()) {
            throw Error(fmt::format("Program {} was not built{}.", number,
                                    options.device ? fmt::format(" for device {}", *options.device) : ""));
        }
        if (part == "log") return build->log;
        blob = build->binary;
    } else if (part != "il" && part != "source") {
        throw Error(fmt::format("A program has no part '{}'; choose binary, il, source or log.", part));
    }
    if (blob.size != 0) return blob;
    throw Error(fmt::format("The capture holds no {} of program {}.{}", part == "il" ? "IL" : part, number,
                            program.problem.empty() ? "" : ' ' + program.problem));
}

void writePart(const Trace& trace, std::uint64_t number, const SourceOptions& options) {
    if (std::error_code ignored; std::filesystem::equivalent(*options.output, options.file, ignored))
        throw Error(fmt::format("'{}' is the capture itself; name another file.", *options.output));
    const std::string content = readText(trace, choosePart(trace.programs()[number - 1], number, options));
    std::ofstream file(*options.output, std::ios::binary);
    if (!(file << content << std::flush))
        throw Error(fmt::format("Cannot write '{}': {}.", *options.output, describeErrno(errno)));
}

std::uint64_t programOfLaunch(const ChosenLaunch& chosen) {
    const Kernel& kernel = chosen.trace->kernel(chosen.trace->launch(chosen.number).kernel);
    if (chosen.trace->program(kernel.program) != nullptr) return toNumber(kernel.program);
    if (kernel.api == Api::OpenCl)
        throw Error(fmt::format("The capture does not hold the program of launch {}.", chosen.number));
    throw Error(fmt::format("Launch {} was made through {}, and only OpenCL launches have a program.",
                            chosen.number, toText(kernel.api)));
}

}  // namespace

int source(const SourceOptions& options) {
    if (options.launch && options.program) throw Error("Give --launch or --program, but not both.");
    if (!options.output && (options.part || options.device))
        throw Error("--part and --device say what -o writes; give -o too.");
    const ChosenLaunch chosen =
        options.launch ? openLaunch(options) : ChosenLaunch{openCaptures({options.file})};
    const Trace& trace = *chosen.trace;
    if (!options.launch && !options.program && !options.output) {
        listPrograms(trace, options.json);
        return status::kFine;
    }

    const std::uint64_t count = trace.programs().size();
    const std::uint64_t number =
        options.launch ? programOfLaunch(chosen) : options.program.value_or(count == 1);
    if (count == 0) throw Error(fmt::format("'{}' holds no OpenCL programs.", options.file));
    if (number == 0 || number > count) {
        throw Error(fmt::format("'{}' has {}; choose one with --program, from 1 to {}.", options.file,
                                formatCount(count, "program"), count));
    }
    if (options.output) writePart(trace, number, options);
    if (options.json) printJson(toJson(trace, number));
    if (!options.json && !options.output) print(describe(trace, number));
    return status::kFine;
}

}  // namespace lanescope::cli
