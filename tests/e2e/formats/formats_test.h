#pragma once

#include <gmock/gmock.h>

#include "core/analysis/summary.h"
#include "core/export/export.h"
#include "tests/support/recording.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

/// An open trace, in words that are easy to compare.
struct Opened : Recording {
    Summary summary() const { return summarize(*trace); }
    /// "name start+duration" for the events of a kind, by start.
    Strings list(EventKind kind) const;
    /// The first with this name. Throws if there is none.
    PlacedEvent event(std::string_view wanted) const;
    /// "Process 1/Device 0/Stream 7".
    std::string pathOf(TrackId id) const;
    std::string placeOf(std::string_view wanted) const { return pathOf(event(wanted).id.track); }
    Strings fieldsOf(std::string_view wanted) const { return values(event(wanted)); }
    /// The name of the call that caused it; empty if none did.
    std::string callOf(std::string_view work) const;
    /// "time=value" for a counter's samples.
    Strings samples(std::string_view counter) const;
    /// A line for each event, allocation and point of a flow, with all that an export must keep. Sorted.
    Strings everything() const;
};

class FormatsTest : public testing::Test {
protected:
    static Opened open(const std::vector<std::filesystem::path>& paths);
    Opened openText(std::string_view content, std::string_view name = "trace") const;
    /// The error of opening it; empty if it opens.
    static std::string refusalOf(const std::filesystem::path& path);
    std::string refusalOfText(std::string_view content) const {
        return refusalOf(m_scratch.write("trace", content));
    }
    std::filesystem::path exportTo(const Opened& opened, std::string_view name, TimeRange range = {}) const;
    /// Writes `content` so many times over.
    std::filesystem::path gzip(std::string_view name, std::string_view content, int repeats = 1) const;
    std::filesystem::path makeDatabase(std::string_view name, const std::string& sql) const;

    ScratchFolder m_scratch;
};

/// The lines that only one of two sorted lists has.
Strings differences(const Strings& a, const Strings& b);

/// Throws if `from` is not there.
std::string replaced(std::string text, std::string_view from, std::string_view to);

}  // namespace lanescope::test
