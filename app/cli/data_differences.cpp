#include "app/cli/data_differences.h"

#include <fmt/core.h>

#include <cmath>

#include "core/base/decimal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/text_table.h"

namespace lanescope::cli {

std::optional<Tolerance> parseTolerance(const ComparingOptions& options) {
    const auto parse = [](const std::string& text) {
        if (const std::optional<double> number = parseReal(text);
            number && std::isfinite(*number) && *number >= 0)
            return *number;
        throw Error(fmt::format("'{}' is not a tolerance; give a number such as 1e-5.", text));
    };
    if (!options.tolerance && !options.absoluteTolerance) return std::nullopt;
    const double relative = options.tolerance ? parse(*options.tolerance) : 0;
    return Tolerance{relative, options.absoluteTolerance ? parse(*options.absoluteTolerance) : relative};
}

Json toJson(const std::vector<BufferDifference>& buffers, const char* first, const char* second) {
    Json list = Json::array();
    for (const BufferDifference& buffer : buffers) {
        Json elements = Json::array();
        for (const ElementDifferences::Number& number : buffer.elements.listed)
            elements.push_back({{"index", number.index},
                                {"name", number.name},
                                {first, number.first},
                                {second, number.second}});
        list.push_back({{"buffer", buffer.name},
                        {"type", buffer.type},
                        {"count", buffer.elements.count},
                        {"max_absolute_error", buffer.elements.absoluteError},
                        {"max_relative_error", buffer.elements.relativeError},
                        {"elements", elements}});
    }
    return list;
}

std::string describe(const std::vector<BufferDifference>& buffers, const char* first, const char* second) {
    std::string text;
    for (const BufferDifference& buffer : buffers) {
        TextTable table({{"Element"}, {first, TextTable::Align::Right}, {second, TextTable::Align::Right}});
        for (const ElementDifferences::Number& number : buffer.elements.listed)
            table.addRow({number.name, number.first, number.second});
        text += printable(summaryOf(buffer)) + '\n' + table.render();
    }
    return text;
}

Json toJson(const DataComparison& data) {
    const FirstDifference first = data.first.value_or(FirstDifference{});
    return {{"compared", data.compared},
            {"skipped", data.skipped},
            {"message", summaryOf(data)},
            {"kernel", orNull(first.kernel)},
            {"inputs_differ", orNull(first.inputsDiffer)},
            {"settings", first.settings},
            {"inputs", toJson(first.inputs, "before", "after")},
            {"outputs", toJson(first.outputs, "before", "after")}};
}

std::string describe(const DataComparison& data) {
    if (data.compared == 0 && !data.first) return {};
    std::string text = "Data\n" + printable(summaryOf(data)) + '\n';
    if (!data.first) return text + '\n';
    for (const std::string& setting : data.first->settings) text += "  " + printable(setting) + '\n';
    if (!data.first->inputs.empty()) text += "\nBefore the launch\n" + describe(data.first->inputs, "A", "B");
    if (!data.first->outputs.empty())
        text += "\nAfter the launch\n" + describe(data.first->outputs, "A", "B");
    return text + '\n';
}

}  // namespace lanescope::cli
