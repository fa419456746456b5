#include "capture/collector/checkpoint_store.h"

#include <fcntl.h>

#include <algorithm>

#include "capture/collector/input_file.h"
#include "capture/spool/codec.h"

namespace lanescope::collector {
namespace {

constexpr std::uint64_t kMaxStateBytes = std::uint64_t{2} << 30;
constexpr const char* kTimeFile = "/checkpoint-time";

std::uint64_t hashOf(ByteView state) {
    return std::hash<std::string_view>()(asText(state));
}

bool replaceContent(const std::string& path, ByteView content) {
    // Not truncated first, so that it keeps its room on a disk that is filling up.
    const UniqueFd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600));
    return file && ::write(file.get(), content.data(), content.size()) == std::ssize(content) &&
           ::ftruncate(file.get(), std::ssize(content)) == 0;
}

}  // namespace

std::string CheckpointStore::pathOf(Place place) const {
    return m_folder + (place == Place::FirstFile ? "/checkpoint-1" : "/checkpoint-2");
}

Bytes CheckpointStore::save(ByteView state) {
    const std::uint64_t hash = hashOf(state);
    if (m_latest.place == Place::Capture || hash != m_latest.hash) {
        const Place next = m_latest.place == Place::FirstFile ? Place::SecondFile : Place::FirstFile;
        m_latest = {replaceContent(pathOf(next), state) ? next : Place::Capture, hash};
    }
    Bytes reference = spool::encode(m_latest);
    if (m_latest.place == Place::Capture) {
        reference.resize(sizeof m_latest + state.size());
        std::ranges::copy(state, reference.begin() + sizeof m_latest);
    }
    return reference;
}

std::optional<Bytes> CheckpointStore::load(ByteView reference) {
    if (!spool::decode(reference, m_latest)) return std::nullopt;
    std::optional<Bytes> state = m_latest.place == Place::Capture
                                     ? Bytes(reference.begin(), reference.end())
                                     : InputFile(pathOf(m_latest.place)).readAll(kMaxStateBytes);
    if (state && hashOf(*state) != m_latest.hash) state.reset();
    return state;
}

void CheckpointStore::saveTime(Time time) const {
    replaceContent(m_folder + kTimeFile, spool::bytesOf(time));
}

Time CheckpointStore::loadTime() const {
    const Bytes saved = InputFile(m_folder + kTimeFile).readAll(sizeof(Time)).value_or(Bytes());
    ByteView bytes = saved;
    Time time = 0;
    return spool::decode(bytes, time) && time < kMaxTime ? time : 0;
}

}  // namespace lanescope::collector
