// benchmark_collectives [RANKS [COLLECTIVES [FOLDER]]]
//
// Generates jobs of a sixteenth, a quarter and all of 1,024 ranks, with 10,000 collectives each, a straggler
// and a wrong count, on hosts whose clocks differ. Runs `lanescope check` and `summary` on their folders, and
// prints the time for each call and the peak memory. With FOLDER, the largest job stays there.

#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>
#include <random>

#include "core/base/strings.h"
#include "tests/support/made_job.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

constexpr std::uint32_t kRanksOfHost = 8;
constexpr Time kPeriod = 2'000'000;

void generate(const std::filesystem::path& folder, std::uint32_t ranks, std::uint32_t collectives) {
    std::filesystem::create_directories(folder);
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        const std::uint32_t host = rank / kRanksOfHost;
        MadeRank made(folder / fmt::format("rank-{}.lsc", rank),
                      {rank, ranks, fmt::format("node{}", host), Time{host * 7919 % 100} * 50'000});
        std::minstd_rand random(rank + 1);
        for (std::uint32_t number = 0; number < collectives; ++number) {
            // The straggler is slow in every tenth step of the run's second half.
            const bool isSlow = number % 10 == 0 && number >= collectives / 2;
            const Time base = (number + 1) * kPeriod;
            const Time arrival =
                base + static_cast<Time>(random() % 30'000) + (isSlow && rank == ranks * 2 / 3 ? 900'000 : 0);
            const Time end = base + (isSlow ? 1'150'000 : 250'000) + static_cast<Time>(random() % 5000);
            const bool isWrong = rank == ranks / 5 && number == collectives * 9 / 10;
            MadeRank::Call call{.count = (std::uint64_t{1} << (10 + number % 11)) + (isWrong ? 1 : 0),
                                .kernel = TimeRange{arrival, end}};
            // Every fourth is among the ranks of one host.
            if (number % 4 == 3) call.on = {2 + host, rank % kRanksOfHost, kRanksOfHost};
            if (isSlow) made.compute("optimizer_step", {base - 400'000, arrival - 2000});
            made.call(call);
        }
        made.finish();
    }
}

/// Returns the nanoseconds for each call.
double measure(const char* command, const std::filesystem::path& folder, std::uint64_t calls,
               const std::string& expected) {
    const auto start = std::chrono::steady_clock::now();
    const ProcessResult result = runLanescope({command, folder});
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    if (!contains(result.out, expected))
        throw std::runtime_error(fmt::format("{} did not say '{}': {}", command, expected, result.err));
    rusage usage{};
    ::getrusage(RUSAGE_CHILDREN, &usage);
    const double each = took.count() * 1e9 / static_cast<double>(calls);
    fmt::print("{:>8} {:>10} calls {:7.1f} s {:6.0f} ns a call, peak so far {:5} MiB\n", command, calls,
               took.count(), each, usage.ru_maxrss / 1024);
    std::fflush(stdout);
    return each;
}

}  // namespace
}  // namespace lanescope::test

int main(int argc, char** argv) try {
    using namespace lanescope::test;
    const auto most = static_cast<std::uint32_t>(argc > 1 ? std::stoul(argv[1]) : 1024);
    const auto collectives = static_cast<std::uint32_t>(argc > 2 ? std::stoul(argv[2]) : 10'000);
    std::vector<double> costs;
    for (const std::uint32_t ranks : {most / 16, most / 4, most}) {
        const ScratchFolder scratch;
        const std::filesystem::path folder = argc > 3 && ranks == most ? argv[3] : scratch.path();
        generate(folder, ranks, collectives);
        const std::uint64_t calls = std::uint64_t{ranks} * collectives;
        costs.push_back(measure("check", folder, calls, fmt::format("Rank {} (process", ranks / 5)));
        measure("summary", folder, calls, fmt::format("Rank {} holds the others up", ranks * 2 / 3));
    }
    fmt::print("A call of the largest job costs {:.2f} times one of the smallest to check.\n",
               costs.back() / costs.front());
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
