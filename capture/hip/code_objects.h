#pragma once

// The code objects that are loaded in the process.
//
// Each is read and copied to the spool as it is loaded, since the program may free it at once. The collector
// keeps only those whose kernels run. Kernel names repeat between code objects, so each is tied to its
// module: the one whose call loaded it, or the bundle that it lies in.

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "capture/hip/abi.h"
#include "capture/spool/records.h"

namespace lanescope::hip {

struct ArgumentLayout {
    struct Slot {
        std::uint32_t offset;
        std::uint32_t size;
    };
    std::vector<Slot> slots;
    std::uint32_t size = 0;
};

/// Immutable once it is made.
struct CodeObject {
    spool::BlobId blob = spool::BlobId::None;
    /// 0 if unknown, and then `variables` is empty.
    std::uint64_t loadAddress = 0;
    std::unordered_map<std::string, ArgumentLayout> kernels;
    /// Only with --dump or --code.
    std::vector<spool::DumpedRegion> variables;
};

/// Gives the device address of a kernel descriptor by its symbol, or 0.
using DescriptorLookup = std::function<std::uint64_t(const std::string& symbol)>;

/// Throws Error if it is unreadable. Null if it holds no kernels but the runtime's own.
std::shared_ptr<const CodeObject> readCodeObject(ByteView image,
                                                 const DescriptorLookup& addressOfDescriptor = {});

void addLoadedCode(std::uint64_t executable, ByteView image,
                   const DescriptorLookup& addressOfDescriptor) noexcept;
void removeLoadedCode(std::uint64_t executable);

/// Gives `module` what this thread has loaded during the program's current call.
void claimLoadedCode(Handle module);

/// `bundle` is the module's, if it has one. Null if no loaded code object has that kernel.
std::shared_ptr<const CodeObject> findLoadedCode(const std::string& kernel, Handle module, ByteView bundle,
                                                 int device);

/// Why the last code object that could not be read could not be. Empty if all could.
std::string lastCodeObjectProblem();

}  // namespace lanescope::hip
