#include <fmt/core.h>

#include "app/cli/captures.h"
#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/json_output.h"
#include "core/arguments/argument_json.h"
#include "core/arguments/image_text.h"
#include "core/base/text.h"
#include "core/base/text_table.h"

namespace lanescope::cli {
namespace {

using Kind = ArgumentValue::Kind;

Json imageOf(const Allocation& allocation) {
    if (allocation.kind != MemoryKind::Image) return nullptr;
    const ImageLayout& image = allocation.image;
    return {{"type", imageTypeName(image)},
            {"channel_order", channelOrderName(image)},
            {"channel_type", channelTypeName(image)},
            {"width", image.width},
            {"height", image.height},
            {"depth", image.depth},
            {"layers", image.layers}};
}

Json parentOf(const ArgumentValue::Target& target) {
    if (!target.parent) return nullptr;
    return {{"allocation", describeAllocation(*target.parent)},
            {"base", fmt::format("{:#x}", target.parent->address)},
            {"size", target.parent->size},
            {"offset", target.allocation.offset}};
}

/// Lists every pointer within `value` whose allocation is known. `path` leads to it from the argument.
void collectPointers(const ArgumentValue& value, const std::string& path, Json& pointers) {
    if (value.target) {
        const Allocation& allocation = value.target->allocation;
        pointers.push_back({{"field", orNull(path)},
                            {"allocation", describeAllocation(allocation)},
                            {"memory", toText(allocation.kind)},
                            {"base", fmt::format("{:#x}", allocation.address)},
                            {"size", allocation.size},
                            {"offset", value.target->offset},
                            {"parent", parentOf(*value.target)},
                            {"image", imageOf(allocation)}});
    }
    const char* separator = value.kind == Kind::Struct && !path.empty() ? "." : "";
    for (const ArgumentValue& child : value.children)
        collectPointers(child, path + separator + child.name, pointers);
}

Json toJson(const HostFrame& frame) {
    return {{"file", orNull(frame.file)},
            {"line", frame.line == 0 ? Json() : Json(frame.line)},
            {"function", orNull(frame.function)},
            {"module", orNull(frame.module)},
            {"offset", frame.offset}};
}

Json toJson(const CallStack& stack) {
    Json frames;
    for (const HostFrame& frame : stack.frames) frames.push_back(toJson(frame));
    return frames;
}

Json toJson(const ChosenLaunch& chosen, const Launch& launch, const LaunchArguments& arguments) {
    Json values = arguments.source == LaunchArguments::Source::None ? Json() : Json::array();
    for (const ArgumentValue& value : arguments.values) {
        Json pointers = Json::array();
        collectPointers(value, "", pointers);
        values.push_back({{"name", orNull(value.name)},
                          {"type", orNull(value.type)},
                          {"value", valueAsJson(value)},
                          {"kind", orNull(std::string(toText(value.role)))},
                          {"qualifiers", orNull(value.qualifiers)},
                          {"pointers", pointers}});
    }
    const Kernel& kernel = chosen.trace->kernel(launch.kernel);
    const CallStack& stack = chosen.trace->callStack(launch.stack);
    const auto& range = launch.range;
    return {{"launch", chosen.number},
            {"api", toText(kernel.api)},
            {"kernel", orNull(kernel.name)},
            {"mangled_name", orNull(kernel.mangledName)},
            {"grid", sizeAsJson(launch.grid)},
            {"block", sizeAsJson(launch.block)},
            {"cluster", sizeAsJson(launch.cluster)},
            {"global_size", range ? Json(range->size) : Json()},
            {"global_offset", range ? Json(range->offset) : Json()},
            {"dynamic_lds", launch.dynamicLds},
            {"program", kernel.program == ProgramId::None ? Json() : Json(toNumber(kernel.program))},
            {"call_site", stack.callSite() != nullptr ? toJson(*stack.callSite()) : Json()},
            {"backtrace", toJson(stack)},
            {"args", values},
            {"note", orNull(arguments.note)}};
}

void addGeometry(TextTable& table, const Launch& launch) {
    if (const auto& range = launch.range) {
        const auto& [size, offset] = std::tie(range->size, range->offset);
        table.addRow({"Global size", fmt::format("{} × {} × {} work-items", size[0], size[1], size[2])});
        if (offset != decltype(range->offset){})
            table.addRow({"Global offset", fmt::format("{}, {}, {}", offset[0], offset[1], offset[2])});
    }
    if (launch.range && launch.block.x == 0) return table.addRow({"Block", "left to the driver"});
    table.addRow({"Grid", formatDim3(launch.grid) + " work-groups"});
    table.addRow({"Block", formatDim3(launch.block) + " work-items"});
    if (launch.cluster.x != 0) table.addRow({"Cluster", formatDim3(launch.cluster) + " work-groups"});
}

std::string describeLaunch(const ChosenLaunch& chosen, const Launch& launch) {
    const Trace& trace = *chosen.trace;
    TextTable table = TextTable::ofFacts();
    table.addRow({"Launch", std::to_string(chosen.number)});
    const Kernel& kernel = trace.kernel(launch.kernel);
    table.addRow({"Kernel", kernel.name});
    if (kernel.program != ProgramId::None)
        table.addRow({"Program", std::to_string(toNumber(kernel.program))});
    if (const HostFrame* site = trace.callStack(launch.stack).callSite())
        table.addRow({"Called from", toText(*site)});
    addGeometry(table, launch);
    if (launch.dynamicLds > 0) table.addRow({"Dynamic LDS", formatBytes(launch.dynamicLds)});
    table.addRow({"Stream", trackTitle(trace.track(launch.stream))});
    if (const auto event = trace.kernelEventOf(launch); event && !event->has(EventFlags::Untimed)) {
        table.addRow({"Time", formatDuration(event->duration()) +
                                  (trace.info().emulatedArch.empty() ? "" : " (emulated)")});
    }
    const std::optional<Dump> dump = trace.dumpOf(launch);
    table.addRow({"Dumped", !dump ? "no" : (dump->skipped.empty() ? "yes" : "no. " + dump->skipped)});
    return table.render();
}

void addRows(TextTable& table, const ArgumentValue& value, const std::string& index, std::size_t depth) {
    // An array of numbers reads better on one line.
    const bool unfold = std::ranges::any_of(value.children, [&](const ArgumentValue& child) {
        return value.kind == Kind::Struct || child.kind == Kind::Pointer || !child.children.empty();
    });
    const auto orUnknown = [](const std::string& text) { return text.empty() ? "?" : text; };
    const std::string type = (value.qualifiers.empty() ? "" : value.qualifiers + ' ') + orUnknown(value.type);
    table.addRow(
        {index, std::string(2 * depth, ' ') + orUnknown(value.name), type, unfold ? "" : value.text});
    if (!unfold) return;
    for (const ArgumentValue& child : value.children) addRows(table, child, "", depth + 1);
}

}  // namespace

int args(const ArgsOptions& options) {
    const ChosenLaunch chosen = openLaunch(options);
    const Launch launch = chosen.trace->launch(chosen.number);
    const LaunchArguments arguments = ArgumentReader(*chosen.trace).read(launch);
    if (options.json) {
        printJson(toJson(chosen, launch, arguments));
        return status::kFine;
    }
    print(describeLaunch(chosen, launch));
    if (!arguments.values.empty()) {
        TextTable table({{"#", TextTable::Align::Right}, {"Name"}, {"Type"}, {"Value"}});
        for (std::size_t i = 0; i < arguments.values.size(); ++i)
            addRows(table, arguments.values[i], std::to_string(i), 0);
        print('\n' + table.render());
    } else if (arguments.source != LaunchArguments::Source::None) {
        print("\nThe kernel takes no arguments.\n");
    }
    if (!arguments.note.empty()) print(fmt::format("\n{}\n", printable(arguments.note)));
    return status::kFine;
}

}  // namespace lanescope::cli
