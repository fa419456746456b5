#include "capture/cuda/generator/functions.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

namespace lanescope::cuda::generator {
namespace {

using guest::generator::Parameter;
using guest::generator::Type;

/// Queries that change nothing, and that frameworks make many times for each launch. With one of the
/// runtime's belong the driver's that it calls, which would otherwise pass for the program's.
const std::set<std::string> kTrivial = {
    "cuCtxGetApiVersion",
    "cuCtxGetCurrent",
    "cuCtxGetDevice",
    "cuCtxGetId",
    "cuDeviceGetAttribute",
    "cuDevicePrimaryCtxGetState",
    "cuFuncGetAttribute",
    "cuFuncGetName",
    "cuGetErrorName",
    "cuGetErrorString",
    "cuGetExportTable",
    "cuGetProcAddress",
    "cuKernelGetAttribute",
    "cuKernelGetFunction",
    "cuKernelGetName",
    "cuModuleGetLoadingMode",
    "cuOccupancyMaxActiveBlocksPerMultiprocessor",
    "cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
    "cuPointerGetAttribute",
    "cuPointerGetAttributes",
    "cuStreamGetCaptureInfo",
    "cuStreamGetCtx",
    "cuStreamIsCapturing",
    "cuThreadExchangeStreamCaptureMode",
    "cudaCreateChannelDesc",
    "cudaDeviceGetAttribute",
    "cudaFuncGetAttributes",
    "cudaGetDevice",
    "cudaGetDriverEntryPoint",
    "cudaGetDriverEntryPointByVersion",
    "cudaGetErrorName",
    "cudaGetErrorString",
    "cudaGetExportTable",
    "cudaGetLastError",
    "cudaOccupancyMaxActiveBlocksPerMultiprocessor",
    "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
    "cudaPeekAtLastError",
    "cudaPointerGetAttributes",
    "cudaStreamGetCaptureInfo",
    "cudaStreamIsCapturing",
    "cudaThreadExchangeStreamCaptureMode",
};

const std::set<std::string> kWithoutErrorCode = {"cudaCreateChannelDesc", "cudaGetErrorName",
                                                 "cudaGetErrorString"};

/// Arrays that a launch reads, though they are not const and nothing counts them.
const std::set<std::string> kArgumentLists = {"args", "extra", "kernelParams"};

const std::map<std::string, Type> kPlainTypes = {
    {"unsigned char", {.kind = "Unsigned", .size = 1}},
    {"unsigned short", {.kind = "Unsigned", .size = 2}},
    {"int", {.kind = "Signed", .size = 4}},
    {"unsigned", {.kind = "Unsigned", .size = 4}},
    {"unsigned int", {.kind = "Unsigned", .size = 4}},
    {"long unsigned int", {.kind = "Unsigned", .size = 8}},
    {"unsigned long int", {.kind = "Unsigned", .size = 8}},
    {"unsigned long long", {.kind = "Unsigned", .size = 8}},
    {"float", {.kind = "Real", .size = 4}},
    {"double", {.kind = "Real", .size = 8}},
    {"dim3", {.kind = "Dim3", .size = 12}},
};

bool contains(const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
}

bool isForWindows(const std::string& symbol) {
    return contains(symbol, "D3D") || contains(symbol, "WGL") || symbol.starts_with("cu64");
}

bool isCount(const Field& field) {
    return field.name == "count" || field.name == "len" || field.name.ends_with("Count") ||
           field.name.starts_with("num") || field.name.starts_with("pNum") || field.name.starts_with("nb");
}

/// Whether the parameter may point at several values, or at none.
bool mayBeArray(const std::vector<Field>& fields, const Field& field) {
    if (kArgumentLists.contains(field.name)) return true;
    if (isCount(field) || std::ranges::none_of(fields, isCount)) return false;
    if (&field != &fields.front()) return !field.name.ends_with("Status_out") && field.name != "id_out";
    return field.name.ends_with('s') || field.name.ends_with("_arr") || field.name == "result";
}

class Lister {
public:
    explicit Lister(const Declarations& declarations) : m_declarations(declarations) {}

    void addDomain(const std::string& ids, const std::string& prefix, const std::string& errorType) {
        const auto found = m_declarations.enumerations.find(m_declarations.resolve(ids));
        if (found == m_declarations.enumerations.end() || !declare(errorType))
            throw std::runtime_error(ids + " or " + errorType + " is not declared");
        for (const auto& [enumerator, id] : found->second) {
            const std::string symbol = enumerator.substr(prefix.size());
            // That leaves out the compiler's __cuda functions, which have no structures.
            if (!symbol.starts_with("cu") || isForWindows(symbol)) continue;
            const std::string name = symbol.substr(0, symbol.find('_'));
            const auto parameters = parametersOf(symbol);
            m_result.callbacks[symbol] = {!symbol.starts_with("cuda"), id, parameters.has_value()};
            m_result.table.functions[symbol] = {
                .name = name,
                .result = kWithoutErrorCode.contains(name) ? "void" : errorType,
                .parameters = parameters.value_or(std::vector<Parameter>()),
                .reports = name == "cudaGetLastError" || name == "cudaPeekAtLastError",
                .perThread = contains(symbol, "_ptsz") || contains(symbol, "_ptds"),
                .trivial = kTrivial.contains(name)};
        }
    }

    Functions finish() { return std::move(m_result); }

private:
    std::optional<std::vector<Parameter>> parametersOf(const std::string& symbol) {
        const auto found = m_declarations.structures.find(m_declarations.resolve(symbol + "_params"));
        if (found == m_declarations.structures.end()) return std::nullopt;
        std::vector<Parameter> parameters;
        for (const Field& field : found->second) {
            if (field.elements != 0 || !declare(field.type)) return std::nullopt;
            const std::string pointee = field.type.substr(0, field.type.size() - 1);
            const bool out =
                field.type.ends_with('*') && !mayBeArray(found->second, field) && isOutValue(pointee);
            parameters.push_back({out ? pointee : field.type, field.name, out});
        }
        return parameters;
    }

    bool isOutValue(const std::string& type) {
        const bool isConstant =
            type.ends_with(" const") || (type.starts_with("const ") && !type.ends_with('*'));
        return !isConstant && !m_declarations.structures.contains(m_declarations.resolve(type)) &&
               declare(type);
    }

    /// Puts the type into the table. False if it cannot be described.
    bool declare(const std::string& name) {
        if (name.ends_with('*') || m_result.table.types.contains(name)) return true;
        const std::optional<Type> type = describe(name);
        if (type) m_result.table.types[name] = *type;
        return type.has_value();
    }

    std::optional<Type> describe(const std::string& name) {
        const std::string base = m_declarations.resolve(name);
        if (base.ends_with('*') || name == "CUdeviceptr") return Type{.kind = "Pointer", .size = 8};
        if (const auto plain = kPlainTypes.find(base); plain != kPlainTypes.end()) return plain->second;
        if (const auto found = m_declarations.enumerations.find(base);
            found != m_declarations.enumerations.end()) {
            m_result.table.enumerations.push_back({name, found->second});
            return Type{.kind = "Enum", .size = 4, .enumeration = m_result.table.enumerations.size()};
        }
        const auto structure = m_declarations.structures.find(base);
        return structure != m_declarations.structures.end() ? describe(structure->second) : std::nullopt;
    }

    /// Those that are passed by value are opaque bytes, or have fields of one size.
    std::optional<Type> describe(const std::vector<Field>& fields) {
        if (fields.size() == 1 && fields.front().type == "char")
            return Type{.kind = "Binary", .size = fields.front().elements, .alignment = 1};
        Type type;
        for (const Field& field : fields) {
            if (field.elements != 0 || !declare(field.type)) return std::nullopt;
            type.fields.push_back({field.type, field.name});
            type.size += m_result.table.type(field.type).size;
            if (type.size != type.fields.size() * m_result.table.type(field.type).size) return std::nullopt;
        }
        return type;
    }

    const Declarations& m_declarations;
    Functions m_result;
};

}  // namespace

Functions listFunctions(const Declarations& declarations) {
    Lister lister(declarations);
    lister.addDomain("CUpti_driver_api_trace_cbid", "CUPTI_DRIVER_TRACE_CBID_", "CUresult");
    lister.addDomain("CUpti_runtime_api_trace_cbid", "CUPTI_RUNTIME_TRACE_CBID_", "cudaError_t");
    return lister.finish();
}

}  // namespace lanescope::cuda::generator
