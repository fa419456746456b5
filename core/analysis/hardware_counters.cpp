#include "core/analysis/hardware_counters.h"

#include <set>

#include "core/trace/catalog.h"

namespace lanescope {
namespace {

bool isCounter(const Field& field) {
    return field.kind == ValueKind::Real && field.type == field_type::kCounter;
}

}  // namespace

std::vector<std::string> counterNames(const Trace& trace) {
    std::vector<std::string> names;
    std::set<std::string_view> seen;
    for (const Signature& signature : trace.catalog().signatures) {
        for (const Field& field : signature.fields) {
            if (isCounter(field) && seen.insert(field.name).second) names.push_back(field.name);
        }
    }
    return names;
}

std::optional<double> counterValue(const Signature& signature, std::span<const Value> values,
                                   std::string_view name) {
    for (std::size_t i = 0; i < std::min(values.size(), signature.fields.size()); ++i) {
        if (values[i].form == Value::Form::Number && isCounter(signature.fields[i]) &&
            signature.fields[i].name == name)
            return std::bit_cast<double>(values[i].bits);
    }
    return std::nullopt;
}

std::optional<double> counterValue(const EventDetails& details, std::string_view name) {
    for (const NamedValue& value : details.values) {
        if (value.form == Value::Form::Number && isCounter(value.field) && value.field.name == name)
            return std::bit_cast<double>(value.bits);
    }
    return std::nullopt;
}

}  // namespace lanescope
