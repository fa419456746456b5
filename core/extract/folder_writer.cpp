#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/arguments/argument_json.h"
#include "core/base/content_hash.h"
#include "core/base/files.h"
#include "core/base/temporary_folder.h"
#include "core/base/text.h"
#include "core/buffers/dumped_launch.h"
#include "core/clsource/build_options.h"
#include "core/debuginfo/debug_info.h"
#include "core/extract/launch_folder.h"
#include "core/trace/random_access_file.h"

namespace lanescope {
namespace {

namespace fs = std::filesystem;
using namespace extracting;
using Json = nlohmann::ordered_json;

std::string hex(std::uint64_t number) {
    return fmt::format("{:#x}", number);
}

Json orNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

/// JSON can name only a file whose name is UTF-8.
std::string placeOfSource(const std::string& path) {
    return fs::path(path.starts_with('/') ? kRootedSources : kOtherSources) / confined(printable(path));
}

/// The kind of number that its `value` can be read back as, if it is one.
Json encodingOf(const ArgumentValue& value) {
    const std::string bits = std::to_string(8 * value.size);
    if (value.kind != ArgumentValue::Kind::Scalar || value.role != ArgumentValue::Role::Value) return nullptr;
    if (std::holds_alternative<std::int64_t>(value.scalar)) return "int" + bits;
    if (std::holds_alternative<std::uint64_t>(value.scalar)) return "uint" + bits;
    return std::holds_alternative<double>(value.scalar) && value.size >= 4 ? Json("float" + bits) : Json();
}

Json describe(const Allocation& allocation) {
    Json memory{{"kind", toText(allocation.kind)}, {"address", hex(allocation.address)},
                {"size", allocation.size},         {"ordinal", allocation.ordinal},
                {"name", orNull(allocation.name)}, {"parent", hex(allocation.parent)},
                {"offset", allocation.offset}};
    if (const ImageLayout& image = allocation.image; allocation.kind == MemoryKind::Image) {
        memory["image"] = {{"type", image.type},
                           {"channel_order", image.channelOrder},
                           {"channel_type", image.channelType},
                           {"pixel_bytes", image.pixelBytes},
                           {"width", image.width},
                           {"height", image.height},
                           {"depth", image.depth},
                           {"layers", image.layers}};
    }
    return memory;
}

class FolderWriter {
public:
    FolderWriter(const DumpedLaunch& dumped, fs::path folder, const Progress& progress)
        : m_dumped(dumped), m_trace(*dumped.trace), m_folder(std::move(folder)), m_progress(progress) {
        for (const DumpRegion& region : dumped.regions) m_total += 2 * region.allocation.size;
    }

    ExtractedFiles write() {
        const Kernel& kernel = m_dumped.kernel();
        const Properties& facts = m_trace.info().properties;
        m_config = {{"format", kFormat},         {"version", kVersion},
                    {"launch", m_dumped.number}, {"api", toText(kernel.api)},
                    {"kernel", kernel.name},     {"mangled_name", kernel.mangledName}};
        addGeometry();
        addDevice();
        m_config["finished"] = m_dumped.regions.empty() ? m_trace.kernelEventOf(m_dumped.launch).has_value()
                                                        : m_dumped.hasOutput();
        m_config["dtype"] =
            facts.contains(property::kElementTypes) ? Json(facts.at(property::kElementTypes)) : Json();
        addArguments();
        addMemory();
        kernel.api == Api::OpenCl ? addPrograms() : addCode();
        const std::string text = m_config.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
        writeFile(m_folder / kLaunchConfigName, std::as_bytes(std::span(text)));
        return {m_files.count + 1, m_files.bytes + text.size()};
    }

private:
    /// Null for what is empty.
    Json copy(Blob blob, std::uint64_t begin, std::uint64_t end, const std::string& name) {
        if (begin == end) return nullptr;
        writeFile(m_folder / name, {});
        RandomAccessFile file(UniqueFd(::open((m_folder / name).c_str(), O_WRONLY | O_CLOEXEC)),
                              '\'' + name + '\'');
        Bytes piece;
        static const Bytes zeros(kBlobChunkSize);
        for (std::uint64_t at = begin; at < end; at += piece.size()) {
            m_progress.reach(m_files.bytes + at - begin, m_total);
            piece.resize(std::min(end - at, kBlobChunkSize - at % kBlobChunkSize));
            m_trace.readBlob(blob, at, piece);
            // A pool is mostly empty, and holes take no room.
            if (std::memcmp(piece.data(), zeros.data(), piece.size()) != 0) file.write(at - begin, piece);
        }
        file.truncate(end - begin);
        m_files = {m_files.count + 1, m_files.bytes + end - begin};
        return name;
    }

    Json copy(Blob blob, const std::string& name) { return copy(blob, 0, blob.size, name); }

    void addGeometry() {
        const Launch& launch = m_dumped.launch;
        const auto& range = launch.range;
        m_config.update({{"grid", sizeAsJson(launch.grid)},
                         {"block", sizeAsJson(launch.block)},
                         {"cluster", sizeAsJson(launch.cluster)},
                         {"work_items", sizeAsJson(launch.workItems.value_or(Dim3{}))},
                         {"dimensions", range ? Json(range->dimensions) : Json()},
                         {"global_size", range ? Json(range->size) : Json()},
                         {"global_offset", range ? Json(range->offset) : Json()},
                         {"dynamic_lds", launch.dynamicLds},
                         {"cooperative", launch.cooperative}});
    }

    const Track& device() const {
        static const Track unknown;
        const auto id = m_trace.ancestor(m_dumped.launch.stream, TrackKind::Device);
        return id ? m_trace.track(*id) : unknown;
    }

    void addDevice() {
        const Properties& facts = device().properties;
        const auto fact = [&](const char* key) { return facts.contains(key) ? Json(facts.at(key)) : Json(); };
        m_config["device"] = {{"name", orNull(device().name)},
                              {"architecture", fact(property::kArchitecture)},
                              {"driver_version", fact(property::kDriverVersion)},
                              {"emulated", orNull(m_trace.info().emulatedArch)}};
    }

    void addArguments() {
        Json& list = m_config["args"] = Json::array();
        for (const ArgumentValue& value : m_dumped.arguments.values) {
            list.push_back({{"index", list.size()},
                            {"name", orNull(value.name)},
                            {"type", orNull(value.type)},
                            {"kind", orNull(std::string(toText(value.role)))},
                            {"value", valueAsJson(value)},
                            {"encoding", encodingOf(value)},
                            {"offset", value.offset},
                            {"input", nullptr},
                            {"output", nullptr}});
        }
        std::string bytes;
        for (const std::byte byte : m_dumped.launch.arguments)
            bytes += fmt::format("{:02x}", std::to_integer<unsigned>(byte));
        m_config["argument_bytes"] = bytes;
        if (!m_dumped.kernel().parameters) return;
        Json& parameters = m_config["parameters"] = Json::array();
        for (const KernelParameter& it : m_dumped.kernel().parameters.value()) {
            parameters.push_back({{"name", it.name},
                                  {"type", it.type},
                                  {"qualifiers", it.qualifiers},
                                  {"kind", kParameterKinds.at(toNumber(it.kind))},
                                  {"offset", it.offset},
                                  {"size", it.size}});
        }
    }

    /// What follows "input_" in the name of its file.
    std::string suffixOf(const LaunchBuffer& buffer) const {
        if (!buffer.argument) return fmt::format("memory_{}.bin", buffer.range.region);
        if (buffer.isWholeArgument) return fmt::format("{}.bin", *buffer.argument);
        return fmt::format("{}_{}.bin", *buffer.argument,
                           buffer.argumentOffset - m_dumped.arguments.values[*buffer.argument].offset);
    }

    Json addPiece(const DumpRegion& region, std::uint64_t begin, std::uint64_t end,
                  const std::string& suffix) {
        return {{"size", end - begin},
                {"input", copy(region.before, begin, end, "input_" + suffix)},
                {"output", region.after ? copy(*region.after, begin, end, "output_" + suffix) : Json()}};
    }

    void nameFilesOf(const LaunchBuffer& buffer, const Json& piece) {
        if (!buffer.isWholeArgument) return;
        for (const char* side : {"input", "output"}) {
            m_config["args"][buffer.argument.value()][side] = piece[side];
            // An alias has a file under its own number too, which is the same file.
            const fs::path own = m_folder / (side + ('_' + suffixOf(buffer)));
            if (piece[side].is_null() || fs::exists(own)) continue;
            const fs::path first = m_folder / piece[side].get<std::string>();
            std::error_code error;
            fs::create_hard_link(first, own, error);
            if (error) fs::copy_file(first, own);
            ++m_files.count;
        }
    }

    void addMemory() {
        Json all = Json::array();
        for (std::size_t index = 0; index < m_dumped.regions.size(); ++index) {
            const DumpRegion& region = m_dumped.regions[index];
            std::map<std::uint64_t, Json> pieces;
            for (const LaunchBuffer& buffer : m_dumped.buffers) {
                const TypedRange& range = buffer.range;
                if (range.region != index) continue;
                if (range.begin < range.origin && !pieces.contains(0))
                    pieces[0] = addPiece(region, 0, range.origin, fmt::format("memory_{}.bin", index));
                if (buffer.size() == 0) continue;
                if (!pieces.contains(range.origin))
                    pieces[range.origin] = addPiece(region, range.origin, range.end, suffixOf(buffer));
                nameFilesOf(buffer, pieces[range.origin]);
            }
            Json& memory = all.emplace_back(describe(region.allocation));
            if (region.wholeSize != 0)
                memory.update({{"whole_size", region.wholeSize}, {"offset_in_whole", region.offsetInWhole}});
            memory["pieces"] = Json::array();
            for (const auto& [offset, piece] : pieces) memory["pieces"].push_back(piece);
        }
        m_config["memory"] = all;
        m_config["allocations"] = Json::array();
        for (const Allocation& allocation : m_dumped.launch.allocations)
            m_config["allocations"].push_back(describe(allocation));
    }

    void addCode() {
        const CodeObject* code = m_trace.codeObject(m_dumped.kernel().codeObject);
        if (code == nullptr)
            throw Error(fmt::format("The capture does not hold the code of launch {}.", m_dumped.number));
        const bool isHip = m_dumped.kernel().api == Api::Hip;
        m_config["code"] = copy(code->image, isHip ? "kernel.co" : "kernel.cubin");
        m_config["load_address"] = hex(code->loadAddress);
        Json& sources = m_config["sources"] = Json::array();
        if (!isHip || m_trace.sourceFiles().empty()) return;
        const Bytes image = m_trace.readBlob(code->image);
        for (const std::string& path : DebugInfo(ElfFile(image)).sourceFiles()) {
            const auto saved = m_trace.sourceFiles().find(path);
            if (saved != m_trace.sourceFiles().end() && saved->second.size > 0)
                sources.push_back(copy(saved->second, placeOfSource(path)));
        }
    }

    void addUnit(const Program& program) {
        const std::size_t number = m_config["programs"].size() + 1;
        Json headers = Json::array();
        for (const ProgramHeader& header : program.headers) {
            const std::string place = header.path.empty()
                                          ? fmt::format("source/given/{}-{}.h", number, headers.size())
                                          : placeOfSource(header.path);
            if (std::error_code ignored; !fs::exists(m_folder / place, ignored))
                m_files = {m_files.count + 1, m_files.bytes + header.text.size};
            writeFile(m_folder / place, m_trace.readBlob(header.text));
            headers.push_back(
                {{"name", header.name.starts_with('/') ? Json() : Json(header.name)}, {"file", place}});
        }
        m_config["programs"].push_back(
            {{"options", clsource::withoutIncludeFolders(program.options)},
             {"source", copy(program.source, fmt::format("program-{}.cl", number))},
             {"il", copy(program.intermediate, fmt::format("program-{}.spv", number))},
             {"headers", headers}});
    }

    void addPrograms() {
        const Program* program = m_trace.program(m_dumped.kernel().program);
        if (program == nullptr)
            throw Error(fmt::format("The capture does not hold the program of launch {}.", m_dumped.number));
        const auto build = std::ranges::find(program->builds, device().number, &ProgramBuild::device);
        m_config["code"] = build != program->builds.end() ? copy(build->binary, "program.bin") : Json();
        m_config["programs"] = Json::array();
        // Those that have source or IL stand in place of those that were only linked.
        std::set<ProgramId> seen;
        for (std::vector<ProgramId> pending{m_dumped.kernel().program}; !pending.empty();) {
            const ProgramId id = pending.back();
            pending.pop_back();
            const Program* part = m_trace.program(id);
            if (part == nullptr || !seen.insert(id).second) continue;
            pending.insert(pending.end(), part->inputs.rbegin(), part->inputs.rend());
            if (part->origin != ProgramOrigin::Linked) addUnit(*part);
        }
    }

    const DumpedLaunch& m_dumped;
    const Trace& m_trace;
    fs::path m_folder;
    Progress m_progress;
    std::uint64_t m_total = 0;
    ExtractedFiles m_files;
    Json m_config;
};

}  // namespace

ExtractedFiles extractLaunch(const Trace& trace, std::uint64_t number, const fs::path& folder,
                             const Progress& progress) {
    const DumpedLaunch dumped(trace, number, ArgumentReader(trace), {});
    if (!dumped.launch.argumentsMissing.empty()) throw Error(dumped.launch.argumentsMissing);
    std::error_code error;
    fs::path target = fs::weakly_canonical(fs::absolute(folder), error);
    if (!target.has_filename()) target = target.parent_path();
    if (fs::exists(target, error) && !(fs::is_directory(target, error) && fs::is_empty(target, error)))
        throw Error(
            fmt::format("'{}' is already there; name a new folder, or remove that.", folder.string()));

    fs::create_directories(target.parent_path(), error);
    const TemporaryFolder staging(".lanescope-extract", target.parent_path());
    const ExtractedFiles files = FolderWriter(dumped, staging.path() / "launch", progress).write();
    fs::rename(staging.path() / "launch", target, error);
    if (error)
        throw Error(fmt::format("Cannot make '{}': {}.", folder.string(), describeErrno(error.value())));
    return files;
}

}  // namespace lanescope
