#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/lanes/lane_model.h"

namespace lanescope::lanes {

/// A session's source files, by the paths in its debug information.
class SourceFiles {
public:
    /// It throws Error, with a sentence for SourceText::missing.
    using Reader = std::function<std::string(const std::string& file)>;

    explicit SourceFiles(Reader reader) : m_reader(std::move(reader)) {}

    std::shared_ptr<const SourceText> get(const std::string& file);
    /// As LaneSession::substitutePath().
    void substitute(const std::string& from, const std::string& to);

    static constexpr std::uint64_t kMaxSize = 64 << 20;
    /// A Reader for this machine's files.
    static std::string readFromDisk(const std::string& file);

private:
    std::string read(const std::string& file) const;

    Reader m_reader;
    /// The newest first.
    std::vector<std::pair<std::string, std::string>> m_rules;
    std::map<std::string, std::shared_ptr<const SourceText>> m_texts;
};

}  // namespace lanescope::lanes
