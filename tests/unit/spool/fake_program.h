#pragma once

#include <memory>

#include "capture/spool/guest.h"

namespace lanescope::spool {

/// Stands in for a recorder. Its process is gone once it is destroyed.
class FakeProgram {
public:
    explicit FakeProgram(const std::string& folder) : m_spool(ProcessSpool::create(folder)) {
        store(FunctionRecord{
            .id = 1, .name = "launch", .parameters = {{"n", "int", {.size = 8}}}, .argumentBytes = 8});
        store(KernelRecord{.id = 1, .mangledName = "_Z1kv", .problem = "It has no code."});
        store(StreamRecord{.id = 1});
        store(TimingRecord{TimingSource::Activity});
    }

    ~FakeProgram() { m_writer.leave(*m_spool); }

    template <class Record>
    void store(const Record& record, ByteView tail = {}) {
        Bytes body = encode(record);
        body.insert(body.end(), tail.begin(), tail.end());
        std::memcpy(m_writer.reserve(*m_spool, body.size()), body.data(), body.size());
        m_writer.commit(Record::kType, now(), body.size());
    }

    void beginLaunch(Ticket ticket) {
        store(CallEntryRecord{1}, bytesOf(ticket));
        store(LaunchRecord{.ticket = ticket, .kernel = 1, .stream = 1});
    }

    void finishKernel(Ticket ticket) {
        const Time time = now();
        store(ActivityRecord{.ticket = ticket, .start = time - 10, .end = time, .kind = EventKind::Kernel});
    }

    void launch(Ticket first, Ticket end) {
        for (Ticket ticket = first; ticket < end; ++ticket) {
            beginLaunch(ticket);
            store(AllocationRecord{ticket * 4096, 64, MemoryKind::Device});
            store(CallExitRecord{});
            finishKernel(ticket);
        }
    }

private:
    std::unique_ptr<ProcessSpool> m_spool;
    ThreadWriter m_writer;
};

}  // namespace lanescope::spool
