#pragma once

// Reads back what Lanescope exported, in whichever format.

#include "core/exchange/manifest.h"
#include "core/import/assembler.h"

namespace lanescope::import {

class OwnRecords {
public:
    /// Makes the manifest's tracks. Without one that can be read, records go to tracks of their own. Throws
    /// OverLimit.
    OwnRecords(Assembler& assembler, std::string_view manifest);

    /// `title` names a track that the manifest does not have.
    TrackId track(std::int64_t number, std::string_view title = {});
    /// For a rowNumber().
    TrackId trackOfRow(std::int64_t row, std::string_view title);
    Time timeBase() const { return m_timeBase; }

    /// The times are the file's.
    void add(TrackId track, std::string_view name, Time start, Time end, FieldSpan attributes,
             Fields& fields);
    /// For a table, whose `row` has the columns of csv_layout.h.
    void addRow(FieldSpan row, Fields& fields);
    /// For a format that mixes the attributes with the fields.
    void add(TrackId track, std::string_view name, Time start, Time end, FieldSpan mixed);

private:
    Assembler& m_assembler;
    std::vector<TrackId> m_tracks;
    Time m_timeBase = 0;
    TextMap<bool> m_counters;
    Fields m_attributes;
    Fields m_fields;
};

}  // namespace lanescope::import
