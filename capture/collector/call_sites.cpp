#include "capture/collector/call_sites.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include <algorithm>
#include <filesystem>

#include "core/debuginfo/names.h"

namespace lanescope::collector {
namespace {

namespace fs = std::filesystem;
using Prefixes = std::initializer_list<std::string_view>;

constexpr std::size_t kMaxCachedBytes = 512U << 20;

bool startsWithAny(std::string_view text, Prefixes prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool isInLibrary(const HostFrame& frame, Prefixes names) {
    return startsWithAny(fs::path(frame.module).filename().native(), names);
}

/// Without namespaces, template arguments and parameters.
std::string bareName(const HostFrame& frame) {
    std::string name = functionName(frame.function);
    name.erase(std::min(name.find('<'), name.size()));
    return name.substr(name.rfind(':') + 1);
}

bool isStub(const HostFrame& frame) {
    return startsWithAny(bareName(frame), {"__device_stub_", "__wrapper__device_stub_"});
}

bool isRuntime(const HostFrame& frame) {
    return isInLibrary(frame, {"libamdhip64.", "libcuda.", "libcudart", "libcupti", "libOpenCL."}) ||
           startsWithAny(bareName(frame),
                         {"cudaLaunch", "__cudaLaunch", "cudaGraphLaunch", "libcudart_static", "__cudart"}) ||
           frame.file.find("/CL/") != std::string::npos || isStub(frame);
}

/// nvcc calls its stub from a host function of the kernel's own name, which the stub's name holds.
bool isKernelOf(const HostFrame& frame, const HostFrame& stub) {
    const std::string name = bareName(frame);
    const std::string stubName = bareName(stub);
    return isStub(stub) && !name.empty() &&
           (stubName == "__wrapper__device_stub_" + name ||
            stubName.find(std::to_string(name.size()) + name) != std::string::npos);
}

bool isInterpreter(const HostFrame& frame) {
    return isInLibrary(frame, {"libpython", "python"});
}

/// Some have debug information, but their lines say nothing about the program.
bool isInstalledCode(const HostFrame& frame) {
    const auto liesIn = [&](std::string_view folder) {
        return frame.file.find(folder) != std::string::npos || frame.module.find(folder) != std::string::npos;
    };
    return isInterpreter(frame) ||
           isInLibrary(frame, {"libc.", "libc-", "libpthread", "libstdc++", "libffi"}) ||
           liesIn("/lib/python") || liesIn("/site-packages/") ||
           startsWithAny(frame.file,
                         {"/usr/include/", "/usr/lib/", "/usr/local/cuda", "/opt/rocm", "<frozen", "<shim"});
}

bool hasProgramLine(const HostFrame& frame) {
    return frame.line != 0 && !isInstalledCode(frame);
}

}  // namespace

std::uint32_t findCallSite(std::span<const HostFrame> frames) {
    // A static runtime has frames with no name, which the named ones around them give away.
    std::size_t first = 0;
    for (std::size_t i = 0; i < frames.size(); ++i) {
        if (isRuntime(frames[i]) || (i > 0 && isKernelOf(frames[i], frames[i - 1]))) {
            first = i + 1;
        } else if (!frames[i].function.empty()) {
            break;
        }
    }
    const auto callers = frames.subspan(first);
    const auto own = std::ranges::find_if(callers, hasProgramLine);
    return static_cast<std::uint32_t>(first + (own != callers.end() ? own - callers.begin() : 0));
}

CallSites::CallSites() = default;
CallSites::~CallSites() = default;

CallStack CallSites::describe(std::span<const HostFrame> addresses,
                              std::span<const spool::ScriptFrame> script) {
    if (!m_symbolizer) {
        llvm::symbolize::LLVMSymbolizer::Options options;
        options.MaxCacheSize = kMaxCachedBytes;
        m_symbolizer = std::make_unique<llvm::symbolize::LLVMSymbolizer>(options);
    }
    CallStack stack;
    for (const HostFrame& address : addresses) {
        if (!script.empty() && isInterpreter(address)) break;
        addFrames(address, stack.frames);
    }
    for (const spool::ScriptFrame& frame : script)
        stack.frames.push_back({.function = frame.function, .file = frame.file, .line = frame.line});
    m_symbolizer->pruneCache();
    stack.site = findCallSite(stack.frames);
    return stack;
}

void CallSites::addFrames(const HostFrame& address, std::vector<HostFrame>& frames) {
    std::error_code ignored;
    std::optional<llvm::DIInliningInfo> found;
    // The spool names the file, and opening a pipe would wait for ever.
    if (fs::is_regular_file(address.module, ignored)) {
        // A return address may already lie on the next line.
        found = llvm::expectedToStdOptional(
            m_symbolizer->symbolizeInlinedCode(address.module, {address.offset - 1}));
    }
    if (!found || found->getNumberOfFrames() == 0) return frames.push_back(address);
    for (std::uint32_t i = 0; i < found->getNumberOfFrames(); ++i) {
        const llvm::DILineInfo& place = found->getFrame(i);
        HostFrame& frame = frames.emplace_back(address);
        if (place.FunctionName != llvm::DILineInfo::BadString) frame.function = place.FunctionName;
        if (place.Line == 0) continue;
        frame.file = fs::path(place.FileName).lexically_normal();
        frame.line = place.Line;
    }
}

}  // namespace lanescope::collector
