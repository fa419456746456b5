#include <fmt/format.h>

#include "app/cli/captures.h"
#include "app/cli/exit_status.h"
#include "app/cli/json_output.h"
#include "app/cli/long_work.h"
#include "core/base/decimal.h"
#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/buffers/buffer_export.h"
#include "core/buffers/history.h"
#include "core/buffers/overview.h"

namespace lanescope::cli {
namespace {

constexpr auto kRight = TextTable::Align::Right;

void printEither(bool asJson, const Json& object, const std::string& text) {
    asJson ? printJson(object) : print(text);
}

void listBuffers(const DumpedLaunch& launch, bool asJson) {
    Json list = Json::array();
    TextTable table({{"Buffer"}, {"Type"}, {"Elements", kRight}, {"Size", kRight}, {"Changed", kRight}});
    for (const LaunchBuffer& buffer : launch.buffers) {
        const BufferData data(launch, buffer);
        const std::uint64_t changed = data.countChanges(LongWork("Counting the changes").progress());
        list.push_back({{"buffer", buffer.name},
                        {"argument", orNull(buffer.argument)},
                        {"type", data.type().name},
                        {"count", data.count()},
                        {"bytes", buffer.size()},
                        {"changed", data.hasOutput() ? Json(changed) : Json()}});
        table.addRow({buffer.name,
                      data.type().name + (buffer.typeSource == TypeSource::Guessed ? " (guessed)" : ""),
                      formatCount(data.count()), formatBytes(buffer.size()),
                      data.hasOutput() ? formatCount(changed) : "unknown"});
    }
    printEither(asJson, {{"launch", launch.number}, {"kernel", launch.kernel().name}, {"buffers", list}},
                table.render());
}

void listHistory(const DumpedLaunch& launch, const LaunchBuffer& buffer, bool asJson) {
    Json list = Json::array();
    TextTable table({{"Time", kRight}, {"Launch", kRight}, {"Bytes", kRight}, {"Changed by"}});
    const std::vector<BufferChange> history =
        historyOf(launch, buffer, LongWork("Reading the history").stop());
    for (const BufferChange& change : history) {
        const Time time = change.time - launch.trace->span().begin;
        list.push_back({{"time_ns", time},
                        {"launch", orNull(change.launch)},
                        {"name", change.name},
                        {"bytes", orNull(change.bytes)}});
        table.addRow({formatDuration(time), change.launch ? std::to_string(*change.launch) : "",
                      change.bytes ? formatCount(*change.bytes) : "maybe", change.name});
    }
    printEither(asJson, {{"buffer", buffer.name}, {"history", list}}, table.render());
}

LayoutChoice layoutOf(const BufferOptions& options) {
    const std::string offset = options.offset.value_or("0");
    const std::optional<std::int64_t> bytes = parseInteger(offset);
    if (!bytes) throw Error(fmt::format("'{}' is not a number of bytes for --offset.", offset));
    return {options.type ? std::optional(ElementType::parse(*options.type)) : std::nullopt, *bytes,
            parseShape(options.shape.value_or("")), options.stride.value_or(0), options.pitch.value_or(0)};
}

Moment momentOf(const BufferOptions& options, const BufferData& data) {
    const std::string name = options.moment.value_or(data.hasOutput() ? "after" : "before");
    if (name == "before") return Moment::Before;
    if (name != "after" && name != "change")
        throw Error(fmt::format("'{}' is not a moment for --when; choose before, after or change.", name));
    if (!data.hasOutput()) throw Error("The launch never finished, so only the memory before it is saved.");
    return name == "after" ? Moment::After : Moment::Change;
}

/// The end, if there is no such element.
std::uint64_t startOf(const std::string& text, const BufferData& data, Moment moment) {
    if (text == "nan")
        return data.nextNonFinite(moment, 0, LongWork("Searching").progress()).value_or(data.count());
    if (text == "change") return data.nextChange(0, LongWork("Searching").progress()).value_or(data.count());
    if (const auto index = parseNumber(text); index && (*index < data.count() || *index == 0)) return *index;
    throw Error(fmt::format("'{}' is none of the buffer's {}; give an index from 0, nan or change.", text,
                            formatCount(data.count(), "element")));
}

std::string textOf(const ElementType& type, const std::byte* element) {
    std::vector<std::string> numbers;
    numbers.reserve(type.components.size());
    for (const Component& part : type.components)
        numbers.push_back(formatScalar(part.scalar, loadBits(element + part.offset, sizeOf(part.scalar))));
    return fmt::format("{}", fmt::join(numbers, ", "));
}

void printElements(const BufferOptions& options, const LaunchBuffer& buffer, const BufferData& data,
                   Moment moment) {
    constexpr std::uint64_t kMostBytes = 16 << 20;
    const ElementType& type = data.type();
    const std::uint64_t first = startOf(options.start.value_or("0"), data, moment);
    const std::uint64_t count = std::min(options.count.value_or(16), data.count() - first);
    if (count > kMostBytes / type.size) throw Error("That is too much to print; export it with -o.");
    Bytes before;
    Bytes after;
    data.read(Moment::Before, first, count, before);
    data.read(Moment::After, first, count, after);
    Json elements = Json::array();
    TextTable table({{"Index", kRight}, {"Before", kRight}, {"After", kRight}});
    for (std::uint64_t i = 0; i < count; ++i) {
        const std::string was = textOf(type, &before[i * type.size]);
        const std::string is = data.hasOutput() ? textOf(type, &after[i * type.size]) : "";
        elements.push_back({{"index", first + i}, {"before", was}, {"after", orNull(is)}});
        table.addRow({std::to_string(first + i), was, is});
    }

    const ValueSummary summary = summariseValues(data, {moment}, LongWork("Reading").progress());
    const std::optional<double> mean = summary.mean();
    TextTable facts = TextTable::ofFacts();
    facts.addRow(
        {"Buffer", fmt::format("{}: {} of {}", buffer.title, fmt::join(data.shape(), " × "), type.name)});
    if (mean)
        facts.addRow(
            {"Values", fmt::format("from {:g} to {:g}, mean {:g}", summary.least, summary.greatest, *mean)});
    if (type.hasFloats())
        facts.addRow({"Not finite", formatCount(summary.nans, "NaN") + ", " +
                                        formatCount(summary.infinities, "infinity", "infinities")});
    printEither(options.json,
                {{"buffer", buffer.name},
                 {"type", type.name},
                 {"shape", data.shape()},
                 {"min", mean ? Json(summary.least) : Json()},
                 {"max", mean ? Json(summary.greatest) : Json()},
                 {"mean", orNull(mean)},
                 {"nans", summary.nans},
                 {"infinities", summary.infinities},
                 {"elements", elements}},
                facts.render() + (count > 0 ? '\n' + table.render() : ""));
}

}  // namespace

int buffer(const BufferOptions& options) {
    const LayoutChoice layout = layoutOf(options);
    const ChosenLaunch chosen = openLaunch(options);
    const DumpedLaunch launch(*chosen.trace, chosen.number, ArgumentReader(*chosen.trace),
                              NamedTypes(chosen.trace->info(), {}));
    if (!options.name) {
        if (options.output || options.listsHistory)
            throw Error("Name a buffer; without -o and --history, this command lists them.");
        listBuffers(launch, options.json);
    } else if (const LaunchBuffer& named = launch.buffer(*options.name); options.listsHistory) {
        listHistory(launch, named, options.json);
    } else if (const BufferData data(launch, named, layout); options.output) {
        refuseToReplace({options.file}, *options.output);
        exportBuffer(data, momentOf(options, data), *options.output, LongWork("Writing").progress());
        say(fmt::format("Wrote {}: {} of {}.", *options.output, formatCount(data.count(), "element"),
                        data.type().name));
    } else {
        printElements(options, named, data, momentOf(options, data));
    }
    return status::kFine;
}

}  // namespace lanescope::cli
