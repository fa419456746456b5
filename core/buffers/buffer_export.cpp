#include "core/buffers/buffer_export.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/strings.h"
#include "core/export/output_file.h"

namespace lanescope {
namespace {

/// Names come from files, and these are read as Python and by spreadsheets.
std::vector<std::string> plainNames(const ElementType& type) {
    std::vector<std::string> names;
    std::set<std::string> taken;
    for (const Component& component : type.components) {
        std::string name = component.name;
        std::ranges::replace_if(
            name, [](unsigned char letter) { return letter > 127 || std::isalnum(letter) == 0; }, '_');
        name = trimmed(name, "_");
        if (name.empty() || name.front() <= '9') name.insert(0, name.empty() ? "value" : "value_");
        while (!taken.insert(name).second) name += '_' + std::to_string(names.size());
        names.push_back(std::move(name));
    }
    return names;
}

/// NumPy lacks the others, and a float holds each of their values exactly.
bool numpyHas(Scalar scalar) {
    return !isFloating(scalar) || scalar == Scalar::Half || sizeOf(scalar) >= 4;
}

std::string numpyType(Scalar scalar, Moment moment) {
    if (moment == Moment::Change) return "'<f8'";
    if (!numpyHas(scalar)) return "'<f4'";
    const char kind = scalar == Scalar::Bool ? 'b' : isFloating(scalar) ? 'f' : isSigned(scalar) ? 'i' : 'u';
    return fmt::format("'{}{}{}'", sizeOf(scalar) == 1 ? '|' : '<', kind, sizeOf(scalar));
}

std::string numpyHeader(const BufferData& data, Moment moment) {
    const ElementType& type = data.type();
    std::vector<std::uint64_t> shape = data.shape();
    std::string description;
    if (const auto scalar = type.uniformScalar()) {
        description = numpyType(*scalar, moment);
        if (type.components.size() > 1) shape.push_back(type.components.size());
    } else {
        const std::vector<std::string> names = plainNames(type);
        for (std::size_t i = 0; i < names.size(); ++i)
            description +=
                fmt::format("('{}', {}), ", names[i], numpyType(type.components[i].scalar, moment));
        description = '[' + description + ']';
    }
    std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},), }}", description,
                                   fmt::join(shape, ", "));
    // Version 1 has two bytes for the length, and version 2 four. The data starts at a multiple of 64.
    const std::size_t lengthBytes = text.size() < 65'000 ? 2 : 4;
    text.append(63 - (8 + lengthBytes + text.size()) % 64, ' ').push_back('\n');
    std::string header = std::string("\x93NUMPY") + static_cast<char>(lengthBytes / 2) + '\0';
    for (std::size_t i = 0; i < lengthBytes; ++i) header += static_cast<char>(text.size() >> 8 * i);
    return header + text;
}

template <class Visit>
void forEachNumber(const ElementType& type, ByteView elements, Visit visit) {
    for (std::size_t at = 0; at < elements.size(); at += type.size) {
        for (const Component& part : type.components)
            visit(part.scalar, loadBits(&elements[at + part.offset], sizeOf(part.scalar)));
    }
}

void appendNumpy(std::string& out, const ElementType& type, ByteView elements) {
    if (const auto scalar = type.uniformScalar(); scalar && numpyHas(*scalar)) {
        out += asText(elements);
        return;
    }
    forEachNumber(type, elements, [&](Scalar scalar, std::uint64_t bits) {
        const auto widened = static_cast<float>(toDouble(scalar, bits));
        out += numpyHas(scalar) ? asText(std::as_bytes(std::span(&bits, 1)).first(sizeOf(scalar)))
                                : asText(std::as_bytes(std::span(&widened, 1)));
    });
}

/// A matrix of plain numbers keeps its rows. Anything else has a line for each element, under a header.
class CsvWriter {
public:
    CsvWriter(const BufferData& data, std::string& out)
        : m_out(out),
          m_isMatrix(data.columns() != 0 && data.type().components.size() == 1),
          m_length(m_isMatrix ? data.columns() : data.type().components.size()) {
        if (!m_isMatrix) m_out += fmt::format("index,{}\n", fmt::join(plainNames(data.type()), ","));
    }

    void add(const std::string& number) {
        if (!m_isMatrix && m_count % m_length == 0) m_out += std::to_string(m_count / m_length) + ',';
        m_out += number;
        m_out += ++m_count % m_length == 0 ? '\n' : ',';
    }

private:
    std::string& m_out;
    bool m_isMatrix;
    std::uint64_t m_length;
    std::uint64_t m_count = 0;
};

}  // namespace

void exportBuffer(const BufferData& data, Moment moment, const std::filesystem::path& path,
                  const Progress& progress) {
    std::string extension = (path.extension() == ".gz" ? path.stem() : path).extension();
    std::ranges::transform(extension, extension.begin(), toLower);
    exporting::OutputFile file(path);
    std::string& out = file.buffer();
    std::optional<CsvWriter> csv;
    if (extension == ".csv") csv.emplace(data, out);
    if (extension == ".npy") out = numpyHeader(data, moment);

    Bytes elements;
    std::vector<double> changes;
    for (std::uint64_t at = 0; at < data.count(); at += data.blockLength()) {
        progress.reach(at, data.count());
        const std::uint64_t count = std::min(data.blockLength(), data.count() - at);
        moment == Moment::Change ? data.readValues(moment, {}, at, count, changes)
                                 : data.read(moment, at, count, elements);
        const ByteView changeBytes = std::as_bytes(std::span(changes));
        if (csv) {
            const auto add = [&](Scalar scalar, std::uint64_t bits) { csv->add(formatScalar(scalar, bits)); };
            forEachNumber(data.type(), elements, add);
            forEachNumber(ElementType::of(Scalar::Double), changeBytes, add);
        } else if (extension == ".npy" && moment != Moment::Change) {
            appendNumpy(out, data.type(), elements);
        } else {
            out += asText(moment == Moment::Change ? changeBytes : ByteView(elements));
        }
        file.drain();
    }
    file.commit();
}

}  // namespace lanescope
