#include "capture/spool/control.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <atomic>

#include "capture/spool/guest.h"

namespace lanescope::spool {
namespace {

UniqueFd openFile(const std::string& path) {
    return UniqueFd(::open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
}

}  // namespace

std::unique_ptr<Control> Control::open(const std::string& folder) {
    std::string path = folder + kControlFile;
    const UniqueFd file = openFile(path);
    struct stat status{};
    if (::fstat(file.get(), &status) != 0 || status.st_size != sizeof(ControlPage)) return nullptr;
    void* page = ::mmap(nullptr, sizeof(ControlPage), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (page == MAP_FAILED) return nullptr;
    return std::unique_ptr<Control>(new Control(std::move(path), static_cast<ControlPage*>(page)));
}

Control::~Control() {
    ::munmap(m_page, sizeof(ControlPage));
}

void Control::set(bool on) {
    // The collector's timer and any number of commands take turns.
    const UniqueFd turn = openFile(m_path);
    while (::flock(turn.get(), LOCK_EX) != 0 && errno == EINTR) {
    }
    const std::atomic_ref count(m_page->flipCount);
    std::atomic_ref(m_page->flips[count % ControlPage::kFlipsKept]) = now() * 2 + (on ? 1 : 0);
    ++count;
    // A child that was forked meanwhile would keep the lock until it had replaced its image.
    ::flock(turn.get(), LOCK_UN);
}

bool Control::isOn() const {
    const std::uint64_t count = std::atomic_ref(m_page->flipCount);
    return count == 0 || flip(count - 1).on;
}

Control::Flip Control::flip(std::uint64_t number) const {
    const std::int64_t word = std::atomic_ref(m_page->flips[number % ControlPage::kFlipsKept]);
    return {word % 2 != 0, word / 2};
}

void Control::noteStart(std::int64_t time) {
    std::int64_t none = 0;
    if (!firstStart()) std::atomic_ref(m_page->firstStart).compare_exchange_strong(none, time);
}

std::optional<std::int64_t> Control::firstStart() const {
    const std::int64_t time = std::atomic_ref(m_page->firstStart);
    return time > 0 ? std::optional(time) : std::nullopt;
}

UniqueFd announceCollector(const std::string& folder) {
    UniqueFd file = openFile(folder + kSettingsFile);
    ::flock(file.get(), LOCK_EX | LOCK_NB);
    return file;
}

bool isCollectorAlive(const std::string& folder) {
    const UniqueFd file = openFile(folder + kSettingsFile);
    return file && ::flock(file.get(), LOCK_SH | LOCK_NB) != 0;
}

}  // namespace lanescope::spool
