#include "capture/guest/function_table.h"

#include <algorithm>
#include <array>

#include "capture/guest/dump_gate.h"
#include "capture/guest/process.h"
#include "capture/guest/process_facts.h"
#include "capture/spool/guest.h"
#include "capture/spool/name_pattern.h"

namespace lanescope::guest {
namespace {

constinit std::array<std::atomic<const FunctionTable*>, kMaxApis> tablesInUse{};

void forgetDefinitions() {
    for (const FunctionTable* table : tablesInUse) {
        if (!table) continue;
        std::fill_n(table->treatments, table->functions.size(), Treatment::Undefined);
        std::fill_n(table->enumerationDefined, table->enumerations.size(), false);
    }
}

bool isExcluded(const FunctionTable& table, const FunctionInfo& info) {
    const spool::Settings& settings = spool::recording()->settings;
    if (info.trivial && !settings.allCalls) return true;
    if (!settings.exclude) return false;
    static const auto* const pattern = new spool::NamePattern(settings.excludePattern);
    return pattern->isFoundIn(table.text(info.name));
}

std::uint32_t enumerationId(const FunctionTable& table, std::uint16_t enumeration) {
    return enumeration != 0 ? table.idOf(enumeration) : 0;
}

bool defineEnumeration(const FunctionTable& table, std::uint16_t enumeration) {
    if (enumeration == 0 || table.enumerationDefined[enumeration - 1]) return true;
    const EnumerationInfo& info = table.enumerations[enumeration - 1];
    spool::EnumerationRecord record{.id = table.idOf(enumeration), .name = table.text(info.name)};
    for (const EnumeratorInfo& it :
         std::span(table.enumerators + info.firstEnumerator, info.enumeratorCount)) {
        record.values.push_back(it.value);
        record.names.emplace_back(table.text(it.name));
    }
    if (!spool::store(record)) return false;
    table.enumerationDefined[enumeration - 1] = true;
    return true;
}

spool::ValueLayout::Place placeOf(Source source) {
    using Place = spool::ValueLayout::Place;
    return source == Source::Argument ? Place::Arguments
           : source < Source::Pointee ? Place::Text
                                      : Place::OutValues;
}

bool storeDefinition(const FunctionTable& table, std::uint16_t function, bool excluded) {
    const FunctionInfo& info = table.functions[function];
    spool::FunctionRecord record{
        .id = table.idOf(function),
        .name = table.text(info.name),
        .argumentBytes = static_cast<std::uint32_t>(spool::padded(info.argumentBytes)),
        .results = enumerationId(table, info.results),
        .excluded = excluded,
        .implicit = info.implicit,
        .describesBuffers = table.describesBuffers};
    for (const ValueInfo& value : table.valuesOf(info)) {
        if (!defineEnumeration(table, value.enumeration)) return false;
        record.parameters.push_back({table.text(value.name),
                                     table.text(value.type),
                                     {placeOf(value.source), value.kind, value.offset, value.size},
                                     enumerationId(table, value.enumeration)});
    }
    return defineEnumeration(table, info.results) && spool::store(record);
}

}  // namespace

std::optional<std::uint16_t> FunctionTable::find(std::string_view symbol) const {
    const auto symbolOfInfo = [&](const FunctionInfo& info) { return std::string_view(text(info.symbol)); };
    const auto found = std::ranges::lower_bound(functions, symbol, {}, symbolOfInfo);
    if (found == functions.end() || symbolOfInfo(*found) != symbol) return std::nullopt;
    return static_cast<std::uint16_t>(found - functions.begin());
}

Treatment FunctionTable::define(std::uint16_t function) const {
    const spool::ErrnoGuard errnoGuard;
    Treatment treatment = Treatment::PassThrough;
    if (spool::recording()) {
        tablesInUse[toNumber(api)] = this;
        whenForked(forgetDefinitions);
        whenForked(reopenGateInChild);
        if (prepare && !prepare(function)) return Treatment::PassThrough;
        noteProcessFacts();
        const bool excluded = isExcluded(*this, functions[function]);
        if (!storeDefinition(*this, function, excluded)) return Treatment::Undefined;
        treatment = excluded ? Treatment::Count : Treatment::Record;
    }
    treatments[function] = treatment;
    return treatment;
}

}  // namespace lanescope::guest
