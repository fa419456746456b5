#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/lsc/section_file.h"
#include "core/trace/index.h"

namespace lanescope::lsc {

/// The offset of each chunk and chunk list, by its number.
using ObjectOffsets = std::map<std::uint64_t, std::uint64_t>;

/// An index that states more than this lies, and would make a walk over it take for ever.
constexpr std::uint64_t mostRecordsIn(std::uint64_t fileSize) {
    return fileSize / sizeof(SectionHeader) * kMaxBlockEvents;
}

/// The payload of a node section.
std::string encodeNode(std::span<const IndexEntry> children);
/// Throws Malformed unless the children are what `subtree` says of them.
std::vector<IndexEntry> decodeNode(std::string_view payload, const IndexEntry& subtree);
/// Of a decoded entry. Throws Malformed.
std::vector<DrawItem> unpackSummary(const IndexEntry& entry);

/// Gives the fields of the index message one by one, so that they can be spread over several sections.
void encodeIndex(const Index& index, const ObjectOffsets& objects,
                 const std::function<void(std::string_view)>& addField);
/// Adds what one index message holds. The file's size bounds how much it can truthfully describe.
void decodeIndex(std::string_view message, std::uint64_t fileSize, Index& index, ObjectOffsets& objects);

}  // namespace lanescope::lsc
