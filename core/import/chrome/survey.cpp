#include "core/import/chrome/survey.h"

namespace lanescope::import {
namespace {

constexpr std::size_t kMostCategories = 256;
constexpr std::size_t kMostRows = 1 << 20;

const ChromeSurvey::Row& rowIn(const TextMap<ChromeSurvey::Row>& rows, std::string_view key) {
    static const ChromeSurvey::Row kUnknown;
    const auto found = rows.find(key);
    return found != rows.end() ? found->second : kUnknown;
}

}  // namespace

std::string rowKey(std::string_view pid, std::string_view tid) {
    return std::string(pid).append(1, '\0').append(tid);
}

void ChromeSurvey::add(const ChromeEvent& event) {
    const std::string_view sign = event.phase == 'M' ? event.name : event.category;
    if (m_categories.size() < kMostCategories && !hasCategory(sign)) m_categories.emplace(sign);
    if (event.phase == 'X' && event.fields.size() == 1 && m_soleFields.size() < kMostCategories &&
        !hasSoleField(event.fields[0].name))
        m_soleFields.emplace(event.fields[0].name);
    const bool isOfProcess = event.name.starts_with("process_");
    if (event.phase != 'M' || (!isOfProcess && !event.name.starts_with("thread_"))) return;
    TextMap<Row>& rows = isOfProcess ? m_processes : m_threads;
    if (rows.size() >= kMostRows) return;
    Row& row = rows[isOfProcess ? std::string(event.pid) : rowKey(event.pid, event.tid)];
    if (const FieldValue* name = findField(event.fields, "name")) row.name = trimmed(name->asText());
    if (const FieldValue* labels = findField(event.fields, "labels")) row.labels = labels->asText();
    if (const auto index = integerOf(event.fields, "sort_index")) row.sortIndex = index;
}

const ChromeSurvey::Row& ChromeSurvey::process(std::string_view pid) const {
    return rowIn(m_processes, pid);
}

const ChromeSurvey::Row& ChromeSurvey::thread(std::string_view pid, std::string_view tid) const {
    return rowIn(m_threads, rowKey(pid, tid));
}

}  // namespace lanescope::import
