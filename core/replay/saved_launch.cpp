#include "core/replay/saved_launch.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/buffers/dumped_launch.h"
#include "core/compile/compilers.h"

namespace lanescope {
namespace {

constexpr std::size_t kMostUnits = 256;

bool hasFinished(const Trace& trace, const Launch& launch, const Dump& dump) {
    if (dump.regions.empty()) return trace.kernelEventOf(launch).has_value();
    return std::ranges::all_of(dump.regions,
                               [](const DumpRegion& region) { return region.after.has_value(); });
}

/// False if there is a part with no source.
bool addUnits(const Trace& trace, ProgramId id, SavedLaunch& saved, std::size_t& visits) {
    const Program* program = trace.program(id);
    if (program == nullptr || ++visits > kMostUnits) return false;
    if (program->origin == ProgramOrigin::Linked)
        return std::ranges::all_of(program->inputs,
                                   [&](ProgramId input) { return addUnits(trace, input, saved, visits); });
    if (program->origin != ProgramOrigin::Source) return false;

    const auto read = [&](Blob blob) { return std::string(asText(trace.readBlob(blob))); };
    OpenClUnit unit{fmt::format("program-{}.cl", toNumber(id)), read(program->source), program->options};
    saved.sourceFiles[unit.fileName] = program->source;
    for (const ProgramHeader& header : program->headers) {
        unit.headers.push_back({header.name, header.path, read(header.text)});
        saved.sourceFiles[OpenClFolder::placeOf(unit.headers.back())] = header.text;
    }
    saved.units.push_back(std::move(unit));
    return true;
}

void loadProgram(const Trace& trace, std::int64_t device, SavedLaunch& saved) {
    const Program* program = trace.program(saved.kernel.program);
    if (program == nullptr)
        throw Error(fmt::format("The capture does not hold the program of launch {}.", saved.number));
    if (std::size_t visits = 0; !addUnits(trace, saved.kernel.program, saved, visits)) saved.units.clear();
    saved.intermediate = trace.readBlob(program->intermediate);
    const auto build = std::ranges::find(program->builds, device, &ProgramBuild::device);
    if (build != program->builds.end()) saved.codeObject = trace.readBlob(build->binary);
}

}  // namespace

SavedLaunch loadSavedLaunch(const std::shared_ptr<const Trace>& trace, std::uint64_t number) {
    SavedLaunch saved{.number = number, .launch = trace->launch(number), .capture = trace->info()};
    saved.kernel = trace->kernel(saved.launch.kernel);
    std::optional<Dump> dump = trace->dumpOf(saved.launch);
    if (!dump || !dump->skipped.empty()) throw Error(whyNotDumped(*trace, number, dump));
    if (!saved.launch.argumentsMissing.empty()) throw Error(saved.launch.argumentsMissing);
    std::ranges::for_each(dump->regions, checkRegion);

    const Track& device =
        trace->track(trace->ancestor(saved.launch.stream, TrackKind::Device).value_or(saved.launch.stream));
    if (device.kind == TrackKind::Device) saved.deviceName = device.name;
    if (device.properties.contains(property::kArchitecture))
        saved.architecture = device.properties.at(property::kArchitecture);
    if (saved.kernel.api == Api::OpenCl) {
        loadProgram(*trace, device.number, saved);
    } else if (const CodeObject* code = trace->codeObject(saved.kernel.codeObject)) {
        saved.codeObject = trace->readBlob(code->image);
        saved.loadAddress = code->loadAddress;
        saved.sourceFiles = trace->sourceFiles();
    } else {
        throw Error(fmt::format("The capture does not hold the code of launch {}.", number));
    }

    saved.readArguments = [trace, launch = saved.launch] { return ArgumentReader(*trace).read(launch); };
    saved.finished = hasFinished(*trace, saved.launch, *dump);
    saved.emulated = saved.kernel.api == Api::Hip && !trace->info().emulatedArch.empty();
    saved.regions = std::move(dump->regions);
    saved.readBlob = [trace](Blob blob, std::uint64_t offset, std::span<std::byte> into) {
        trace->readBlob(blob, offset, into);
    };
    return saved;
}

void forEachPiece(const SavedLaunch& saved, Blob blob, const std::stop_token& stop,
                  const std::function<void(std::uint64_t offset, ByteView piece)>& visit) {
    constexpr std::uint64_t kPieceSize = 1 << 20;
    Bytes buffer(std::min(blob.size, kPieceSize));
    for (std::uint64_t offset = 0; offset < blob.size; offset += kPieceSize) {
        if (stop.stop_requested()) throw Cancelled();
        const auto piece = std::span(buffer).first(std::min(blob.size - offset, kPieceSize));
        saved.readBlob(blob, offset, piece);
        visit(offset, piece);
    }
}

void replaceProgram(SavedLaunch& saved, ByteView code, const std::filesystem::path& file) {
    saved.intermediate.clear();
    saved.codeObject.clear();
    if (isCompiled(code)) {
        saved.codeObject.assign(code.begin(), code.end());
        saved.units.clear();
        return;
    }
    if (saved.units.empty()) saved.units.emplace_back();
    const auto defines = std::ranges::find_if(saved.units, [&](const OpenClUnit& unit) {
        const std::size_t at = unit.source.find(saved.kernel.mangledName);
        return at != std::string::npos && unit.source.rfind("kernel", at) != std::string::npos;
    });
    OpenClUnit& unit = defines != saved.units.end() ? *defines : saved.units.front();
    unit.source = asText(code);
    unit.fileName = file.has_filename() ? file.filename() : "edited.cl";
    unit.ownFolder = file.empty() ? file : std::filesystem::absolute(file).parent_path();
}

}  // namespace lanescope
