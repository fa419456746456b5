#include "core/lanes/dispatch_tables.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"
#include "core/base/text_table.h"

namespace lanescope::lanes {
namespace {

using Columns = std::vector<std::pair<std::string, std::string>>;

std::string listOf(Dim3 size) {
    return fmt::format("[{},{},{}]", size.x, size.y, size.z);
}

std::string hex(std::uint64_t address) {
    return fmt::format("{:#018x}", address);
}

Columns columnsOf(const replaying::LaunchRun& run, Subject subject, bool isFull) {
    const interpreter::DispatchSettings& settings = run.dispatch().settings();
    if (subject == Subject::Agents) {
        return {{"State", "A"},
                {"Target Id", "AMDGPU Agent (GPUID ?)"},
                {"Architecture", settings.architecture},
                {"Device Name", "interpreter"},
                {"Cores", "?"},
                {"Threads", std::to_string(settings.residentWaves)},
                {"Location", "?"}};
    }
    if (subject == Subject::Queues) {
        return {{"Target Id", "AMDGPU Queue 1:1 (QID 0)"},
                {"Type", "HSA"},
                {"Read", "0"},
                {"Write", "1"},
                {"Size", "64"},
                {"Address", hex(settings.packetAddress)}};
    }
    Columns columns{{"Target Id", fmt::format("AMDGPU Dispatch 1:1:1 (PKID {})", settings.dispatchId)},
                    {"Grid", listOf(settings.grid)},
                    {"Workgroup", listOf(settings.groupSize)},
                    {"Fence", "?"}};
    if (isFull) {
        columns.insert(columns.end(),
                       {{"Address Spaces",
                         fmt::format("Shared({}), Private({})", settings.ldsSize, settings.privateSize)},
                        {"Kernel Descriptor", hex(settings.descriptorAddress)},
                        {"Kernel Args", hex(settings.kernargAddress)},
                        {"Completion Signal", "(nil)"}});
    }
    columns.emplace_back("Kernel Function", run.prepared().saved().kernel.name);
    return columns;
}

bool namesTheOnlyOne(std::string_view ids) {
    bool isNamed = ids.empty();
    while (!ids.empty()) {
        const std::string_view word = takeUpTo(ids, ' ');
        if (word.starts_with('-')) throw Error(fmt::format("Unrecognized option at: {}", word));
        const auto first = parseNumber(word.substr(0, word.find('-')));
        isNamed |= first == 1 || (first == 0 && parseNumber(word.substr(word.find('-') + 1)) >= 1);
    }
    return isNamed;
}

}  // namespace

std::string describeRun(const replaying::LaunchRun& run, bool hasEnded, Subject subject,
                        std::string_view arguments) {
    const bool isFull = subject == Subject::Dispatches && arguments.starts_with("-full");
    if (isFull) takeUpTo(arguments, ' ');
    if (!namesTheOnlyOne(arguments) || (hasEnded && subject == Subject::Dispatches)) {
        return arguments.empty() ? fmt::format("No {} are currently active.\n", toText(subject))
                                 : fmt::format("No active {} match '{}'.\n", toText(subject), arguments);
    }
    std::vector<TextTable::Column> titles{{" "}, {"Id  "}};
    std::vector<std::string> row{hasEnded ? "" : "*", "1"};
    for (auto& [title, cell] : columnsOf(run, subject, isFull)) {
        titles.push_back({std::move(title)});
        row.push_back(std::move(cell));
    }
    TextTable table(std::move(titles), 1);
    table.addRow(std::move(row));
    return table.render();
}

}  // namespace lanescope::lanes
