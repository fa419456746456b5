#pragma once

// Keeps the collector's state in the spool, without which it is of no use, so that a capture holds only a few
// bytes for each checkpoint. Two files take turns: the one that the capture names is never being written.

#include <optional>
#include <string>

#include "core/base/bytes.h"
#include "core/trace/event.h"

namespace lanescope::collector {

class CheckpointStore {
public:
    explicit CheckpointStore(std::string folder) : m_folder(std::move(folder)) {}

    /// Returns what the capture must hold before the next call: the state itself, if the spool is full.
    Bytes save(ByteView state);
    /// The state that save() returned `reference` for. Nothing if it is damaged.
    std::optional<Bytes> load(ByteView reference);

    /// The time of the last flush is kept apart from the state, which stays the same while a program hangs.
    void saveTime(Time time) const;
    /// 0 if there is none.
    Time loadTime() const;

private:
    enum class Place : std::uint64_t { Capture, FirstFile, SecondFile };
    struct Reference {
        Place place = Place::Capture;
        std::uint64_t hash = 0;
    };

    std::string pathOf(Place place) const;

    std::string m_folder;
    Reference m_latest;
};

}  // namespace lanescope::collector
