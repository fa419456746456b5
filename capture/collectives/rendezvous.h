#pragma once

// The processes of a replay meet in a folder that they share, as they share the captures. So any launcher
// will do, and none needs a port. What an earlier replay has left there is told apart by numbers used once.

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace lanescope::collectives {

class Rendezvous {
public:
    /// `key` tells this job from any other that runs in `parent`.
    Rendezvous(const std::filesystem::path& parent, const std::string& key, std::uint32_t rank,
               std::uint32_t size, std::chrono::nanoseconds patience);
    /// Rank 0 removes the folder.
    ~Rendezvous();
    Rendezvous(const Rendezvous&) = delete;
    Rendezvous& operator=(const Rendezvous&) = delete;

    // These throw Error, naming the ranks that did not come in time.

    /// Returns what rank 0 gave.
    std::string share(const std::string& bytes);
    /// Returns, on rank 0 alone, what each rank gave. It follows share().
    std::vector<std::string> gather(const std::string& bytes);

private:
    void write(const std::string& name, const std::string& bytes) const;
    /// Empty if it is not there.
    std::string read(const std::string& name) const;
    /// Calls `absentees` until that gives none.
    template <typename Absentees>
    void await(Absentees absentees) const;

    std::filesystem::path m_folder;
    std::uint32_t m_rank;
    std::uint32_t m_size;
    std::chrono::nanoseconds m_patience;
    std::string m_nonce;
    std::string m_leaderNonce;
};

}  // namespace lanescope::collectives
