#include "widgets/analysis/data_section.h"

namespace lanescope {

report::Section dataSection(const DataComparison& comparison, const Trace& after) {
    using report::Paragraph;
    using Kind = report::Table::Column::Kind;
    report::Section section{"Data",
                            {Paragraph{summaryOf(comparison), comparison.first ? Paragraph::Style::Warning
                                                                               : Paragraph::Style::Plain}}};
    if (!comparison.first) return section;
    const FirstDifference& first = *comparison.first;
    for (const std::string& setting : first.settings)
        section.blocks.emplace_back(Paragraph{setting, Paragraph::Style::Item});

    report::Table table{
        {{"Element", Kind::Text}, {"As the launch's", Kind::Text}, {"Earlier run"}, {"This run"}}};
    for (const auto& [role, buffers] :
         {std::pair("input", &first.inputs), std::pair("output", &first.outputs)}) {
        for (const BufferDifference& buffer : *buffers) {
            section.blocks.emplace_back(
                Paragraph{std::string("As ") + role + ": " + summaryOf(buffer), Paragraph::Style::Item});
            const Time time = after.launch(first.launch).callTime;
            for (const ElementDifferences::Number& number : buffer.elements.listed) {
                table.rows.push_back({{{number.name}, {role}, {number.first}, {number.second}},
                                      report::Link{.range = {time, time},
                                                   .element = {{first.launch, buffer.name, number.index}}}});
            }
        }
    }
    if (!table.rows.empty()) section.blocks.emplace_back(std::move(table));
    return section;
}

}  // namespace lanescope
