#pragma once

#include <map>
#include <string>

#include "core/import/collectives/debug_line.h"

namespace lanescope::import {

/// What a first pass over a debug log learns: who wrote it, and what its lines say of their communicators.
class DebugSurvey {
public:
    /// A process's id, and its host.
    using Writer = std::pair<std::uint32_t, std::string>;

    void add(std::string_view text);

    /// Who wrote a line. `comm` is the communicator that it names, or 0.
    std::optional<Writer> writerOf(const std::optional<DebugPrefix>& prefix, std::uint64_t comm) const;
    /// Adds to an operation what only other lines tell.
    void complete(const Writer& writer, collectives::ApiCall& call) const;

    bool hasTimes() const { return m_timed > m_untimed; }
    bool hasKernelMarks() const { return m_hasKernelMarks; }

private:
    /// Of one communicator by one writer.
    struct Use {
        std::uint64_t calls = 0;
        std::uint64_t size = 0;
        /// Among the writer's communicators, by first use.
        std::uint64_t ordinal = 0;
        std::optional<std::uint64_t> rank;
        bool isInitialised = false;
        bool hasTransfers = false;
        bool countsOperations = false;
    };

    Writer unspliced(const DebugPrefix& prefix) const;

    std::map<Writer, std::uint64_t> m_lines;
    /// By communicator.
    std::map<std::uint64_t, std::map<Writer, Use>> m_uses;
    /// How many communicators have operations, by writer.
    std::map<Writer, std::uint64_t> m_callers;
    std::uint64_t m_timed = 0;
    std::uint64_t m_untimed = 0;
    bool m_hasKernelMarks = false;
    bool m_isTorn = false;
};

}  // namespace lanescope::import
