#include "capture/launcher/preload.h"

#include <fmt/core.h>

#include <vector>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/isa/target.h"

namespace lanescope {
namespace {

namespace fs = std::filesystem;

/// The loader splits LD_PRELOAD at spaces and colons, and expands names after a dollar sign.
bool loaderAccepts(const fs::path& path) {
    return path.native().find_first_of(" :$") == std::string::npos;
}

/// AddressSanitizer's library, if Lanescope itself was built with that.
constexpr std::string_view kSanitizerRuntime{LANESCOPE_SANITIZER_RUNTIME};

/// AddressSanitizer refuses to start behind a preloaded library unless it is told that this is fine.
void allowAddressSanitizer(Environment& environment) {
    const std::string options = environment.get("ASAN_OPTIONS");
    // Our own sanitiser is there for our libraries: the program's leaks, deletes and crashes are not its
    // business.
    const std::string ours = kSanitizerRuntime.empty()
                                 ? ""
                                 : ":detect_leaks=0:handle_segv=0:handle_sigbus=0:new_delete_type_mismatch=0";
    environment.set("ASAN_OPTIONS",
                    "verify_asan_link_order=0" + ours + (options.empty() ? "" : ':' + options));
}

/// An injection variable holds one library, so the user's own is passed on in `displacedTo`.
void inject(Environment& environment, const char* variable, const char* displacedTo,
            const fs::path& recorder) {
    const fs::path own = environment.get(variable);
    if (!own.empty() && own.filename() != recorder.filename()) environment.set(displacedTo, own.native());
    environment.set(variable, recorder.native());
}

/// OpenCL's loader, CUDA's driver and NVTX each have a way in that does not depend on LD_PRELOAD.
void offerToRuntimes(Environment& environment, const fs::path& recorder) {
    // The last layer is the one nearest to the program.
    const std::string layers = environment.get("OPENCL_LAYERS");
    environment.set("OPENCL_LAYERS", (layers.empty() ? "" : layers + ':') + recorder.native());
    inject(environment, "CUDA_INJECTION64_PATH", "LANESCOPE_DISPLACED_CUDA_INJECTION", recorder);
    inject(environment, "NVTX_INJECTION64_PATH", "LANESCOPE_DISPLACED_NVTX_INJECTION", recorder);
}

}  // namespace

void requireEmulated(const std::string& architecture) {
    if (isOneOf(architecture, {"gfx90a", "gfx942", "gfx1030", "gfx1100"})) return;
    throw Error(fmt::format("The emulated GPU cannot be a '{}'; compile with --offload-arch for {}.",
                            architecture, isa::kInterpretedProcessors));
}

Preload::Preload(const Installation& installation, const Guests& guests, Environment& environment) {
    // The recorder comes first, because it interposes functions that the emulated GPU defines.
    std::vector<fs::path> libraries;
    if (guests.recorder) libraries.push_back(installation.recorder());
    if (guests.emulatedArchitecture) {
        requireEmulated(*guests.emulatedArchitecture);
        libraries.push_back(installation.emulator());
        environment.set("LANESCOPE_EMULATOR_ARCH", *guests.emulatedArchitecture);
    }

    fs::path prefix = installation.prefix();
    if (!loaderAccepts(prefix)) {
        const fs::path temporary = TemporaryFolder::defaultParent();
        prefix = m_linkFolder.emplace("lanescope", loaderAccepts(temporary) ? temporary : "/tmp").path() /
                 "prefix";
        fs::create_directory_symlink(installation.prefix(), prefix);
    }

    std::string list;
    for (const fs::path& library : libraries) {
        if (!fs::exists(library)) {
            throw Error(fmt::format("'{}' is missing; build Lanescope again, or copy its whole folder.",
                                    library.string()));
        }
        const fs::path reachable = prefix / library.lexically_relative(installation.prefix());
        if (guests.recorder && list.empty()) offerToRuntimes(environment, reachable);
        list += (list.empty() ? "" : ":") + reachable.native();
    }
    if (!kSanitizerRuntime.empty()) list += fmt::format(":{}", kSanitizerRuntime);
    if (const std::string own = environment.get("LD_PRELOAD"); !own.empty()) list += ':' + own;
    environment.set("LD_PRELOAD", list);
    allowAddressSanitizer(environment);
}

}  // namespace lanescope
