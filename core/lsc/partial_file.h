#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/lsc/section_file.h"

namespace lanescope::lsc {

/// The file that a builder is writing, which it holds locked until it has become the output.
///
/// The first failed write ends all appending, since what follows a gap could refer into it. Only the count of
/// dropped records is still stored, in a place that was set aside at the start.
class PartialFile {
public:
    /// Starts OUTPUT.partial, or throws Error.
    static PartialFile create(const std::filesystem::path& output);
    /// Starts a file with no name, which can be neither committed nor carried on.
    static PartialFile scratch();
    /// Opens an unfinished file, and drops what follows its last checkpoint. Throws Error.
    static PartialFile reopen(const std::filesystem::path& path, const std::filesystem::path& output);

    const std::filesystem::path& path() const { return m_path; }
    SectionFile& sections() { return m_sections; }

    /// The section's offset, or nothing if this or an earlier write failed.
    std::optional<std::uint64_t> tryAppend(SectionType type, std::uint64_t key, std::string_view payload);
    void countUnstored(std::uint64_t records) { m_unstored += records; }
    void storeUnstoredCount();
    /// Takes a sentence that says why a write failed.
    void fail(std::string_view reason);
    const std::string& failure() const { return m_failure; }

    /// Makes the file the output, or throws Error.
    void commit();
    /// Puts back the partial file of an earlier run, if there was one.
    void remove();

private:
    PartialFile(std::filesystem::path path, std::filesystem::path output, SectionFile sections);

    std::filesystem::path m_path;
    std::filesystem::path m_output;
    SectionFile m_sections;
    std::uint64_t m_unstored = 0;
    std::string m_failure;
    /// False once the path may be another builder's.
    bool m_ownsPath = true;
    bool m_earlierSetAside = false;
};

/// The file to replace: where `output` leads, if it is a link to one. Throws Error if that is there, and is
/// no ordinary file that this user can write.
std::filesystem::path checkOutput(const std::filesystem::path& output);

/// Where an earlier run's partial file waits until this run has finished.
std::filesystem::path asidePath(const std::filesystem::path& partial);

/// The key of a checkpoint section from which a builder can carry on.
inline constexpr std::uint64_t kResumable = 1;

/// Opens an unfinished file that no builder is writing.
std::optional<SectionFile> openAbandoned(const std::filesystem::path& path);
/// The last checkpoint, unless the file is finished or cannot be carried on from there.
std::optional<Section> findCheckpoint(const SectionFile& file);

}  // namespace lanescope::lsc
