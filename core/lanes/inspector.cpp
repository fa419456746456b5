#include "core/lanes/inspector.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/expression/formatter.h"

namespace lanescope::lanes {

using namespace expression;

LaneReading readingOf(const Value& given, const LaneScope& scope, const PrintOptions& options,
                      bool isPrinted) {
    LaneReading reading{.type = given.type->name,
                        .size = given.type->size,
                        .address = given.address,
                        .isScalar = isScalar(*given.type),
                        .isVector = given.isVector,
                        .isFromEntry = given.isFromEntry};
    const std::uint64_t window = given.address.value_or(0) & kWindowMask;
    reading.isLocal = window == kLocalWindow || window == kPrivateWindow;
    try {
        const Value value = loaded(given, scope);
        reading.text = formatValue(value, options, scope, isPrinted);
        reading.isKnown = reading.isScalar
                              ? whyUnknown(value) == nullptr
                              : value.missing.empty() || std::ranges::count(value.missing, false) != 0;
        if (!reading.isScalar || !reading.isKnown) return reading;
        reading.number = realOf(value);
        if (value.type->kind != Type::Kind::Float && value.type->kind != Type::Kind::BFloat16)
            reading.integer = static_cast<std::int64_t>(integerOf(value));
    } catch (const Error& error) {
        if (isPrinted) throw;
        reading.text = fmt::format("<error: {}>", error.what());
    }
    return reading;
}

std::vector<LaneVariable> variablesOf(const LaneScope& scope, const PrintOptions& options,
                                      bool parametersOnly) {
    std::vector<LaneVariable> variables;
    for (const VariableInfo& variable : scope.variables()) {
        if (variable.name.empty() || (parametersOnly && !variable.isParameter)) continue;
        const Value value = scope.valueOf(variable);
        LaneReading reading = readingOf(value, scope, options);
        if (!parametersOnly && reading.isKnown)
            reading = readingOf(withoutReference(value, scope), scope, options);
        variables.push_back({variable.name, variable.isParameter, std::move(reading)});
    }
    return variables;
}

std::uint64_t addressIn(const Value& value, const LaneScope& scope) {
    return value.address && !isScalar(*value.type) ? *value.address : integerOf(loaded(value, scope));
}

}  // namespace lanescope::lanes
