#include "widgets/lanes/memory_model.h"

#include <cstring>

#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"

namespace lanescope {
namespace {

constexpr std::size_t kBanks = 32;
constexpr std::size_t kWord = 4;

std::size_t offsetOf(int row, int column) {
    return (row * kBanks + column) * kWord;
}

std::optional<std::uint32_t> wordAt(const Bytes& bytes, std::size_t offset) {
    if (offset >= bytes.size()) return std::nullopt;
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[offset], std::min(kWord, bytes.size() - offset));
    return word;
}

}  // namespace

QSize LdsModel::sizeOf(const LaneSnapshot& snapshot) const {
    return {static_cast<int>(kBanks),
            static_cast<int>((snapshot.memory.lds.size() + kBanks * kWord - 1) / (kBanks * kWord))};
}

std::optional<WordCell> LdsModel::cellAt(int row, int column) const {
    const auto word = wordAt(now().memory.lds, offsetOf(row, column));
    if (!word) return std::nullopt;
    return WordCell{*word, wordAt(now().previousMemory.lds, offsetOf(row, column)).value_or(*word), 32,
                    format()};
}

QVariant LdsModel::cellData(int row, int column, int role) const {
    const std::optional<WordCell> cell = cellAt(row, column);
    return cell ? cell->data("local#" + hexText(offsetOf(row, column)), role) : QVariant();
}

std::optional<double> LdsModel::numberAt(int row, int column) const {
    const std::optional<WordCell> cell = cellAt(row, column);
    return cell ? cell->number() : std::nullopt;
}

QVariant LdsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role == Qt::TextAlignmentRole) return cellAlignment(true);
    if (role != Qt::DisplayRole) return {};
    return orientation == Qt::Vertical ? hexText(offsetOf(section, 0)) : QString("bank %1").arg(section);
}

WordCell PrivateMemoryModel::cellAt(std::size_t lane, std::size_t word) const {
    const std::uint32_t value = now().memory.privateWords[word].at(lane);
    const auto& earlier = now().previousMemory.privateWords;
    return {value, word < earlier.size() ? earlier[word].at(lane) : value, 32, format()};
}

QString PrivateMemoryModel::titleOf(std::size_t value) const {
    return hexText(value * kWord);
}

QVariant PrivateMemoryModel::valueData(std::size_t lane, std::size_t value, int role) const {
    return cellAt(lane, value).data("private_lane#" + titleOf(value), role);
}

}  // namespace lanescope
