#include "core/compile/compilers.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "core/base/content_hash.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/base/tool.h"
#include "core/codeobject/bundle.h"
#include "core/codeobject/cubin.h"

namespace lanescope {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string variable(const char* name, const char* otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : otherwise;
}

/// `chooser` is the environment variable that overrides the search.
std::string findCompiler(const char* chooser, const Words& names, std::string_view advice) {
    const std::string chosen = variable(chooser, "");
    if (const auto found = findTool(chosen.empty() ? names : Words{chosen})) return *found;
    if (!chosen.empty()) throw Error(fmt::format("{} names '{}', which is no program.", chooser, chosen));
    throw Error(fmt::format("{}, or set {} to one.", advice, chooser));
}

/// The lines that name errors, or failing that the first few.
std::string complaintIn(std::string_view output) {
    constexpr std::size_t kMostLines = 6;
    // Whole phrases of LLVM and of the C++ library, because the output also quotes the user's source.
    if (containsAny(output, {"LLVM ERROR: out of memory", "llvm::report_bad_alloc_error",
                             "instance of 'std::bad_alloc'"}))
        return "The compiler ran out of memory.";
    if (contains(output, "cannot find ROCm device library"))
        return "ROCm's device libraries are missing; install them (rocm-device-libs), or set ROCM_PATH.";
    const bool namesErrors = contains(output, "error");
    Words lines;
    while (!output.empty() && lines.size() < kMostLines) {
        const std::string_view line = trimmed(takeUpTo(output, '\n'));
        if (!namesErrors || (contains(line, "error") && !contains(line, " generated")))
            lines.push_back(elided(line, 400));
    }
    return fmt::format("{}", fmt::join(lines, " | "));
}

void runCompiler(const Words& words, const fs::path& folder, std::string_view subject,
                 const std::stop_token& stop) {
    const ToolResult result = runTool(words, folder, stop);
    if (!result.succeeded)
        throw Error(fmt::format("{} does not compile: {}", subject, complaintIn(result.output)));
}

/// ROCm's device libraries, as links in `folder`. Those that are older than the GPU lack only a module with
/// its number, for which that of its predecessor serves.
bool linkDeviceLibraries(const fs::path& folder, const std::string& architecture) {
    std::error_code ignored;
    for (const fs::path& own :
         {fs::path(variable("ROCM_PATH", "/opt/rocm")), fs::path("/usr/lib/x86_64-linux-gnu"),
          fs::path("/usr/lib/aarch64-linux-gnu")}) {
        const fs::path libraries = fs::absolute(own / "amdgcn/bitcode");
        if (!fs::exists(libraries / "opencl.bc", ignored)) continue;
        fs::create_directory(folder, ignored);
        for (const fs::path& file : fs::directory_iterator(libraries, ignored))
            fs::create_symlink(file, folder / file.filename(), ignored);
        fs::create_symlink(libraries / (architecture.starts_with("gfx9") ? "oclc_isa_version_940.bc"
                                                                         : "oclc_isa_version_1030.bc"),
                           folder / fmt::format("oclc_isa_version_{}.bc", textAfter(architecture, "gfx")),
                           ignored);
        return true;
    }
    return false;
}

std::string findClang() {
    return findCompiler(
        "LANESCOPE_CLANG",
        {variable("ROCM_PATH", "/opt/rocm") + "/llvm/bin/clang", "clang-19", "clang-18", "clang-17",
         "clang-16", "clang-15", "clang"},
        "Running an OpenCL kernel on the emulator takes clang, lld and ROCm's device libraries; install "
        "them");
}

/// Clang with the words that make it build for an AMD GPU. They need `folder`.
Words amdClang(const OpenClTarget& target, const fs::path& folder) {
    // The source may be a stranger's, so the compiler gets 2 GiB and five minutes, and leaves no files
    // behind.
    Words words{"/bin/sh", "-c", R"(ulimit -c 0; ulimit -d 2097152; ulimit -t 300; exec "$0" "$@")",
                findClang()};
    words.insert(words.end(), {"-fno-crash-diagnostics", "-target", "amdgcn-amd-amdhsa",
                               "-mcpu=" + target.architecture, "-w"});
    // Older device libraries look for the printf buffer where version 4 has it.
    words.emplace_back("-mcode-object-version=4");
    if (target.waveSize == 64) words.emplace_back("-mwavefrontsize64");
    if (linkDeviceLibraries(folder / "bitcode", target.architecture))
        words.push_back("--rocm-device-lib-path=" + (folder / "bitcode").string());
    return words;
}

void compileUnit(Words words, const OpenClUnit& unit, const OpenClTarget& target, const fs::path& object,
                 const std::stop_token& stop) {
    const OpenClFolder folder(unit);
    // Processors and most drivers round these correctly.
    words.insert(words.end(), {"-x", "cl", "-c", "-g", "-fdebug-compilation-dir=.",
                               "-cl-fp32-correctly-rounded-divide-sqrt"});
    // A runtime defines it, and the compiler does not.
    words.emplace_back(contains(unit.options, "-cl-std=CL3") ? "-D__OPENCL_VERSION__=300"
                                                             : "-D__OPENCL_VERSION__=200");
    words.insert(words.end(), folder.options().begin(), folder.options().end());
    const bool optimises = target.optimises && std::ranges::count(words, "-cl-opt-disable") == 0;
    words.emplace_back(optimises ? "-O2" : "-O0");
    for (const fs::path& headers : folder.includeFolders()) words.push_back("-I" + headers.string());
    if (target.hasLargeGroups) {
        words.insert(words.end(),
                     {"-D__kernel=__kernel __attribute__((amdgpu_flat_work_group_size(1, 1024)))",
                      "-Dkernel=__kernel"});
    }
    words.insert(words.end(), {"./" + confined(unit.fileName).string(), "-o", object});
    // With no -cl-std a program is OpenCL C 1.2, but some drivers let later versions pass.
    if (!contains(unit.options, "-cl-std=")) {
        if (runTool(words, folder.path(), stop).succeeded) return;
        words.emplace_back("-cl-std=CL2.0");
    }
    runCompiler(words, folder.path(), fmt::format("For {}, {}", target.architecture, unit.fileName), stop);
}

ContentHash keyOf(std::span<const OpenClUnit> units, const OpenClTarget& target) {
    std::string all = fmt::format("{} {} {} {} {}", findClang(), target.architecture, target.waveSize,
                                  target.optimises, target.hasLargeGroups);
    for (const OpenClUnit& unit : units) {
        all += fmt::format("{1}{0}{2}{0}{3}{0}", '\0', unit.fileName, unit.source, unit.options);
        for (const OpenClUnit::Header& header : unit.headers) all += header.name + '\0' + header.text + '\0';
    }
    return ContentHash::of(all);
}

Bytes compileAndLink(std::span<const OpenClUnit> units, const OpenClTarget& target,
                     const std::stop_token& stop) {
    const TemporaryFolder folder("lanescope-build");
    const Words clang = amdClang(target, folder.path());
    Words link = clang;
    for (std::size_t i = 0; i < units.size(); ++i)
        compileUnit(clang, units[i], target, link.emplace_back(folder.path() / fmt::format("{}.o", i)), stop);
    link.insert(link.end(), {"-o", "program.co"});
    runCompiler(link, folder.path(), fmt::format("For {}, the program", target.architecture), stop);
    return readFile(folder.path() / "program.co");
}

bool isText(ByteView code) {
    if (!code.empty() && code.back() == std::byte{0}) code = code.first(code.size() - 1);
    return std::ranges::count(code, std::byte{0}) == 0;
}

bool isPtx(ByteView code) {
    return isText(code) && contains(asText(code), ".entry") && contains(asText(code), ".target");
}

Words compilerFor(const CodeRequest& request) {
    if (request.api == Api::Cuda) {
        return {
            findCompiler("LANESCOPE_NVCC", {variable("CUDA_HOME", "/usr/local/cuda") + "/bin/nvcc", "nvcc"},
                         "Compiling CUDA source takes nvcc; install it"),
            "-x",
            "cu",
            "-cubin",
            "-lineinfo",
            "-arch=" + (request.architecture.empty() ? "native" : request.architecture)};
    }
    Words words{findCompiler("LANESCOPE_HIPCC", {variable("ROCM_PATH", "/opt/rocm") + "/bin/hipcc", "hipcc"},
                             "Compiling HIP source takes hipcc; install it"),
                "-x", "hip", "--genco", "-std=c++17", "-O3", "-g", "-w",
                // As nvcc does, so that a kernel's header compiles alone.
                "-include", "hip/hip_runtime.h"};
    if (!request.architecture.empty()) words.push_back("--offload-arch=" + request.architecture);
    return words;
}

/// The compiler runs in a folder of its own, from which `link` leads to the one that the user meant.
Words withIncludesThrough(const std::string& link, Words options) {
    bool followsFlag = false;
    for (std::string& word : options) {
        const std::size_t start = followsFlag ? 0 : word.starts_with("-I") ? 2 : word.size();
        followsFlag = isOneOf(word, {"-I", "-isystem"});
        if (start < word.size() && word[start] != '/') word.insert(start, link + '/');
    }
    return options;
}

}  // namespace

Bytes compileOpenClForAmd(std::span<const OpenClUnit> units, const OpenClTarget& target,
                          const std::stop_token& stop) {
    struct Outcome {
        ContentHash key;
        Bytes code;
        std::string failure;
    };
    constexpr std::size_t kMostKept = 32;
    static std::mutex mutex;
    static std::deque<Outcome> kept;
    // The user's own headers may have changed.
    if (!std::ranges::all_of(units, [](const OpenClUnit& unit) { return unit.ownFolder.empty(); }))
        return compileAndLink(units, target, stop);

    Outcome outcome{keyOf(units, target)};
    std::unique_lock lock(mutex);
    if (const auto known = std::ranges::find(kept, outcome.key, &Outcome::key); known != kept.end()) {
        outcome = *known;
    } else {
        lock.unlock();
        try {
            outcome.code = compileAndLink(units, target, stop);
        } catch (const Error& error) {
            outcome.failure = error.what();
        }
        lock.lock();
        if (kept.size() == kMostKept) kept.pop_back();
        kept.push_front(outcome);
    }
    if (!outcome.failure.empty()) throw Error(outcome.failure);
    return outcome.code;
}

bool isCompiled(ByteView code) {
    return !isText(code) || isPtx(code);
}

std::optional<Api> apiOfCode(const fs::path& file, ByteView code) {
    if (Cubin::isCubin(code) || asText(code).starts_with("\x50\xED\x55\xBA") || isPtx(code)) return Api::Cuda;
    if (identifyContainer(code) != CodeContainer::Unknown) return Api::Hip;
    if (!isText(code)) return std::nullopt;
    const std::string_view text = asText(code);
    if (file.extension() == ".hip" || contains(text, "hip_runtime.h")) return Api::Hip;
    if (file.extension() == ".cu") return Api::Cuda;
    if (file.extension() == ".cl" || containsAny(text, {"__kernel", "kernel void"})) return Api::OpenCl;
    return std::nullopt;
}

Bytes loadCode(const fs::path& file, const CodeRequest& request, const std::stop_token& stop) {
    Bytes code = readFile(file);
    if (code.empty())
        throw Error(fmt::format("'{}' is empty; name a code object or a kernel's source.", file.string()));
    if (isCompiled(code) || request.api == Api::OpenCl) return code;

    // hipcc and nvcc hand their words to a shell, so these must be tame, and files get names of our own.
    const auto isTame = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || contains("_:+-", {reinterpret_cast<char*>(&letter), 1});
    };
    if (!std::ranges::all_of(request.architecture, isTame))
        throw Error(fmt::format("'{}' is not the name of a GPU's architecture.", request.architecture));
    std::string name = file.stem();
    std::ranges::replace_if(name, std::not_fn(isTame), '_');
    name = "./" + name + (request.api == Api::Cuda ? ".cu" : ".hip");
    const TemporaryFolder folder("lanescope-build");
    writeFile(folder.path() / name, code);
    std::error_code ignored;
    fs::create_directory_symlink(fs::absolute(file).parent_path(), folder.path() / "own-folder", ignored);
    fs::create_directory_symlink(fs::current_path(ignored), folder.path() / "working-folder", ignored);

    Words words = compilerFor(request);
    // Clang leaves an empty folder in TMPDIR at each run.
    words.insert(words.begin(), {"env", "TMPDIR=."});
    const Words options = withIncludesThrough("working-folder", request.options);
    words.insert(words.end(), options.begin(), options.end());
    words.insert(words.end(), {"-Iown-folder", name, "-o", "code.out"});
    runCompiler(words, folder.path(), '\'' + file.string() + '\'', stop);
    return readFile(folder.path() / "code.out");
}

}  // namespace lanescope
