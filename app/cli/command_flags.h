#pragma once

// The flags of the commands that have many. Only command_line.cpp may include it.

#include "app/cli/option_kinds.h"
#include "capture/launcher/preload.h"

namespace lanescope::cli {

/// BabelStream's come first.
inline void addBabelFlags(CLI::App& command, BabelOptions& options) {
    addNumber(command, "-s,--arraysize", options.elements, "is not an array size; give a number of elements",
              "The elements of each array (33554432)");
    addNumber(command, "-n,--numtimes", options.iterations, "is not a number of iterations",
              "The iterations, of which the first is not counted (100)");
    command.add_flag("--float", options.isFloat, "Use floats, not doubles");
    command.add_flag("--list", options.lists, "List the devices");
    command
        .add_option("--device", options.devices,
                    "A device's number, several with commas, or all; they run at once")
        ->type_name("N")
        ->allow_extra_args(false);
    command.add_option("-o,--only", options.kernels, "These kernels, with commas; or Classic, or All")
        ->type_name("NAME")
        ->allow_extra_args(false);
    command.add_flag("--triad-only", options.triadOnly, "Time a whole loop of Triad alone");
    command.add_flag("--nstream-only", options.nstreamOnly, "Run Nstream alone");
    command.add_flag("--print-names", options.printsNames, "List the kernels");
    addOptional(command, "--order", "ORDER", options.order,
                "Classic, Isolated, or Sustained with no wait between launches");
    command.add_flag("--csv", options.csv, "Print CSV");
    for (const auto& [flag, unit] : {std::pair("--megabytes", "MB"),
                                     {"--mibibytes", "MiB"},
                                     {"--gigabytes", "GB"},
                                     {"--gibibytes", "GiB"},
                                     {"--terabytes", "TB"},
                                     {"--tebibytes", "TiB"}})
        command.add_flag_callback(
            flag, [&options, unit = unit] { options.unit = unit; },
            fmt::format("Give bandwidth in {}/s", unit));
    command.add_flag("--silence-errors", options.silencesErrors, "Return 0 even if the validation fails");

    addOptional(command, "--api", "API", options.api,
                "hip, opencl or cuda; the first that has a device by default");
    addFlagWithValue(command, "emulate", kDefaultEmulatedArchitecture, options.emulatedArchitecture,
                     "Run on the emulated GPU");
    addOptional(command, "--duration", "TIME", options.duration,
                "Stress the device for this long, such as 30 or 5min");
    command.add_flag("--sweep", options.sweeps, "Also run arrays of half the size, a quarter and so on");
    addOptional(command, "--config", "FILE", options.config,
                "Run the babel actions of an RVS file; other flags override it");
    addOptional(command, "--data", "KIND", options.data,
                "Fill the arrays with constant, zero or normal values");
    addNumber(command, "--group-size", options.groupSize, "is not a work-group's size",
              "The work-items of a work-group");
    addNumber(command, "--dwords", options.words, "is not a number of dwords",
              "The dwords of one access: 1, 2 or 4");
    addNumber(command, "--chunks", options.chunks, "is not a number of chunks",
              "The accesses of a work-item to each array");
    addOptional(command, "--nontemporal", "WHICH", options.nontemporal,
                "Bypass the caches for all, none, read or write");
    addJson(command, options.json);
    command.add_flag("--json-lines", options.streams, "Print each result as a line of JSON, as it comes");
}

inline void addLaneCommands(CLI::App& command, std::vector<std::string>& commands, const std::string& help) {
    command.add_option("--ex", commands, help)->type_name("COMMAND")->allow_extra_args(false);
}

inline void addWaveSize(CLI::App& command, std::optional<std::uint64_t>& size) {
    addNumber(command, "--wave-size", size, "is not a wave size; give 32 or 64",
              "The lanes of a recompiled OpenCL kernel's waves, on RDNA: 32 or 64");
}

inline void addLanesFlags(CLI::App& command, LanesOptions& options) {
    command
        .add_option("FILE", options.file, "The capture, or a launch's folder; with --debugger, the program")
        ->type_name("");
    addLaunch(command, options.launch, "The launch, counted from 0; not needed if there is only one");
    addLaneCommands(command, options.commands, "Run these commands in order, then exit (also -ex)");
    addOptional(command, "--arch", "ARCH", options.architecture,
                "The GPU to recompile an OpenCL kernel for (gfx90a)");
    addWaveSize(command, options.waveSize);
    command.add_flag("--optimize", options.optimises,
                     "Recompile it with the optimiser, which loses variables");
    addOptional(command, "--debugger", "NAME", options.debugger,
                "Debug the program after -- live: rocgdb, cuda-gdb, a path, or auto");
    addList(command, "--core", "FILE", options.cores,
            "Open this core dump; for rocgdb, give the host's and then the GPU's");
    addNumber(command, "--attach", options.process, "is not a process id", "Debug this running process");
    addOptional(command, "--debugger-timeout", "TIME", options.timeout,
                "End a debugger that stays silent this long (60)");
    addOptional(command, "--debugger-log", "FILE", options.log,
                "Write all that is said to and by the debugger here");
}

inline void addRecordingFlags(CLI::App& command, RecordOptions& options) {
    addFlagWithValue(command, "emulate", kDefaultEmulatedArchitecture, options.emulatedArchitecture,
                     "Run on the emulated GPU; --emulate=ARCH names it (gfx90a)");
    addFlagWithValue(command, "dump", "", options.dumpPattern,
                     "Save memory before and after each launch; --dump=REGEX picks kernels by name");
    addOptional(command, "--launches", "A-B", options.launches, "Dump only these launches of each process");
    command.add_flag("--dump-on-nan", options.dumpsOnNan,
                     "Scan launches on the device, and dump the first that makes a NaN");
    addOptional(command, "--dump-budget", "SIZE", options.dumpBudget,
                "Skip dumps beyond this, such as 500M or none (16G)");
    command.add_flag("--no-source", options.omitsSources, "Leave the kernels' source files out of dumps");
    addTypes(command, options.types);
    addList(command, "--code", "KERNEL=FILE", options.substitutes,
            "Run this source or binary in place of a kernel");
    addCompilerWords(command, options.compilerWords);
    addOptional(command, "--exclude", "REGEX", options.excludePattern,
                "Leave out the calls with matching names");
    command.add_flag("--all-calls", options.allCalls, "Also record CUDA's trivial queries");
    command.add_flag("--backtrace", options.backtrace,
                     "Give each launch its host call stack, with files and lines");
    addOptional(command, "--delay", "TIME", options.delay,
                "Start recording this late, such as 2.5, 500ms or 3min");
    addOptional(command, "--duration", "TIME", options.duration,
                "Stop recording after this long; the program runs on");
    addOptional(command, "--range", "MARKER", options.range,
                "Record only inside ROCTX or NVTX ranges of this name");
    command.add_flag("--paused", options.paused,
                     "Wait for a profiler start call, or 'lanescope recording start'");
    command.add_option("--env", options.variables, "Also store this environment variable")
        ->type_name("NAME")
        ->allow_extra_args(false);
    command.add_option("--timing", options.timing, "Source of device times: auto, activity, events or off")
        ->type_name("MODE");
    command.add_option("--spool-dir", options.spoolFolder, "Where records wait for the collector ($TMPDIR)")
        ->type_name("DIR");
}

inline void addBufferFlags(CLI::App& command, BufferOptions& options) {
    addLaunchChoice(command, options);
    addOptional(command, "BUFFER", "", options.name,
                "An argument's name or number, or a global; without it, all are listed");
    addOptional(command, "--when", "MOMENT", options.moment, "before, after (the default) or change");
    addOptional(command, "--dtype", "TYPE", options.type,
                "Read it as this, such as half, float4 or '{float x; int id}'");
    addOptional(command, "--shape", "ROWSxCOLUMNS", options.shape,
                "Its sizes, the outermost first; -1 takes the rest");
    addOptional(command, "--offset", "BYTES", options.offset, "Start this far from the pointer");
    addNumber(command, "--stride", options.stride, "is not a number of bytes",
              "The bytes from one element to the next");
    addNumber(command, "--pitch", options.pitch, "is not a number of bytes",
              "The bytes from one row to the next");
    addOptional(command, "--at", "INDEX", options.start,
                "Print from this element, or from the first 'nan' or 'change'");
    addNumber(command, "--count", options.count, "is not a number of elements",
              "Print so many elements (16)");
    command.add_flag("--history", options.listsHistory, "List the launches and copies that changed it");
    addOptional(command, "-o,--output", "OUT", options.output, "Export it as .npy, .csv, or else raw bytes");
    addJson(command, options.json);
}

inline void addReplayFlags(CLI::App& command, ReplayCommandOptions& options) {
    addLaunchChoice(command, options);
    command.add_option("MORE", options.moreFiles, "With --collectives, the files of the other ranks")
        ->type_name("");
    addOptional(command, "--on", "WHERE", options.on, "Where to run it: emulator (the default) or device");
    addNumber(command, "--device", options.device, "is not a device number; devices count from 0",
              "Which device, as 'lanescope babel --list' counts them");
    addOptional(command, "--arch", "ARCH", options.architecture,
                "The GPU to compile an OpenCL kernel (gfx90a) or --code for");
    addWaveSize(command, options.waveSize);
    addOptional(command, "--code", "FILE", options.codeFile, "Source or a binary to run instead");
    addCompilerWords(command, options.compilerWords);
    addComparing(command, options.comparing);
    addNumber(command, "--repeat", options.runs, "is not a number of runs",
              "Time so many runs; with --code, of both kernels");
    command.add_flag("--check-order", options.checkOrder,
                     "Also say whether the order of waves changes the result");
    command.add_flag("--collectives", options.collectives,
                     "Make a job's collectives again; start a process for each rank");
    addOptional(command, "--library", "FILE", options.library, "For that, the NCCL or RCCL to use");
    addOptional(command, "--rendezvous", "DIR", options.rendezvous,
                "For that, a folder that all ranks see (the current one)");
    addOptional(command, "--timeout", "TIME", options.timeout,
                "For that, how long to wait for a rank or a step (120)");
    addJson(command, options.json);
}

inline void addCheckFlags(CLI::App& command, CheckCommandOptions& options) {
    addFiles(command, options.files);
    addList(command, "--only", "KIND", options.kinds,
            "Look for these kinds alone, with commas: nan, race and so on");
    addOptional(command, "--launches", "A-B", options.launches, "Check only these launches");
    command.add_flag("--quick", options.isQuick, "Run nothing on the interpreter");
    addOptional(command, "--time-limit", "TIME", options.timeLimit,
                "Give up on a launch that the interpreter runs for longer (60)");
    addTypes(command, options.types);
    addJson(command, options.json);
}

}  // namespace lanescope::cli
