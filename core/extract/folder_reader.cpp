#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/decimal.h"
#include "core/base/files.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"
#include "core/extract/launch_folder.h"
#include "core/lsc/open.h"
#include "core/lsc/trace_builder.h"
#include "core/numbers/scalar.h"

namespace lanescope {
namespace {

namespace fs = std::filesystem;
using namespace extracting;
using Json = nlohmann::json;

/// What is wrong with the configuration, to follow a colon.
struct Flaw : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Null if it is missing.
const Json& field(const Json& object, const char* key) {
    static const Json kNull;
    return object.is_object() && object.contains(key) ? object.at(key) : kNull;
}

[[noreturn]] void reject(const char* key, std::string_view wanted) {
    throw Flaw(fmt::format("'{}' is not {}", key, wanted));
}

std::string textOf(const Json& object, const char* key) {
    const Json& value = field(object, key);
    if (!value.is_null() && !value.is_string()) reject(key, "text");
    return value.is_null() ? "" : value.get<std::string>();
}

template <class Number = std::uint64_t>
Number toWhole(const Json& value, const char* key) {
    std::optional<std::uint64_t> number;
    if (value.is_null()) number = 0;
    if (value.is_number_unsigned()) number = value.get<std::uint64_t>();
    if (value.is_string()) number = parseNumber(textAfter(value.get<std::string>(), "0x"), 16);
    if (!number || *number > std::numeric_limits<Number>::max()) reject(key, "a whole number that fits");
    return static_cast<Number>(*number);
}

template <class Number = std::uint64_t>
Number numberOf(const Json& object, const char* key) {
    return toWhole<Number>(field(object, key), key);
}

const Json& listOf(const Json& object, const char* key) {
    const Json& value = field(object, key);
    if (!value.is_null() && !value.is_array()) reject(key, "a list");
    return value;
}

template <class Number>
std::array<Number, 3> tripleOf(const Json& object, const char* key) {
    const Json& list = listOf(object, key);
    if (list.is_null()) return {};
    if (list.size() != 3) reject(key, "a list of three numbers");
    return {toWhole<Number>(list[0], key), toWhole<Number>(list[1], key), toWhole<Number>(list[2], key)};
}

Dim3 sizeOf(const Json& object, const char* key) {
    const auto [x, y, z] = tripleOf<std::uint32_t>(object, key);
    return {x, y, z};
}

/// The enumerator up to `last` for which `spell` gives the field's text.
template <class Enum, class Spell>
Enum choiceOf(const Json& object, const char* key, Enum last, Spell spell) {
    for (unsigned i = 0; i <= toNumber(last); ++i) {
        if (spell(static_cast<Enum>(i)) == textOf(object, key)) return static_cast<Enum>(i);
    }
    reject(key, "one that this release knows");
}

Allocation allocationOf(const Json& memory) {
    const Json& image = field(memory, "image");
    using Word = std::uint32_t;
    return {numberOf(memory, "address"),
            numberOf(memory, "size"),
            choiceOf(memory, "kind", kLastMemoryKind, [](MemoryKind kind) { return toText(kind); }),
            numberOf(memory, "ordinal"),
            textOf(memory, "name"),
            numberOf(memory, "parent"),
            numberOf(memory, "offset"),
            {numberOf<Word>(image, "type"), numberOf<Word>(image, "channel_order"),
             numberOf<Word>(image, "channel_type"), numberOf<Word>(image, "pixel_bytes"),
             numberOf(image, "width"), numberOf(image, "height"), numberOf(image, "depth"),
             numberOf(image, "layers")}};
}

/// Passes the number that the user has put in place of the recorded one.
void applyValue(const Json& argument, Bytes& bytes) {
    const std::optional<Scalar> scalar = scalarNamed(textOf(argument, "encoding"));
    const Json& value = field(argument, "value");
    const std::uint64_t offset = numberOf<std::uint32_t>(argument, "offset");
    if (!scalar || offset + sizeOf(*scalar) > bytes.size()) return;
    if (isFloating(*scalar) && sizeOf(*scalar) < sizeof(float))
        reject("encoding", "an integer type, float32 or float64");
    if (!(isFloating(*scalar) ? value.is_number() : value.is_number_integer()))
        reject("value", toText(*scalar));
    std::uint64_t bits = 0;
    if (isFloating(*scalar)) {
        const auto real = value.get<double>();
        if (parseReal(formatScalar(*scalar, loadBits(&bytes[offset], sizeOf(*scalar)))) == real) return;
        bits = scalar == Scalar::Double ? std::bit_cast<std::uint64_t>(real)
                                        : std::bit_cast<std::uint32_t>(static_cast<float>(real));
    } else {
        bits = value.get<std::uint64_t>() << (64 - 8 * sizeOf(*scalar)) >> (64 - 8 * sizeOf(*scalar));
        if (formatScalar(*scalar, bits) != value.dump()) reject("value", toText(*scalar));
    }
    std::memcpy(&bytes[offset], &bits, sizeOf(*scalar));
}

std::string pathOfSource(std::string_view place) {
    if (place.starts_with(kRootedSources)) return std::string(place.substr(kRootedSources.size()));
    return std::string(place.starts_with(kOtherSources) ? place.substr(kOtherSources.size()) : "");
}

class FolderReader {
public:
    FolderReader(const fs::path& folder, const Json& config, const Progress& progress)
        : m_folder(fs::canonical(folder)), m_config(config), m_progress(progress) {}

    std::shared_ptr<const Trace> read() {
        Kernel kernel{.mangledName = textOf(m_config, "mangled_name"),
                      .name = textOf(m_config, "kernel"),
                      .api = choiceOf(m_config, "api", Api::Cuda, [](Api api) { return toText(api); }),
                      .parameters = readParameters()};
        const TrackId stream = addTracks(kernel.api);
        if (kernel.api == Api::OpenCl) {
            kernel.program = addPrograms();
        } else {
            if (field(m_config, "code").is_null()) reject("code", "the name of a file");
            kernel.codeObject = m_builder.addCodeObject(
                {addFile(textOf(m_config, "code")), numberOf(m_config, "load_address")});
            for (const Json& place : listOf(m_config, "sources")) {
                if (!place.is_string()) reject("sources", "a list of files");
                m_builder.addSourceFile(pathOfSource(place.get<std::string>()),
                                        addFile(place.get<std::string>()));
            }
        }
        const Launch launch = readLaunch(m_builder.addKernel(kernel), stream);
        m_builder.addLaunch(launch);
        if (field(m_config, "finished") == true) {
            m_builder.addEvent(stream, {.correlation = launch.correlation,
                                        .name = m_builder.intern(kernel.name),
                                        .kind = EventKind::Kernel,
                                        .flags = EventFlags::Untimed});
        }
        Dump dump{.correlation = launch.correlation};
        for (const Json& memory : listOf(m_config, "memory")) dump.regions.push_back(readRegion(memory));
        m_builder.addDump(dump);
        return m_builder.finishAndOpen(m_progress.stop());
    }

private:
    /// Returns its size. A folder may come from anyone, so it can name nothing outside itself.
    std::uint64_t append(const std::string& name, BlobWriter& writer) const {
        std::error_code error;
        const fs::path path = fs::weakly_canonical(m_folder / name, error);
        if (error || !path.native().starts_with((m_folder / "").native()))
            throw Flaw(fmt::format("it names '{}', which is not inside the folder", name));
        const RandomAccessFile file = openForReading(path);
        Bytes piece(std::min<std::uint64_t>(file.size(), 4 << 20));
        std::uint64_t size = 0;
        while (const std::size_t count = file.read(size, piece)) {
            m_progress.reach(size, file.size());
            writer.write(ByteView(piece).first(count));
            size += count;
        }
        return size;
    }

    Blob addFile(const std::string& name) {
        BlobWriter writer = m_builder.beginBlob();
        if (!name.empty()) append(name, writer);
        return writer.finish();
    }

    TrackId addTracks(Api api) {
        const Json& device = field(m_config, "device");
        CaptureInfo& info = m_builder.info();
        info.emulatedArch = textOf(device, "emulated");
        info.properties = {{property::kFormat, "Extracted launch"},
                           {property::kExtractedLaunch, std::to_string(numberOf(m_config, "launch"))}};
        if (const std::string types = textOf(m_config, "dtype"); !types.empty())
            info.properties[property::kElementTypes] = types;
        Properties facts{{property::kApi, std::string(toText(api))}};
        if (const std::string name = textOf(device, "architecture"); !name.empty())
            facts[property::kArchitecture] = name;
        if (const std::string version = textOf(device, "driver_version"); !version.empty())
            facts[property::kDriverVersion] = version;
        const TrackId process = m_builder.addTrack({TrackKind::Process, {}, 0, m_folder.filename()});
        return m_builder.addTrack({TrackKind::Stream, m_builder.addTrack({TrackKind::Device, process, 0,
                                                                          textOf(device, "name"), facts})});
    }

    std::optional<std::vector<KernelParameter>> readParameters() const {
        if (listOf(m_config, "parameters").is_null()) return std::nullopt;
        std::vector<KernelParameter> parameters;
        const auto spell = [](ParameterKind kind) { return kParameterKinds.at(toNumber(kind)); };
        for (const Json& it : listOf(m_config, "parameters")) {
            parameters.push_back({textOf(it, "name"), textOf(it, "type"), textOf(it, "qualifiers"),
                                  choiceOf(it, "kind", ParameterKind::Queue, spell),
                                  numberOf<std::uint32_t>(it, "offset"),
                                  numberOf<std::uint32_t>(it, "size")});
        }
        return parameters;
    }

    ProgramId addPrograms() {
        const std::vector<ProgramBuild> builds{{.deviceName = textOf(field(m_config, "device"), "name"),
                                                .binary = addFile(textOf(m_config, "code"))}};
        Program linked{.origin = ProgramOrigin::Linked, .step = BuildStep::Link, .builds = builds};
        const Json& units = listOf(m_config, "programs");
        for (const Json& unit : units) {
            Program program{.step = units.size() == 1 ? BuildStep::Build : BuildStep::Compile,
                            .options = textOf(unit, "options"),
                            .source = addFile(textOf(unit, "source")),
                            .intermediate = addFile(textOf(unit, "il"))};
            program.origin = program.source.size != 0         ? ProgramOrigin::Source
                             : program.intermediate.size != 0 ? ProgramOrigin::Intermediate
                                                              : ProgramOrigin::Binary;
            for (const Json& header : listOf(unit, "headers")) {
                const std::string path = pathOfSource(textOf(header, "file"));
                program.headers.push_back({field(header, "name").is_null() ? path : textOf(header, "name"),
                                           path, addFile(textOf(header, "file"))});
            }
            if (units.size() == 1) program.builds = builds;
            linked.inputs.push_back(m_builder.addProgram(program));
        }
        return linked.inputs.size() == 1 ? linked.inputs.front() : m_builder.addProgram(linked);
    }

    Launch readLaunch(KernelId kernel, TrackId stream) const {
        Launch launch{.correlation = 1,
                      .kernel = kernel,
                      .stream = stream,
                      .grid = sizeOf(m_config, "grid"),
                      .block = sizeOf(m_config, "block"),
                      .dynamicLds = numberOf<std::uint32_t>(m_config, "dynamic_lds"),
                      .cooperative = field(m_config, "cooperative") == true,
                      .cluster = sizeOf(m_config, "cluster")};
        if (!field(m_config, "work_items").is_null()) launch.workItems = sizeOf(m_config, "work_items");
        if (!field(m_config, "global_size").is_null()) {
            launch.range = {tripleOf<std::uint64_t>(m_config, "global_size"),
                            tripleOf<std::uint64_t>(m_config, "global_offset"),
                            numberOf<std::uint32_t>(m_config, "dimensions")};
        }
        const std::string digits = textOf(m_config, "argument_bytes");
        for (std::size_t at = 0; at < digits.size(); at += 2) {
            const auto byte = parseNumber<std::uint8_t>(digits.substr(at, 2), 16);
            if (!byte || at + 2 > digits.size()) reject("argument_bytes", "pairs of hexadecimal digits");
            launch.arguments.push_back(std::byte{*byte});
        }
        for (const Json& argument : listOf(m_config, "args")) applyValue(argument, launch.arguments);
        for (const Json& memory : listOf(m_config, "allocations"))
            launch.allocations.push_back(allocationOf(memory));
        return launch;
    }

    /// Nothing if a piece lacks this side.
    std::optional<Blob> joinPieces(const Json& memory, const char* side) {
        BlobWriter writer = m_builder.beginBlob();
        for (const Json& piece : listOf(memory, "pieces")) {
            const std::string name = textOf(piece, side);
            if (name.empty()) return std::nullopt;
            if (const std::uint64_t size = append(name, writer); size != numberOf(piece, "size"))
                throw Flaw(fmt::format("'{}' has {} bytes, and should have {}", name, size,
                                       numberOf(piece, "size")));
        }
        return writer.finish();
    }

    DumpRegion readRegion(const Json& memory) {
        const Allocation allocation = allocationOf(memory);
        const std::optional<Blob> before = joinPieces(memory, "input");
        if (!before || before->size != allocation.size)
            reject("pieces", "a list of files that make up their memory");
        return {allocation, *before, joinPieces(memory, "output"), numberOf(memory, "whole_size"),
                numberOf(memory, "offset_in_whole")};
    }

    fs::path m_folder;
    const Json& m_config;
    Progress m_progress;
    TraceBuilder m_builder;
};

Json parseConfig(const fs::path& file) {
    try {
        // It may nest to any depth, so it must not be copied or printed: those recurse, and parsing does not.
        return Json::parse(asText(readFile(file)));
    } catch (const Json::exception& error) {
        throw Flaw(fmt::format("it is not JSON ({})", textAfter(error.what(), "] ")));
    }
}

}  // namespace

bool isLaunchFolder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path.filename() == kLaunchConfigName ? path : path / kLaunchConfigName,
                               ignored);
}

std::shared_ptr<const Trace> openLaunchFolder(const fs::path& path, const Progress& progress) {
    const fs::path file = path.filename() == kLaunchConfigName ? path : path / kLaunchConfigName;
    try {
        const Json config = parseConfig(file);
        if (textOf(config, "format") != kFormat) throw Flaw("it was not written by 'lanescope extract'");
        if (const std::uint64_t version = numberOf(config, "version"); version > kVersion)
            throw Flaw(fmt::format("it has version {}, and this Lanescope reads up to {}; use a newer one",
                                   version, kVersion));
        return FolderReader(fs::absolute(file).parent_path(), config, progress).read();
    } catch (const Flaw& flaw) {
        throw Error(fmt::format("Cannot use '{}': {}.", file.string(), flaw.what()));
    }
}

}  // namespace lanescope
