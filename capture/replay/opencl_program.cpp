#include <algorithm>

#include <fmt/core.h>

#include "capture/replay/opencl_parts.h"
#include "core/base/strings.h"

namespace lanescope::replaying {
namespace {

cl_program fromBinary(ByteView binary, const OpenClDevice& on) {
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    cl_program program =
        CL(clCreateProgramWithBinary)(on.context, 1, &on.device, &size, &bytes, nullptr, nullptr);
    return program != nullptr &&
                   CL(clBuildProgram)(program, 1, &on.device, "", nullptr, nullptr) == CL_SUCCESS
               ? program
               : nullptr;
}

cl_program fromUnit(const OpenClUnit& unit, const OpenClDevice& on, bool links) {
    const OpenClFolder folder(unit);
    std::string options;
    const auto add = [&](const std::string& word) {
        options += (contains(word, " ") ? '"' + word + '"' : word) + ' ';
    };
    std::ranges::for_each(folder.options(), add);
    for (const std::filesystem::path& headers : folder.includeFolders()) {
        add("-I");
        add(folder.path() / headers);
    }
    const char* source = unit.source.c_str();
    cl_int status = CL_SUCCESS;
    cl_program program = CL(clCreateProgramWithSource)(on.context, 1, &source, nullptr, &status);
    checkOpenCl(status, "take the source");
    status = links ? CL(clBuildProgram)(program, 1, &on.device, options.c_str(), nullptr, nullptr)
                   : CL(clCompileProgram)(program, 1, &on.device, options.c_str(), 0, nullptr, nullptr,
                                          nullptr, nullptr);
    if (status == CL_SUCCESS) return program;
    std::string log = runtimes::buildLogOf(program, on.device);
    std::ranges::replace(log, '\n', ' ');
    throw Error(fmt::format("{} does not compile (error {}): {}", unit.fileName, status, log));
}

cl_program fromSource(const std::vector<OpenClUnit>& units, const OpenClDevice& on) {
    std::vector<cl_program> parts;
    parts.reserve(units.size());
    for (const OpenClUnit& unit : units) parts.push_back(fromUnit(unit, on, units.size() == 1));
    if (parts.size() == 1) return parts.front();
    cl_int status = CL_SUCCESS;
    cl_program linked = CL(clLinkProgram)(on.context, 1, &on.device, "", static_cast<cl_uint>(parts.size()),
                                          parts.data(), nullptr, nullptr, &status);
    checkOpenCl(status, "link the program");
    return linked;
}

}  // namespace

BuiltProgram buildProgram(const SavedLaunch& saved, const OpenClDevice& on) {
    const std::string device = runtimes::nameOf(on.device);
    // Drivers have crashed on the binaries of others.
    const bool hasOtherWay = !saved.units.empty() || !saved.intermediate.empty();
    if (!saved.codeObject.empty() && (device == saved.deviceName || !hasOtherWay)) {
        if (cl_program program = fromBinary(saved.codeObject, on)) return {program};
    }
    if (!saved.units.empty()) return {fromSource(saved.units, on), true};
    if (saved.intermediate.empty())
        throw Error(fmt::format(
            "The program has no source, and no binary that {} takes; give its source with --code.", device));
    cl_int status = CL_SUCCESS;
    cl_program program =
        CL(clCreateProgramWithIL)(on.context, saved.intermediate.data(), saved.intermediate.size(), &status);
    checkOpenCl(status, "take the program's intermediate code");
    checkOpenCl(CL(clBuildProgram)(program, 1, &on.device, "", nullptr, nullptr),
                "build the program's intermediate code");
    return {program, true};
}

}  // namespace lanescope::replaying
