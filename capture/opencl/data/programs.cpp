#include "capture/opencl/data/programs.h"

#include <algorithm>
#include <atomic>

#include "capture/guest/handle.h"
#include "capture/guest/process.h"
#include "capture/opencl/data/binaries.h"
#include "capture/opencl/data/hooks.h"
#include "capture/opencl/devices.h"
#include "capture/opencl/query.h"
#include "capture/spool/blob_file.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

struct Programs {
    struct Entry {
        BuildPtr build;
        int holders = 1;
    };

    std::map<cl_program, Entry> entries;
};

std::map<cl_program, Programs::Entry>& programs() {
    return guest::immortal<Programs>().entries;
}

/// They belong to the parent's capture.
void forgetProgramsInChild() {
    for (const auto& [program, entry] : programs()) {
        entry.build->record = {.handle = entry.build->record.handle, .origin = entry.build->record.origin};
        entry.build->devices.clear();
        entry.build->binariesDue = false;
    }
}

BuildPtr newProgram(cl_program program, ProgramOrigin origin) {
    auto build = std::make_shared<Build>();
    build->program = program;
    build->record = {.id = newProgramId(), .handle = guest::addressOf(program), .origin = origin};
    return build;
}

void publish(const BuildPtr& build) {
    storeBuild(*build);
    addProgram(build);
}

}  // namespace

std::uint32_t newProgramId() {
    static constinit std::atomic<std::uint32_t> last = 0;
    return ++last;
}

void addProgram(const BuildPtr& build) {
    guest::whenForked(forgetProgramsInChild);
    const std::scoped_lock lock(guest::registryMutex());
    programs()[build->program] = {build};
}

BuildPtr buildOf(cl_program program) {
    const std::scoped_lock lock(guest::registryMutex());
    const auto found = programs().find(program);
    return found == programs().end() ? nullptr : found->second.build;
}

void replaceBuild(const BuildPtr& build) {
    const std::scoped_lock lock(guest::registryMutex());
    if (const auto found = programs().find(build->program); found != programs().end())
        found->second.build = build;
}

std::vector<BuildPtr> allBuilds() {
    const std::scoped_lock lock(guest::registryMutex());
    std::vector<BuildPtr> builds;
    for (const auto& [program, entry] : programs()) builds.push_back(entry.build);
    std::ranges::sort(builds, {}, [](const BuildPtr& build) { return build->record.id; });
    return builds;
}

void countHolder(cl_program program, int change) {
    BuildPtr last;
    {
        const std::scoped_lock lock(guest::registryMutex());
        const auto found = programs().find(program);
        if (found == programs().end()) return;
        found->second.holders += change;
        if (found->second.holders > 0) return;
        last = std::move(found->second.build);
        programs().erase(found);
    }
    keepDueBinaries(*last);
}

void addDevices(Build& build, std::span<const cl_device_id> devices) {
    for (cl_device_id device : devices) {
        const auto& described = deviceOf(device);
        const std::scoped_lock lock(guest::registryMutex());
        if (std::ranges::find(build.devices, device) != build.devices.end()) continue;
        build.devices.push_back(device);
        build.record.builds.push_back({described.ordinal, described.name});
    }
}

void storeBuild(const Build& build) {
    std::unique_lock lock(guest::registryMutex());
    const spool::ProgramRecord record = build.record;
    lock.unlock();
    if (record.id != 0) spool::store(record);
}

spool::BlobId keep(ByteView content, std::string& problem) {
    if (content.empty()) return spool::BlobId::None;
    const spool::BlobId blob = spool::storeBlob(spool::recording()->folder, content);
    if (blob == spool::BlobId::None)
        problem = "Part of this program was not kept, because the spool had no room.";
    return blob;
}

spool::BlobId keep(std::string_view text, std::string& problem) {
    return keep(std::as_bytes(std::span(text)), problem);
}

void NewSourceProgram::after(guest::Call& call) const {
    addSourceProgram(returned<cl_program>(call));
}

void addSourceProgram(cl_program program) {
    const BuildPtr build = newProgram(program, ProgramOrigin::Source);
    const std::string source = queryText(real::clGetProgramInfo, build->program, CL_PROGRAM_SOURCE);
    build->record.source = keep(source, build->record.problem);
    publish(build);
}

void NewBinaryProgram::after(guest::Call& call) const {
    const BuildPtr build = newProgram(returned<cl_program>(call), ProgramOrigin::Binary);
    for (cl_uint i = 0; i < count; ++i) {
        addDevices(*build, {&devices[i], 1});
        build->record.builds.back().binary =
            keep(std::as_bytes(std::span(binaries[i], lengths[i])), build->record.problem);
    }
    publish(build);
}

void NewIntermediateProgram::after(guest::Call& call) const {
    const BuildPtr build = newProgram(returned<cl_program>(call), ProgramOrigin::Intermediate);
    build->record.intermediate =
        keep({static_cast<const std::byte*>(content), length}, build->record.problem);
    publish(build);
}

void NewBuiltInProgram::after(guest::Call& call) const {
    publish(newProgram(returned<cl_program>(call), ProgramOrigin::BuiltIn));
}

void CountProgram::before(guest::Call& /*call*/) const {
    countHolder(program, change);
}

void AskProgram::after(guest::Call& /*call*/) const {
    if (name != CL_PROGRAM_BINARIES) return;
    if (const BuildPtr build = buildOf(program)) keepReadyBinaries(*build);
}

}  // namespace lanescope::opencl::data
