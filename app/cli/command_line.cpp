// The grammar of the command line. It is the only source file that includes CLI11, whose header is heavy.

#include "app/cli/command_line.h"

#include <fmt/core.h>

#include "app/cli/command_flags.h"
#include "app/cli/exit_status.h"
#include "app/cli/grammar_help.h"
#include "app/cli/long_work.h"
#include "app/cli/output.h"
#include "capture/launcher/preload.h"
#include "capture/launcher/program_path.h"

namespace lanescope::cli {
namespace {

/// What a command does once its options are parsed.
using Action = std::function<int()>;

/// The words after a command's own options: the program to run and its arguments.
std::vector<std::string> programOf(const CLI::App& command, const std::vector<std::string>& afterDashes) {
    std::vector<std::string> words = command.remaining();
    if (!words.empty() && words[0].starts_with('-')) {
        throw Error(
            fmt::format("'{}' is not an option; see 'lanescope {} --help'.", words[0], command.get_name()));
    }
    if (!words.empty() && !afterDashes.empty()) {
        throw Error(fmt::format(
            "'{}' stands before '--'; put the program after it, and join an optional value to its "
            "flag with '='.",
            words[0]));
    }
    if (words.empty()) words = afterDashes;
    if (words.empty()) {
        throw Error(fmt::format("Name the program to run: lanescope {} -- PROGRAM [ARGUMENT...]",
                                command.get_name()));
    }
    return words;
}

class CommandLine {
public:
    CommandLine() {
        m_app.set_version_flag("--version", "lanescope " LANESCOPE_VERSION);
        m_app.require_subcommand(0, 1);
        m_app.add_option("FILE", m_files, "Traces to open in the window, as one timeline")->type_name("");
        m_app.footer(
            "Example:\n  lanescope record --emulate --dump -o run.lsc -- ./my_program\n  lanescope run.lsc");
        addHelpFiles();
        addRecord();
        addRecording();
        addEmulate();
        addSummary();
        addAnalyze();
        addCollectives();
        addDiff();
        addReport();
        addConvert();
        addArgs();
        addSource();
        addBuffer();
        addCheck();
        addLanes();
        addExtract();
        addReplay();
        addScreenshot();
        addBabel();
        addOverhead();
        addDoctor();
    }

    int run(std::vector<std::string> arguments) {
        const std::string name = arguments.empty() ? "" : arguments[0];
        const bool runsProgram = name == "record" || name == "emulate";
        const int failure = runsProgram ? status::kLauncherFailed : status::kRefused;
        m_babel.commandLine = arguments;
        try {
            if (runsProgram || name == "overhead") {
                setProgramAside(arguments);
            } else {
                const auto namesDebugger = [](const std::string& word) {
                    return word.starts_with("--debugger");
                };
                if (name == "lanes" && std::ranges::any_of(arguments, namesDebugger))
                    setProgramAside(arguments);
                // GDB's spelling, which CLI11 would read as -e -x.
                std::ranges::replace(arguments, std::string("-ex"), std::string("--ex"));
            }
            std::ranges::reverse(arguments);
            m_app.parse(arguments);
            return m_action();
        } catch (const CLI::Success& request) {
            return m_app.exit(request);
        } catch (const CLI::ParseError& error) {
            const auto chosen = m_app.get_subcommands();
            say(fmt::format("{}; see 'lanescope {}--help'.", error.what(),
                            chosen.empty() ? "" : chosen[0]->get_name() + ' '));
        } catch (const StartError& error) {
            say(error.what());
            return error.cause() == StartError::Cause::NotFound ? status::kNotFound : status::kNotExecutable;
        } catch (const std::bad_alloc&) {
            say("There is not enough memory; close other programs, or use a machine with more.");
        } catch (const std::exception& error) {
            say(error.what());
        }
        LongWork::endIfSignalled();
        return failure;
    }

private:
    /// Keeps the words after "--" from CLI11, which would rewrite some of them.
    void setProgramAside(std::vector<std::string>& arguments) {
        const auto dashes = std::ranges::find(arguments, "--");
        if (dashes == arguments.end()) return;
        m_program.assign(dashes + 1, arguments.end());
        arguments.erase(dashes, arguments.end());
    }

    CLI::App& addCommand(const std::string& name, const std::string& help, const std::string& example,
                         Action action) {
        CLI::App& command = *m_app.add_subcommand(name, help);
        command.group("Commands")->footer("Example:\n  lanescope " + name + ' ' + example);
        command.callback([this, action = std::move(action)] { m_action = action; });
        return command;
    }

    /// For the build alone, and so hidden.
    void addHelpFiles() {
        const auto choose = [this](const std::string& share) {
            m_action = [this, share] {
                writeHelpFiles(helpOf(m_app, LANESCOPE_VERSION), share);
                return status::kFine;
            };
        };
        m_app.add_option_function<std::string>("--write-help-files", choose)->group("");
    }

    void addRecord() {
        CLI::App& command = addCommand(
            "record", "Run a program, and record its GPU calls, device work and kernel arguments",
            "--emulate --dump=saxpy -o run.lsc -- ./my_program 1024", [this] {
                const CLI::App& given = *m_app.get_subcommand("record");
                m_record.command = programOf(given, m_program);
                if (!m_remote.isUsed()) return record(m_record);
                return recordRemotely(m_record, m_remote,
                                      givenFlags(given, {"output", "host", "prefix", "folder", "set"}));
            });
        command.prefix_command();
        addOptional(command, "-o,--output", "OUT", m_record.output,
                    "The capture to write (capture.lsc); %p, %h and %r become process id, host and rank");
        addRecordingFlags(command, m_record);
        addOptional(command, "--host", "HOST", m_remote.host,
                    "Run it there through ssh, and bring the capture back");
        addOptional(command, "--prefix", "WORDS", m_remote.prefix,
                    "Run it behind these, such as srun or a container's");
        addOptional(command, "--folder", "DIR", m_remote.folder, "With either, its working folder");
        addList(command, "--set", "NAME=VALUE", m_remote.variables, "With either, a variable for it");
    }

    void addRecording() {
        CLI::App& command =
            addCommand("recording", "Stop or start a running record's recording; its program runs on",
                       "start run.lsc", [this] { return recording(m_recording); });
        command.add_option("ACTION", m_recording.action, "start, stop or status")->type_name("")->required();
        command.add_option("OUT", m_recording.output, "The capture that is being written")
            ->type_name("")
            ->required();
    }

    void addOverhead() {
        CLI::App& command = addCommand(
            "overhead", "Run a program with and without the recorder in turn, and print the ratios",
            "--runs 11 --peer 'nsys=nsys profile' -- ./my_program 1024", [this] {
                m_overhead.record.command = programOf(*m_app.get_subcommand("overhead"), m_program);
                return overhead(m_overhead);
            });
        command.prefix_command();
        command.add_option("--runs", m_overhead.rounds, "How often to run it in each way (7)")
            ->type_name("N");
        command
            .add_option("--peer", m_overhead.peers,
                        "Also run it behind these words, such as another profiler's")
            ->type_name("NAME=PREFIX")
            ->allow_extra_args(false);
        addJson(command, m_overhead.json);
        addRecordingFlags(command, m_overhead.record);
    }

    void addEmulate() {
        CLI::App& command =
            addCommand("emulate", "Run a HIP program on the emulated GPU", "-- ./my_program 1024", [this] {
                m_emulate.command = programOf(*m_app.get_subcommand("emulate"), m_program);
                return emulate(m_emulate);
            });
        command.prefix_command();
        command.add_option("--arch", m_emulate.architecture, "The GPU to emulate (gfx90a)")
            ->type_name("ARCH");
    }

    void addSummary() {
        CLI::App& command = addCommand("summary", "Print a capture's totals, by kernel and by call",
                                       "run.lsc --json", [this] { return summary(m_summary); });
        addFiles(command, m_summary.files);
        command.add_flag("--verify", m_summary.verify, "Check every checksum, however large the file");
        addJson(command, m_summary.json);
    }

    void addAnalyze() {
        CLI::App& command =
            addCommand("analyze", "Say where the time went, and what would make the program faster",
                       "run.lsc --from 2s --to 3s", [this] { return analyzeCommand(m_analyze); });
        addFiles(command, m_analyze.files);
        addRange(command, m_analyze.range);
        addRows(command, m_analyze.rows);
        addJson(command, m_analyze.json);
    }

    void addCollectives() {
        CLI::App& command =
            addCommand("collectives", "Line up the ranks of a job, and say who is late and what is slow",
                       "job/ --rows 20", [this] { return collectivesCommand(m_analyze); });
        addFiles(command, m_analyze.files);
        addRange(command, m_analyze.range);
        addRows(command, m_analyze.rows);
        addJson(command, m_analyze.json);
    }

    void addDiff() {
        CLI::App& command =
            addCommand("diff", "Compare the data, the kernels' times and the settings of two runs",
                       "before.lsc after.lsc --fail-over 5", [this] { return diff(m_diff); });
        command.add_option("A", m_diff.before, "The earlier run: a trace, or a folder of them")
            ->type_name("")
            ->required();
        command.add_option("B", m_diff.after, "The later run")->type_name("")->required();
        addOptional(command, "--fail-over", "PERCENT", m_diff.failOver,
                    "Return 1 if a kernel, or all of them together, got slower by more");
        command.add_flag("--fail-on-difference", m_diff.failsOnDifference,
                         "Return 1 if the dumped data differs");
        addComparing(command, m_diff.comparing);
        addRange(command, m_diff.range);
        addRows(command, m_diff.rows);
        addJson(command, m_diff.json);
    }

    void addReport() {
        CLI::App& command = addCommand("report", "Write the findings, tables and plots as one page or a PDF",
                                       "run.lsc -o run.html", [this] { return reportCommand(m_report); });
        addFiles(command, m_report.files);
        command.add_option("-o,--output", m_report.output, "A .html or .pdf file")
            ->type_name("OUT")
            ->required();
        addRange(command, m_report.range);
        addOptional(command, "--baseline", "FILE", m_report.baseline,
                    "Also compare it with this earlier run");
    }

    void addBabel() {
        addBabelFlags(
            addCommand("babel", "Measure, stress and validate a device's memory, as BabelStream and RVS do",
                       "--api hip --device all --duration 5min", [this] { return babelTest(m_babel); }),
            m_babel);
    }

    void addConvert() {
        CLI::App& command =
            addCommand("convert", "Write traces, or a range of them, in another format",
                       "rank-0.json rank-1.json -o both.lsc", [this] { return convert(m_convert); });
        addFiles(command, m_convert.files);
        command
            .add_option("-o,--output", m_convert.output,
                        "A .lsc, .json, .pftrace, .atp, .csv or .sqlite file; add .gz to pack it")
            ->type_name("OUT")
            ->required();
        addOptional(
            command, "--format", "NAME", m_convert.format,
            "lsc, json, pftrace, atp, csv, sqlite, rccl-json or rccl-binary, whatever the output's name");
        addRange(command, m_convert.range);
    }

    void addArgs() {
        CLI::App& command = addCommand("args", "Print one launch's geometry and argument values",
                                       "run.lsc --launch 0", [this] { return args(m_args); });
        addLaunchChoice(command, m_args);
        addJson(command, m_args.json);
    }

    void addSource() {
        CLI::App& command = addCommand("source", "List the OpenCL programs, or print one with its build log",
                                       "run.lsc --launch 0", [this] { return source(m_source); });
        command.add_option("FILE", m_source.file, "The capture")->type_name("")->required();
        addLaunch(command, m_source.launch, "The launch whose program to print, counted from 0");
        addNumber(command, "--program", m_source.program, "is not a program number; programs count from 1",
                  "The program to print, counted from 1");
        addOptional(command, "-o,--output", "FILE", m_source.output, "Write one part of it to this file");
        addOptional(command, "--part", "PART", m_source.part, "binary (the default), il, source or log");
        addNumber(command, "--device", m_source.device, "is not a device number; devices count from 0",
                  "The device whose binary or log to write");
        addJson(command, m_source.json);
    }

    void addLanes() {
        CLI::App& command =
            addCommand("lanes", "Debug a dumped launch lane by lane, with ROCgdb's commands",
                       "run.lsc --launch 0 -ex 'break 12' -ex continue -ex 'info lanes'", [this] {
                           m_lanes.program = m_program;
                           return lanes(m_lanes);
                       });
        addLanesFlags(command, m_lanes);
    }

    void addReplay() {
        addReplayFlags(
            addCommand("replay", "Run a dumped launch again, and compare its output with the recorded one",
                       "run.lsc --launch 0", [this] { return replay(m_replay); }),
            m_replay);
    }

    void addBuffer() {
        addBufferFlags(addCommand("buffer", "List a dumped launch's buffers, or print or export one",
                                  "run.lsc out --launch 0 --at nan", [this] { return buffer(m_buffer); }),
                       m_buffer);
    }

    void addExtract() {
        CLI::App& command =
            addCommand("extract", "Write one dumped launch to a folder that can be sent and replayed",
                       "run.lsc --launch 0 -o bug", [this] { return extract(m_extract); });
        addLaunchChoice(command, m_extract);
        command.add_option("-o,--output", m_extract.output, "A folder that is new or empty")
            ->type_name("DIR")
            ->required();
    }

    void addCheck() {
        addCheckFlags(
            addCommand("check", "Find NaNs, races, bad accesses, failed calls, leaks and ranks at fault",
                       "run.lsc --only nan,race", [this] { return check(m_check); }),
            m_check);
    }

    void addDoctor() {
        CLI::App& command =
            addCommand("doctor", "Say what this machine can record and debug, and how to get the rest",
                       "--self-test", [this] { return doctor(m_doctor); });
        command
            .add_option("--runtime", m_doctor.runtimes, "Examine this HIP runtime, not the installed ones")
            ->type_name("LIBRARY");
        command.add_flag(
            "--self-test", m_doctor.testsItself,
            "Also record, dump and replay kernels on each device, and compare with the interpreter");
        addFlagWithValue(command, "emulate", kDefaultEmulatedArchitecture, m_doctor.emulatedArchitecture,
                         "Test the emulated GPU in place of the devices");
        addOptional(command, "-o,--output", "OUT", m_doctor.output,
                    "The test's result (lanescope-self-test.tar.gz)");
        addOptional(command, "--run-kernels", "DEVICE", m_doctor.kernelsOf, "");
        command.get_option("--run-kernels")->group("");
        addJson(command, m_doctor.json);
    }

    void addScreenshot() {
        CLI::App& command = addCommand(
            "screenshot", "Draw the window, the timeline or a dock into a picture, with no display",
            "run.lsc --launch 0 -o run.png", [this] { return screenshot(m_screenshot); });
        addFiles(command, m_screenshot.files);
        command.add_option("-o,--output", m_screenshot.output, "A .png or .svg file")
            ->type_name("OUT")
            ->required();
        addLaunch(command, m_screenshot.launch, "Select this launch, and show its arguments and lanes");
        addOptional(command, "--size", "WxH", m_screenshot.size, "The picture's size in pixels");
        addOptional(command, "--view", "NAME", m_screenshot.view,
                    "window, timeline, or a dock such as findings or analysis:occupancy");
        addRange(command, m_screenshot.range);
        addOptional(command, "--baseline", "FILE", m_screenshot.baseline,
                    "An earlier run, for the view compare");
        addLaneCommands(command, m_screenshot.laneCommands, "Run this lane console command first (also -ex)");
    }

    CLI::App m_app{"Lanescope, a GPU profiler and debugger. With no command, it opens the window.",
                   "lanescope"};
    Action m_action = [this] { return openWindow(m_files); };
    std::vector<std::string> m_files;
    std::vector<std::string> m_program;
    RecordOptions m_record;
    RemoteOptions m_remote;
    RecordingOptions m_recording;
    OverheadOptions m_overhead;
    EmulateOptions m_emulate{.architecture = std::string(kDefaultEmulatedArchitecture)};
    SummaryOptions m_summary;
    AnalyzeOptions m_analyze;
    DiffOptions m_diff;
    ReportOptions m_report;
    BabelOptions m_babel;
    ConvertOptions m_convert;
    ArgsOptions m_args;
    SourceOptions m_source;
    LanesOptions m_lanes;
    ReplayCommandOptions m_replay;
    BufferOptions m_buffer;
    ExtractOptions m_extract;
    CheckCommandOptions m_check;
    ScreenshotOptions m_screenshot;
    DoctorOptions m_doctor;
};

}  // namespace

int runCommandLine(std::vector<std::string> arguments) {
    return CommandLine().run(std::move(arguments));
}

}  // namespace lanescope::cli
