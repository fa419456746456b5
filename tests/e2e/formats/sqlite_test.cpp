#include <sqlite3.h>

#include "tests/e2e/formats/formats_test.h"

namespace lanescope::test {
namespace {

using enum EventKind;
using Sqlite = FormatsTest;

// Two processes use the same correlation id. The second call is a backtrace's repeat of the first.
constexpr const char* kNsight = R"(
    CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
    INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'add(int*)'), (3, 'cuLaunchKernel'), (4, 'sub(int*)');
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, correlationId, nameId, returnValue);
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10, 20, 0, (5 << 24) + 6, 1, 1, 0), (10, 20, 67, (5 << 24) + 6, 1, 1, 0), (11, 21, 1, (8 << 24) + 8, 1, 3, 2);
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId, globalPid, demangledName, gridX, gridY, gridZ, blockX, blockY, blockZ, registersPerThread);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (30, 70, 0, 7, 1, 5 << 24, 2, 4, 1, 1, 32, 1, 1, 16), (40, 45, 1, 7, 1, 8 << 24, 4, 1, 1, 1, 1, 1, 1, 8);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, streamId, correlationId, globalPid, bytes, copyKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (80, 90, 0, 7, 2, 5 << 24, 256, 2);
    CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid);
    INSERT INTO NVTX_EVENTS VALUES (5, 95, 59, 'step', (5 << 24) + 6), (1, NULL, 39, 'feeder', (5 << 24) + 6);)";

TEST_F(Sqlite, NsightLinksWithinEachProcess) {
    const Opened opened = open({makeDatabase("report", kNsight)});
    EXPECT_THAT(opened.list(Call), ElementsAre("cudaLaunchKernel 10+10", "cuLaunchKernel 11+10"));
    EXPECT_EQ(opened.callOf("add(int*)"), "cudaLaunchKernel");
    EXPECT_EQ(opened.callOf("sub(int*)"), "cuLaunchKernel");
    EXPECT_EQ(opened.placeOf("cudaLaunchKernel"), "Process 5/feeder (thread 6)");
    EXPECT_THAT(opened.fieldsOf("add(int*)"), Contains("registersPerThread=16"));
    EXPECT_THAT(opened.list(Marker), ElementsAre("step 5+90"));
    EXPECT_EQ(opened.events(Copy).at(0).direction, CopyDirection::DeviceToHost);
    EXPECT_EQ(opened.summary().failedCalls, 1);
    EXPECT_EQ(open({gzip("packed", m_scratch.read("report"))}).everything(), opened.everything());
}

TEST_F(Sqlite, ADatabaseIsLeftAsItWasEvenWithRowsInItsLog) {
    const std::filesystem::path path =
        makeDatabase("what? #1%.db", std::string(kNsight) + "PRAGMA journal_mode = WAL");
    const auto contents = [&] {
        std::map<std::string, std::pair<std::string, std::filesystem::file_time_type>> files;
        for (const auto& entry : std::filesystem::directory_iterator(m_scratch.path()))
            files[entry.path()] = {m_scratch.read(entry.path().filename().native()), entry.last_write_time()};
        return files;
    };
    auto before = contents();
    EXPECT_EQ(open({path}).summary().copies, 1);
    EXPECT_TRUE(contents() == before);

    sqlite3* writer = nullptr;
    ::sqlite3_open(path.c_str(), &writer);
    ASSERT_EQ(::sqlite3_exec(writer,
                             "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (91, 92, 0, 7, 3, 5 << 24, 1, 1)",
                             nullptr, nullptr, nullptr),
              SQLITE_OK);
    before = contents();
    EXPECT_EQ(open({path}).summary().copies, 2);
    EXPECT_TRUE(contents() == before);
    ::sqlite3_close(writer);
}

TEST_F(Sqlite, RocpdLinksByTheStackId) {
    const Opened opened = open({makeDatabase("results", R"(
        CREATE TABLE rocpd_string (id, guid, string);
        INSERT INTO rocpd_string VALUES (1, 'g', 'HIP_RUNTIME_API_EXT'), (2, 'g', 'hipLaunchKernel'), (3, 'g', 'MARKER_CORE_RANGE_API'), (4, 'g', 'roctxThreadRangeA');
        CREATE TABLE rocpd_event (id, guid, category_id, stack_id, parent_stack_id, correlation_id, extdata);
        INSERT INTO rocpd_event VALUES (1, 'g', 1, 9, 0, 0, '{}'), (2, 'g', 0, 9, 0, 0, '{}'), (3, 'g', 3, 8, 0, 0, '{"message": "step"}');
        CREATE TABLE rocpd_region (id, guid, pid, tid, start, end, name_id, event_id);
        INSERT INTO rocpd_region VALUES (1, 'g', 3, 3, 10, 20, 2, 1), (2, 'g', 3, 3, 5, 80, 4, 3);
        CREATE TABLE rocpd_info_kernel_symbol (id, guid, kernel_name, display_name, arch_vgpr_count, accum_vgpr_count, sgpr_count);
        INSERT INTO rocpd_info_kernel_symbol VALUES (4, 'g', '_Z3addPi.kd', 'add(int*)', 8, 0, 16);
        CREATE TABLE rocpd_info_thread (id, guid, pid, tid, name);
        CREATE TABLE rocpd_info_queue (id, guid, name);
        CREATE TABLE rocpd_info_agent (id, guid, pid, type, type_index, name, product_name);
        INSERT INTO rocpd_info_agent VALUES (2, 'g', 3, 'GPU', 0, 'gfx942', 'Test GPU');
        CREATE TABLE rocpd_kernel_dispatch_g (id, guid, pid, tid, agent_id, kernel_id, dispatch_id, queue_id, start, end, event_id);
        INSERT INTO rocpd_kernel_dispatch_g VALUES (1, 'g', 3, 3, 2, 4, 1, 1, 30, 70, 2);
        CREATE VIEW rocpd_kernel_dispatch AS SELECT * FROM rocpd_kernel_dispatch_g;
        CREATE TABLE rocpd_info_pmc (id, guid, name);
        INSERT INTO rocpd_info_pmc VALUES (1, 'g', 'SQ_WAVES');
        CREATE TABLE rocpd_pmc_event (id, guid, event_id, pmc_id, value);
        INSERT INTO rocpd_pmc_event VALUES (1, 'g', 2, 1, 3), (2, 'g', 2, 1, 4);
        CREATE TABLE rocpd_info_process (id, guid, pid, command, environment);
        INSERT INTO rocpd_info_process VALUES (3, 'g', 3, './demo', '{"TOKEN": "secret"}');)")});
    EXPECT_THAT(opened.list(Kernel), ElementsAre("add(int*) 30+40"));
    EXPECT_EQ(opened.callOf("add(int*)"), "hipLaunchKernel");
    EXPECT_THAT(opened.list(Marker), ElementsAre("step 5+75"));
    EXPECT_THAT(opened.fieldsOf("add(int*)"), Contains("SQ_WAVES=7"));
    EXPECT_THAT(opened.summary().warnings, IsEmpty());
    exportTo(opened, "out.json");
    EXPECT_THAT(m_scratch.read("out.json"), Not(HasSubstr("secret")));
}

TEST_F(Sqlite, RpdLinksOneCallToAllItsOperations) {
    const Opened opened = open({makeDatabase("trace", R"(
        CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string);
        INSERT INTO rocpd_string VALUES (1, ''), (2, 'hipGraphLaunch'), (3, 'Task'), (4, 'add'), (5, 'CopyHostToDevice'), (6, 'UserMarker'), (7, 'step');
        CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid, tid, start, end, apiName_id, args_id);
        INSERT INTO rocpd_api VALUES (5000000000, 3, 3, 10, 20, 2, 1), (2, 3, 3, 5, 80, 6, 7);
        CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId, queueId, sequenceId, start, end, description_id, opType_id);
        INSERT INTO rocpd_op VALUES (1, 2, 0, 0, 30, 40, 4, 3), (2, 2, 0, '', 50, 60, 1, 5);
        CREATE TABLE rocpd_api_ops (id INTEGER PRIMARY KEY, api_id, op_id);
        INSERT INTO rocpd_api_ops VALUES (1, 5000000000, 1), (2, 5000000000, 2);)")});
    EXPECT_THAT(opened.list(Kernel), ElementsAre("add 30+10"));
    EXPECT_THAT(opened.list(Copy), ElementsAre("CopyHostToDevice 50+10"));
    EXPECT_EQ(opened.trace->workOf(opened.event("hipGraphLaunch")).size(), 2);
    EXPECT_THAT(opened.list(Marker), ElementsAre("step 5+75"));
}

TEST_F(Sqlite, TheFirstRocprofsKernelsLoseTheirQuotes) {
    const Opened opened = open({makeDatabase("results", R"(
        CREATE TABLE KERN ("Index", KernelName, "gpu-id", "queue-id", pid, tid, BeginNs, EndNs);
        INSERT INTO KERN VALUES (0, '"add.kd"', 0, 0, 3, 3, 30, 70);)")});
    EXPECT_THAT(opened.list(Kernel), ElementsAre("add 30+40"));
}

TEST_F(Sqlite, AForeignEndlessOrCutDatabaseIsNamedForWhatItIs) {
    EXPECT_THAT(refusalOf(makeDatabase("shop", "CREATE TABLE orders (id)")), HasSubstr("database"));
    EXPECT_THAT(
        refusalOf(makeDatabase("endless", std::string(kNsight) + R"(CREATE VIEW CUPTI_ACTIVITY_KIND_MEMSET AS
        WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT start + 1 FROM n) SELECT start FROM n WHERE start < 0)")),
        HasSubstr("its view 'CUPTI_ACTIVITY_KIND_MEMSET' makes up far more"));

    makeDatabase("whole", kNsight);
    const std::string whole = m_scratch.read("whole");
    const Summary cut = openText(whole.substr(0, whole.size() - 4096)).summary();
    EXPECT_EQ(cut.kernels, 2);
    EXPECT_THAT(cut.warnings, Contains(HasSubstr("NVTX_EVENTS")));
}

}  // namespace
}  // namespace lanescope::test
