#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include "capture/spool/blob_file.h"
#include "capture/spool/guest.h"
#include "capture/spool/name_pattern.h"
#include "capture/spool/reader.h"
#include "core/base/error.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::spool {
namespace {

using testing::ElementsAre;
using Times = std::vector<Time>;

constexpr std::size_t kBodySize = 1000;
constexpr Time kRecordsInAChunk = kMaxRecordSize / (sizeof(RecordHeader) + kBodySize);

class Spool : public testing::Test {
protected:
    Spool() {
        std::filesystem::create_directory(m_folder / "processes");
        std::filesystem::create_directory(m_folder / "blobs");
    }

    std::filesystem::path file() const {
        return *std::filesystem::directory_iterator(m_folder / "processes");
    }

    void overwrite(std::uint64_t offset, std::uint32_t word) const {
        const UniqueFd descriptor(::open(file().c_str(), O_WRONLY));
        ASSERT_EQ(::pwrite(descriptor.get(), &word, sizeof word, static_cast<off_t>(offset)), sizeof word);
    }

    /// Runs `body` in a child, which then dies by SIGKILL.
    template <class Body>
    static void inKilledChild(Body body) {
        const pid_t child = ::fork();
        if (child == 0) {
            body();
            std::raise(SIGKILL);
        }
        int status = 0;
        ::waitpid(child, &status, 0);
        ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << status;
    }

    test::ScratchFolder m_folder;
};

/// Leaves when it goes, as that of a thread does.
class ScopedWriter : public ThreadWriter {
public:
    explicit ScopedWriter(ProcessSpool& spool) : m_spool(spool) {}
    ~ScopedWriter() { leave(m_spool); }

private:
    ProcessSpool& m_spool;
};

/// Stores a record at each time from `first` up to `end`, which its body repeats.
void write(ProcessSpool& spool, ThreadWriter& writer, Time first, Time end, Time step = 1) {
    for (Time time = first; time < end; time += step) {
        if (std::byte* body = writer.reserve(spool, kBodySize)) {
            std::memcpy(body, &time, sizeof time);
            writer.commit(RecordType::Warning, time, kBodySize);
        }
    }
}

Times read(ProcessReader& reader, Time horizon = kMaxTime, std::size_t budget = SIZE_MAX) {
    Times times;
    reader.read(horizon, budget, [&](const Record& record) {
        ByteView body = record.body;
        Time copy = 0;
        times.push_back(decode(body, copy) && copy == record.time ? copy : -1);
    });
    return times;
}

Times range(Time first, Time end) {
    Times times(end - first);
    std::iota(times.begin(), times.end(), first);
    return times;
}

TEST_F(Spool, MergesThreadsByTimeUpToTheHorizon) {
    const auto spool = ProcessSpool::create(m_folder.path());
    ScopedWriter even(*spool);
    ScopedWriter odd(*spool);
    write(*spool, even, 0, 2000, 2);
    write(*spool, odd, 1, 2000, 2);
    ProcessReader reader(file());
    EXPECT_EQ(read(reader, 700), range(0, 700));
    EXPECT_EQ(read(reader), range(700, 2000));
    EXPECT_FALSE(reader.writerIsGone());
}

TEST_F(Spool, ReadsEachRecordOnceWhileAThreadWritesAndChunksAreRecycled) {
    constexpr Time kCount = 100 * kRecordsInAChunk;
    const auto spool = ProcessSpool::create(m_folder.path());
    ProcessReader reader(file());
    std::atomic<Time> readSoFar = 0;
    std::jthread thread([&](const std::stop_token& stop) {
        ScopedWriter writer(*spool);
        for (Time time = 0; time < kCount; ++time) {
            while (time > readSoFar + 2 * kRecordsInAChunk && !stop.stop_requested())
                std::this_thread::yield();
            write(*spool, writer, time, time + 1);
        }
    });
    while (readSoFar < kCount) {
        const Times times = read(reader);
        ASSERT_EQ(times, range(readSoFar, readSoFar + std::ssize(times)));
        reader.recycle();
        readSoFar += std::ssize(times);
        std::this_thread::yield();
    }
    EXPECT_LE(std::filesystem::file_size(file()), chunkOffset(5));
}

TEST_F(Spool, RecordsOutliveSigkill) {
    inKilledChild([&] {
        ThreadWriter writer;
        write(*ProcessSpool::create(m_folder.path()).release(), writer, 0, 300);
    });
    ProcessReader reader(file());
    EXPECT_TRUE(reader.writerIsGone());
    EXPECT_EQ(read(reader), range(0, 300));
}

TEST_F(Spool, DropsAndCountsWhenTheDiskIsFull) {
    inKilledChild([&] {
        const rlimit limit{chunkOffset(2), chunkOffset(2)};
        ::setrlimit(RLIMIT_FSIZE, &limit);
        ThreadWriter writer;
        write(*ProcessSpool::create(m_folder.path()).release(), writer, 0, 2000);
        if (storeBlob(m_folder.path(), Bytes(chunkOffset(3))) != BlobId::None) ::_exit(1);
    });
    ProcessReader reader(file());
    EXPECT_EQ(read(reader), range(0, 2 * kRecordsInAChunk));
    EXPECT_EQ(reader.dropped(), 2000 - 2 * kRecordsInAChunk);
    EXPECT_TRUE(std::filesystem::is_empty(m_folder / "blobs"));
}

TEST_F(Spool, RecordsAgainOnceThereIsRoom) {
    const auto spool = ProcessSpool::create(m_folder.path(), 1);
    ScopedWriter writer(*spool);
    ProcessReader reader(file());
    write(*spool, writer, 0, 1000);
    std::size_t count = read(reader).size();
    reader.recycle();
    write(*spool, writer, 1000, 2000);
    count += read(reader).size();
    EXPECT_EQ(count, 2 * kRecordsInAChunk);
    EXPECT_EQ(reader.dropped(), 2000 - count);
}

TEST_F(Spool, ANewReaderGoesOnFromThePositionsOfTheLast) {
    const auto spool = ProcessSpool::create(m_folder.path());
    ScopedWriter writer(*spool);
    write(*spool, writer, 0, 1000);
    ProcessReader first(file());
    const Time count = std::ssize(read(first, kMaxTime, 400 * kBodySize));
    ASSERT_LT(count, 1000);
    ProcessReader second(file(), first.positions());
    EXPECT_EQ(read(second), range(count, 1000));
}

TEST_F(Spool, GarbageCostsOnlyTheRestOfItsChunk) {
    const auto spool = ProcessSpool::create(m_folder.path());
    ScopedWriter writer(*spool);
    write(*spool, writer, 0, 3 * kRecordsInAChunk);
    overwrite(chunkOffset(0) + sizeof(ChunkHeader) + 2 * (sizeof(RecordHeader) + kBodySize) + 4, 3);
    overwrite(chunkOffset(1), 0x7fff'ffff);
    ProcessReader reader(file());
    Times expected = range(2 * kRecordsInAChunk, 3 * kRecordsInAChunk);
    expected.insert(expected.begin(), {0, 1});
    EXPECT_EQ(read(reader), expected);
    EXPECT_EQ(reader.damagedChunks(), 2);

    overwrite(0, 0);
    EXPECT_THROW(ProcessReader{file()}, Error);
}

struct Stored {
    RecordType type;
    Time time;
    Bytes body;

    friend bool operator==(const Stored&, const Stored&) = default;
};

/// Records of a few shapes that share slots, each of which is mostly like the last of its shape.
std::vector<Stored> writeSimilarRecords(ProcessSpool& spool, ThreadWriter& writer, std::size_t count) {
    std::mt19937 random(count);
    std::vector<Bytes> bodies;
    for (const std::size_t size : {0, 1, 8, 8, 13, 56, 127, 128, 129}) bodies.emplace_back(size);
    std::vector<Stored> written;
    for (Time time = 1'000'000; written.size() < count;) {
        const std::size_t shape = random() % bodies.size();
        Bytes& body = bodies[shape];
        for (std::size_t changes = body.empty() ? 0 : random() % 4; changes > 0; --changes)
            body[random() % body.size()] = static_cast<std::byte>(random());
        const std::array<Time, 6> steps{0, 1, 70, -1, kLongestStep, kLongestStep + 1};
        time += steps.at(random() % steps.size());
        const auto type = static_cast<RecordType>(shape % 2);
        std::ranges::copy(body, writer.reserve(spool, body.size()));
        writer.commit(type, time, body.size(), slotForShape(shape % 7));
        written.push_back({type, time, body});
    }
    return written;
}

TEST_F(Spool, ShortenedRecordsComeBackWholeAlsoToReadersThatTakeOver) {
    const auto spool = ProcessSpool::create(m_folder.path());
    ScopedWriter writer(*spool);
    const std::vector<Stored> written = writeSimilarRecords(*spool, writer, 30'000);
    std::vector<Stored> found;
    const auto keep = [&](const Record& record) {
        found.push_back({record.type, record.time, Bytes(record.body.begin(), record.body.end())});
    };
    ProcessReader::Positions positions;
    for (bool done = false; !done;) {
        ProcessReader reader(file(), positions);
        done = reader.read(kMaxTime, 100'000, keep);
        positions = reader.positions();
    }
    EXPECT_TRUE(found == written);
}

TEST_F(Spool, ARecordThatChangesOneNumberTakesTwelveBytes) {
    const auto spool = ProcessSpool::create(m_folder.path());
    ScopedWriter writer(*spool);
    constexpr std::uint32_t kCount = 3 * kChunkSize / 12 - 1000;
    for (std::uint32_t i = 0; i < kCount; ++i) {
        storeWord(writer.reserve(*spool, 56), std::array<std::uint32_t, 14>{1, 2, 3, i});
        writer.commit(RecordType::CallEntry, i, 56);
    }
    EXPECT_EQ(std::filesystem::file_size(file()), chunkOffset(3));
}

TEST_F(Spool, GarbageAmongShortenedRecordsIsSurvived) {
    const auto spool = ProcessSpool::create(m_folder.path());
    ScopedWriter writer(*spool);
    const std::size_t written = writeSimilarRecords(*spool, writer, 3000).size();
    std::mt19937 random(written + 1);
    // From the back, so that each piece of garbage is reached.
    for (std::uint64_t at = 60'000; at > 4000; at -= 400) {
        overwrite(chunkOffset(0) + at, random());
        ProcessReader reader(file());
        const std::size_t count = read(reader).size();
        EXPECT_TRUE(count > written / 100 && (count >= written / 2 || reader.damagedChunks() == 1)) << at;
    }
}

TEST_F(Spool, ThreadsThatFollowOneAnotherShareAChunkAndKeepTheirNames) {
    constexpr Time kThreads = 200;
    const auto spool = ProcessSpool::create(m_folder.path());
    for (Time time = 0; time < kThreads; ++time) {
        std::jthread([&] {
            ::pthread_setname_np(::pthread_self(), std::to_string(time).c_str());
            ScopedWriter writer(*spool);
            write(*spool, writer, time, time + 1);
        }).join();
    }
    EXPECT_EQ(std::filesystem::file_size(file()), chunkOffset(1));
    std::set<std::uint64_t> threads;
    const auto check = [&](const Record& record) {
        EXPECT_EQ(record.thread.name, std::to_string(record.time));
        threads.insert(record.thread.lane);
    };
    ProcessReader first(file());
    first.read(kThreads / 2, SIZE_MAX, check);
    ProcessReader(file(), first.positions()).read(kMaxTime, SIZE_MAX, check);
    EXPECT_EQ(threads.size(), kThreads);
}

TEST_F(Spool, ARecordThatInterruptsAnotherIsDroppedAndCounted) {
    const auto spool = ProcessSpool::create(m_folder.path());
    ScopedWriter writer(*spool);
    storeWord(writer.reserve(*spool, 8), Time{1});
    write(*spool, writer, 5, 6);
    writer.commit(RecordType::Warning, 1, 8);
    write(*spool, writer, 2, 3);
    ProcessReader reader(file());
    EXPECT_THAT(read(reader), ElementsAre(1, 2));
    EXPECT_EQ(reader.dropped(), 1);
}

TEST_F(Spool, TheBacklogGrowsFarOnlyWhileTheCollectorLives) {
    const UniqueFd settings(::creat((m_folder / "settings").c_str(), 0600));
    const auto spool = ProcessSpool::create(m_folder.path(), kResidentChunks + 2);
    for (std::uint32_t i = 0; i < kResidentChunks; ++i) ASSERT_TRUE(spool->acquire(0, {}).header);
    {
        const UniqueFd presence = announceCollector(m_folder.path());
        const ProcessSpool::Chunk chunk = spool->acquire(0, {});
        ASSERT_TRUE(chunk.header);
        ProcessSpool::close(chunk);
    }
    EXPECT_FALSE(spool->acquire(0, {}).header);
}

TEST(Clock, StaysWithinAMicrosecondOfTheKernelsAndNeverGoesBack) {
    const auto kernelTime = [] {
        timespec time{};
        ::clock_gettime(CLOCK_BOOTTIME, &time);
        return time.tv_sec * Time{1'000'000'000} + time.tv_nsec;
    };
    Time worst = 0;
    for (Time last = now(), end = last + 50'000'000; last < end;) {
        const Time before = kernelTime();
        const Time time = now();
        worst = std::max({worst, before - time, time - kernelTime()});
        ASSERT_GE(time, last);
        last = time;
    }
    EXPECT_LT(worst, 1000);
}

TEST(Clock, DoesNotGoBackWhenTheKernelsSlowsDown) {
    for (const Time end = now() + 1'000'000'000; clockAnchor.reach == 0;) {
        if (now() > end) GTEST_SKIP() << "The kernel does not keep time by the processor's counter.";
    }
    for (Time last = now(), end = last + 50'000'000; last < end;) {
        const std::uint64_t ticks = clockAnchor.ticks;
        const Time time = now();
        ASSERT_GE(time, last);
        last = time;
        // As if the kernel had just begun to slew its clock at chrony's default limit.
        if (clockAnchor.ticks != ticks) clockAnchor.rate += clockAnchor.rate / 12;
    }
}

TEST(Codec, RefusesEveryCutOfARecord) {
    const Bytes whole = encode(EnumerationRecord{7, "colour", {1, 2}, {"red", "green"}});
    EnumerationRecord record;
    for (std::size_t size = 0; size <= whole.size(); ++size) {
        ByteView bytes = ByteView(whole).first(size);
        EXPECT_EQ(decode(bytes, record), size == whole.size());
    }
    EXPECT_THAT(record.names, ElementsAre("red", "green"));
}

TEST(NamePattern, SearchesWithoutAnchors) {
    EXPECT_TRUE(NamePattern("step<\\d+>|x").isFoundIn("void step<12>(int*)"));
    EXPECT_FALSE(NamePattern("^step").isFoundIn("void step<12>(int*)"));
    EXPECT_TRUE(NamePattern("^[[:alpha:]\\d]+$").isFoundIn("step12"));
    EXPECT_NE(NamePattern("step(").error(), "");
}

}  // namespace
}  // namespace lanescope::spool
