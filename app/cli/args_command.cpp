#include <fmt/core.h>

#include "app/cli/captures.h"
#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/json_output.h"
#include "core/arguments/arguments.h"
#include "core/base/text.h"
#include "core/base/text_table.h"

namespace lanescope::cli {
namespace {

using Kind = ArgumentValue::Kind;

Json valueOf(const ArgumentValue& value) {
    if (value.kind == Kind::Struct) {
        Json fields = Json::object();
        for (const ArgumentValue& child : value.children) fields[child.name] = valueOf(child);
        return fields;
    }
    if (value.kind == Kind::Array) {
        Json elements = Json::array();
        for (const ArgumentValue& child : value.children) elements.push_back(valueOf(child));
        return elements;
    }
    return std::visit(
        []<typename Scalar>(const Scalar& scalar) -> Json {
            if constexpr (std::is_same_v<Scalar, std::monostate>) {
                return nullptr;
            } else {
                return scalar;
            }
        },
        value.scalar);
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
                            {"offset", value.target->offset}});
    }
    const char* separator = value.kind == Kind::Struct && !path.empty() ? "." : "";
    for (const ArgumentValue& child : value.children)
        collectPointers(child, path + separator + child.name, pointers);
}

Json toJson(Dim3 size) {
    return {size.x, size.y, size.z};
}

Json toJson(const ChosenLaunch& chosen, const Launch& launch, const LaunchArguments& arguments) {
    Json values = arguments.source == LaunchArguments::Source::None ? Json() : Json::array();
    for (const ArgumentValue& value : arguments.values) {
        Json pointers = Json::array();
        collectPointers(value, "", pointers);
        values.push_back({{"name", orNull(value.name)},
                          {"type", orNull(value.type)},
                          {"value", valueOf(value)},
                          {"pointers", pointers}});
    }
    const Kernel& kernel = chosen.trace->kernel(launch.kernel);
    return {{"launch", chosen.number},
            {"kernel", orNull(kernel.name)},
            {"mangled_name", orNull(kernel.mangledName)},
            {"grid", toJson(launch.grid)},
            {"block", toJson(launch.block)},
            {"dynamic_lds", launch.dynamicLds},
            {"args", values},
            {"note", orNull(arguments.note)}};
}

std::string describeLaunch(const ChosenLaunch& chosen, const Launch& launch) {
    const Trace& trace = *chosen.trace;
    TextTable table = TextTable::ofFacts();
    table.addRow({"Launch", std::to_string(chosen.number)});
    table.addRow({"Kernel", trace.kernel(launch.kernel).name});
    table.addRow({"Grid", formatDim3(launch.grid) + " work-groups"});
    table.addRow({"Block", formatDim3(launch.block) + " work-items"});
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
    table.addRow({index, std::string(2 * depth, ' ') + orUnknown(value.name), orUnknown(value.type),
                  unfold ? "" : value.text});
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
