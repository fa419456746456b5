#include "core/import/atp/contents.h"

#include <fmt/core.h>

#include "core/base/decimal.h"
#include "core/exchange/atp_layout.h"
#include "core/import/atp/file_names.h"
#include "core/import/atp/lines.h"

namespace lanescope::atp {
namespace {

Part partTitled(std::string_view title) {
    if (title.ends_with(kPacketsTitle)) return Part::Packets;
    if (title.ends_with(kTimesTitle)) return Part::Times;
    if (title.ends_with(kSitesTitle)) return Part::Sites;
    if (title.ends_with("Trace Output")) return Part::Calls;
    if (title.ends_with(kMarkersTitle)) return Part::Markers;
    return title == kOwnTitle ? Part::Own : Part::Unknown;
}

class FileIndexer {
public:
    FileIndexer(Contents& contents, import::Assembler& assembler)
        : m_contents(contents), m_assembler(assembler), m_earlier(contents) {}

    void addSections(const import::Input& input) {
        Lines lines(input.text(), input.progress());
        const char* begin = input.text().data();
        std::optional<std::string_view> title;
        for (;;) {
            const std::string_view line = lines.next();
            if (!line.empty() && !line.starts_with(kRule)) continue;
            const std::string_view body(begin, line.empty() ? input.text().end() : line.data());
            if (title) addSection(*title, body, input.progress().withoutReports());
            if (!title && m_contents.header.empty()) m_contents.header = trimmed(body);
            if (line.empty()) return;
            title = trimmed(line, "= \t");
            begin = line.end();
        }
    }

    void addEntries(const Fragment& place, std::string_view entries) {
        // A part that was saved apart may also be in the whole file.
        const auto addTo = [&](std::vector<std::string_view> ThreadEntries::* list) {
            const auto known = m_earlier.threads.find({place.tid, place.isHsa});
            if (known == m_earlier.threads.end() || (known->second.*list).empty())
                (m_contents.threads[{place.tid, place.isHsa}].*list).push_back(entries);
        };
        switch (place.part) {
        case Part::Calls: return addTo(&ThreadEntries::calls);
        case Part::Times: return addTo(&ThreadEntries::times);
        case Part::Sites: return addTo(&ThreadEntries::sites);
        case Part::Markers:
            if (!m_earlier.markers.contains(place.tid)) m_contents.markers[place.tid].push_back(entries);
            return;
        case Part::Packets: return m_contents.packets.push_back(entries);
        case Part::CommandTimes: m_contents.commandTimes = entries; return;
        case Part::CopyTimes: m_contents.copyTimes = entries; return;
        case Part::Own: m_contents.ownRecords = trimmed(entries); return;
        case Part::Unknown: return;
        }
    }

private:
    void addSection(std::string_view title, std::string_view body, const Progress& progress) {
        Fragment place{.part = partTitled(title), .isHsa = contains(title, "hsa ")};
        if (place.part == Part::Unknown)
            return m_assembler.warn(
                fmt::format("The section '{:.80}' is not known, and is not shown.", title));
        if (place.part == Part::Packets || place.part == Part::Own) return addEntries(place, body);

        // Counts can be wrong, so a thread's block ends where the next two numbers stand.
        Lines lines(body, progress);
        const char* begin = nullptr;
        std::int64_t missing = 0;
        for (;;) {
            const std::string_view line = lines.next();
            std::string_view rest = lines.rest();
            const auto tid = parseInteger(line);
            const auto count = tid ? parseInteger(Lines::takeLine(rest)) : std::nullopt;
            if (!line.empty() && !count) {
                if (missing > 0) --missing;
                if (!begin && !line.starts_with("ProfilerVersion"))
                    m_assembler.skip("outside any thread's block");
                continue;
            }
            if (begin) addEntries(place, {begin, line.empty() ? body.end() : line.data()});
            if (missing > 0) {
                m_assembler.warn(
                    fmt::format("Thread {} has {} fewer entries in '{:.80}' than the file counts; "
                                "it may be cut off.",
                                place.tid, missing, title));
            }
            if (!tid || !count) return;
            place.tid = *tid;
            missing = *count;
            begin = lines.next().end();
        }
    }

    Contents& m_contents;
    import::Assembler& m_assembler;
    const Contents m_earlier;
};

}  // namespace

void Contents::add(const import::Input& input, import::Assembler& assembler) {
    FileIndexer indexer(*this, assembler);
    const std::optional<Fragment> fragment = fragmentNamed(input.path());
    if (!fragment || trimmed(input.text().substr(0, import::kHeadSize)).starts_with(kRule))
        return indexer.addSections(input);
    pid = fragment->pid;
    // The writer may have been killed within a line, whose last number would then be wrong.
    const std::string_view whole = input.text().substr(0, input.text().rfind('\n') + 1);
    if (!trimmed(input.text().substr(whole.size())).empty())
        assembler.skip("cut off where a fragment ends early");
    indexer.addEntries(*fragment, whole);
}

}  // namespace lanescope::atp
