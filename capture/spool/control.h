#pragma once

// The page through which recording is stopped and started from outside the program. The collector, the
// `recording` command and every recorder map it, so a recorder sees a flip with one load.

#include <memory>
#include <optional>
#include <string>

#include "capture/spool/layout.h"
#include "core/base/unique_fd.h"

namespace lanescope::spool {

class Control {
public:
    struct Flip {
        bool on;
        std::int64_t time;
    };

    /// Null if `folder` is no spool that this user can write to.
    static std::unique_ptr<Control> open(const std::string& folder);
    ~Control();
    Control(const Control&) = delete;
    Control& operator=(const Control&) = delete;

    /// A repeat counts too, since it overrules a stop or a start that the program has made since.
    void set(bool on);
    /// As last set. The program's own calls and --range do not show here.
    bool isOn() const;

    /// Read it with an atomic load.
    std::uint64_t& flipCount() const { return m_page->flipCount; }
    /// Likewise.
    std::uint64_t& dumpedBytes() const { return m_page->dumpedBytes; }
    /// Counted from 0. Only the last ControlPage::kFlipsKept are right.
    Flip flip(std::uint64_t number) const;

    /// Keeps the first time at which some process's recording went on, from which --duration may count.
    void noteStart(std::int64_t time);
    std::optional<std::int64_t> firstStart() const;

private:
    Control(std::string path, ControlPage* page) : m_path(std::move(path)), m_page(page) {}

    std::string m_path;
    ControlPage* m_page;
};

/// The collector counts as alive for as long as it keeps this open.
UniqueFd announceCollector(const std::string& folder);
bool isCollectorAlive(const std::string& folder);

}  // namespace lanescope::spool
