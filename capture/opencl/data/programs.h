#pragma once

// The programs that the process holds. registryMutex() guards what they share.

#include <atomic>
#include <map>
#include <memory>
#include <vector>

#include "capture/guest/call.h"
#include "capture/opencl/routes.h"
#include "capture/spool/records.h"

namespace lanescope::opencl::data {

struct KernelDefinition;

/// What the program passed as options, where the driver was also given -cl-kernel-arg-info.
enum class AddedOption : std::uint8_t { None, ToNull, ToText };

/// One build of a program, or the program before any.
struct Build {
    cl_program program = nullptr;
    Route route = currentRoute;
    spool::ProgramRecord record;
    /// Those of `record.builds`.
    std::vector<cl_device_id> devices;
    std::atomic<AddedOption> addedOption = AddedOption::None;
    bool addedOptionMayFail = false;
    /// The driver has yet to be asked for them: see binaries.h.
    bool binariesDue = false;
    /// By name.
    std::map<std::string, std::shared_ptr<KernelDefinition>> kernels;
};

using BuildPtr = std::shared_ptr<Build>;

std::uint32_t newProgramId();

/// Stores it, and starts to follow it.
void addSourceProgram(cl_program program);

/// Starts to follow a new program.
void addProgram(const BuildPtr& build);
/// The program's last build. Null if the program is not known.
BuildPtr buildOf(cl_program program);
void replaceBuild(const BuildPtr& build);
std::vector<BuildPtr> allBuilds();

/// Counts a reference to the program, or a kernel of it. Call it while the driver still has the program.
void countHolder(cl_program program, int change);

/// Gives the build an entry for each of these devices that has none.
void addDevices(Build& build, std::span<const cl_device_id> devices);

/// Builds a program of the recorder's own as if the program had. In builds.cpp.
cl_int buildAndStore(guest::Call& call, cl_program program, const char* options);

/// Puts the record, as it now is, into the spool.
void storeBuild(const Build& build);

/// None for no content. Where the spool has no room, it says so in `problem`.
spool::BlobId keep(ByteView content, std::string& problem);
spool::BlobId keep(std::string_view text, std::string& problem);

}  // namespace lanescope::opencl::data
