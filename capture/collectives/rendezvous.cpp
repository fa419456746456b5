#include "capture/collectives/rendezvous.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <thread>
#include <utility>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/collectives/wording.h"

namespace lanescope::collectives {
namespace {

constexpr std::size_t kNonceLength = 16;

std::string makeNonce() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace

Rendezvous::Rendezvous(const std::filesystem::path& parent, const std::string& key, std::uint32_t rank,
                       std::uint32_t size, std::chrono::nanoseconds patience)
    : m_folder(parent / (".lanescope-replay-" + key)),
      m_rank(rank),
      m_size(size),
      m_patience(patience),
      m_nonce(makeNonce()) {
    // Whoever reads the ids can join the communicators.
    if (size > 1 && ::mkdir(m_folder.c_str(), 0700) != 0 && errno != EEXIST) {
        throw Error(fmt::format(
            "The ranks cannot meet in '{}': {}; name a folder that they all can write with --rendezvous.",
            parent.string(), describeErrno(errno)));
    }
}

Rendezvous::~Rendezvous() {
    std::error_code ignored;
    if (m_rank == 0 && m_size > 1) std::filesystem::remove_all(m_folder, ignored);
}

void Rendezvous::write(const std::string& name, const std::string& bytes) const {
    const std::filesystem::path draft = m_folder / (m_nonce + ".draft");
    writeFile(draft, std::as_bytes(std::span(bytes)));
    if (::rename(draft.c_str(), (m_folder / name).c_str()) != 0)
        throw Error(
            fmt::format("'{}' cannot be written: {}.", (m_folder / name).string(), describeErrno(errno)));
}

std::string Rendezvous::read(const std::string& name) const {
    std::ifstream file(m_folder / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

template <typename Absentees>
void Rendezvous::await(Absentees absentees) const {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    for (auto pause = 1ms;; pause = std::min(2 * pause, 100ms)) {
        const std::vector<std::uint32_t> absent = absentees();
        if (absent.empty()) return;
        if (std::chrono::steady_clock::now() - start > m_patience) {
            throw Error(fmt::format(
                "Nothing came from {} within {}. The ranks meet in '{}', which they must all see; name "
                "another folder with "
                "--rendezvous, or wait longer with --timeout.",
                listRanks(absent), formatDuration(m_patience.count()), m_folder.parent_path().string()));
        }
        std::this_thread::sleep_for(pause);
    }
}

std::string Rendezvous::share(const std::string& bytes) {
    if (m_size == 1) return bytes;
    // Rank 0 offers its bytes behind the nonces of all ranks. Each answers by adding rank 0's to its own.
    const std::size_t headLength = m_size * kNonceLength;
    std::string offer;
    if (m_rank != 0) {
        const std::string name = fmt::format("rank-{}", m_rank);
        write(name, m_nonce);
        await([&] {
            offer = read("offer");
            const bool isFresh =
                offer.size() >= headLength && offer.substr(m_rank * kNonceLength, kNonceLength) == m_nonce;
            return std::vector<std::uint32_t>(isFresh ? 0 : 1);
        });
        m_leaderNonce = offer.substr(0, kNonceLength);
        write(name, m_nonce + m_leaderNonce);
        return offer.substr(headLength);
    }
    m_leaderNonce = m_nonce;
    await([&] {
        std::vector<std::uint32_t> absent;
        std::string head = m_nonce;
        for (std::uint32_t rank = 1; rank < m_size; ++rank) {
            std::string answer = read(fmt::format("rank-{}", rank));
            if (answer.size() != 2 * kNonceLength || !answer.ends_with(m_nonce)) absent.push_back(rank);
            answer.resize(kNonceLength);
            head += answer;
        }
        if (std::exchange(offer, head) != head) write("offer", head + bytes);
        return absent;
    });
    return bytes;
}

std::vector<std::string> Rendezvous::gather(const std::string& bytes) {
    const auto nameOf = [&](std::uint32_t rank) { return fmt::format("result-{}-{}", m_leaderNonce, rank); };
    if (m_rank != 0) {
        write(nameOf(m_rank), '=' + bytes);
        return {};
    }
    std::vector<std::string> all(m_size);
    all[0] = '=' + bytes;
    await([&] {
        std::vector<std::uint32_t> absent;
        for (std::uint32_t rank = 1; rank < m_size; ++rank) {
            if (all[rank].empty()) all[rank] = read(nameOf(rank));
            if (all[rank].empty()) absent.push_back(rank);
        }
        return absent;
    });
    for (std::string& each : all) each.erase(0, 1);
    return all;
}

}  // namespace lanescope::collectives
