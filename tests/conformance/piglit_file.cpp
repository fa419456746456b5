#include "tests/conformance/piglit_file.h"

#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/interpreter/numbers.h"

namespace lanescope::test {
namespace {

std::uint64_t bitsOfText(Scalar scalar, const std::string& text) {
    if (!isFloating(scalar)) return std::strtoull(text.c_str(), nullptr, 0);
    const double value = std::strtod(text.c_str(), nullptr);
    const auto single = static_cast<float>(value);
    if (scalar == Scalar::Double) return std::bit_cast<std::uint64_t>(value);
    return scalar == Scalar::Half ? interpreter::floatToHalf(single) : std::bit_cast<std::uint32_t>(single);
}

/// "1 buffer float4[2] repeat 0.5 tolerance 2 ulp"
PiglitValue parseValue(const std::string& text) {
    std::istringstream words(text);
    PiglitValue value;
    std::string type;
    words >> value.argument >> type;
    value.isBuffer = type == "buffer";
    if (value.isBuffer) words >> type;
    const std::size_t bracket = type.find('[');
    const std::size_t count = value.isBuffer ? std::stoul(type.substr(bracket + 1)) : 1;
    const std::size_t digit = type.find_first_of("123456789[");
    value.scalar = scalarNamed(type.substr(0, digit)).value();
    if (digit < bracket) value.width = std::stoul(type.substr(digit));
    value.stride = value.width == 3 ? 4 : value.width;
    const std::size_t size = sizeOf(value.scalar);
    value.size = count * value.stride * size;

    std::vector<std::uint64_t> numbers;
    for (std::string word; words >> word && word != "tolerance";) {
        if (word != "repeat" && word != "NULL") numbers.push_back(bitsOfText(value.scalar, word));
    }
    std::string unit;
    words >> value.tolerance >> unit;
    value.isInLastPlaces = unit == "ulp";
    if (numbers.empty()) return value;
    value.bytes.resize(value.size);
    for (std::size_t i = 0; i < count * value.width; ++i)
        std::memcpy(&value.bytes[(i / value.width * value.stride + i % value.width) * size],
                    &numbers[i % numbers.size()], size);
    return value;
}

Dim3 parseSize(const std::string& text, std::uint32_t least) {
    Dim3 size;
    std::istringstream(text) >> size.x >> size.y >> size.z;
    return {std::max(size.x, least), std::max(size.y, least), std::max(size.z, least)};
}

void setField(PiglitCase& test, std::string_view key, const std::string& value) {
    if (key == "name") test.name = value;
    if (key == "kernel_name") test.kernel = value;
    if (key == "dimensions") test.dimensions = std::stoul(value);
    if (key == "global_size") test.globalSize = parseSize(value, 1);
    if (key == "local_size") test.localSize = value == "NULL" ? Dim3{} : parseSize(value, 1);
    if (key == "global_offset") test.offset = parseSize(value, 0);
    if (key == "arg_in") test.inputs.push_back(parseValue(value));
    if (key == "arg_out") test.outputs.push_back(parseValue(value));
}

}  // namespace

std::string PiglitValue::mismatchWith(ByteView actual, bool isStrict) const {
    const std::uint32_t numberSize = sizeOf(scalar);
    for (std::size_t i = 0; i < bytes.size() / numberSize; ++i) {
        if (i % stride >= width) continue;
        const std::uint64_t wanted = loadBits(&bytes[i * numberSize], numberSize);
        const std::uint64_t got = loadBits(&actual[i * numberSize], numberSize);
        const double expected = toDouble(scalar, wanted);
        const double found = toDouble(scalar, got);
        const double distance = isInLastPlaces
                                    ? static_cast<double>(std::max(wanted, got) - std::min(wanted, got))
                                    : std::fabs(found - expected);
        const bool isNear =
            isFloating(scalar)
                ? found == expected || (std::isnan(expected) ? std::isnan(found) : distance <= tolerance)
                : wanted == got || (tolerance > 0 && distance <= tolerance);
        if (!isNear && (isStrict || std::isfinite(expected) || std::isnan(found)))
            return fmt::format("number {} of argument {} is {}, not {}", i, argument,
                               formatScalar(scalar, got), formatScalar(scalar, wanted));
    }
    return {};
}

std::optional<PiglitFile> readPiglitFile(const std::filesystem::path& path) {
    PiglitFile file{.source = std::string(asText(readFile(path)))};
    std::string settings = file.source;
    if (path.extension() == ".cl") settings = textAfter(settings.substr(0, settings.find("!*/")), "/*!");

    PiglitCase defaults;
    std::string version = "CL1.2";
    for (std::string_view rest = settings; !rest.empty();) {
        std::string whole;
        do {
            if (!whole.empty()) whole.back() = ' ';
            const std::string_view part = takeUpTo(rest, '\n');
            whole += trimmed(part.substr(0, part.find('#')));
        } while (whole.ends_with('\\'));
        std::string_view line = whole;
        if (line == "[test]") file.cases.push_back(defaults);
        const std::string_view key = trimmed(takeUpTo(line, ':'));
        const std::string value(trimmed(line));
        if (key == "need_image_support") return std::nullopt;
        if (key == "build_options") file.options = value;
        if (key == "clc_version_min" && value >= "20") version = "CL2.0";
        if (key == "program_source_file") file.source = asText(readFile(path.parent_path() / value));
        setField(file.cases.empty() ? defaults : file.cases.back(), key, value);
    }
    if (!contains(file.options, "-cl-std")) file.options += " -cl-std=" + version;
    return file;
}

}  // namespace lanescope::test
