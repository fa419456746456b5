#pragma once

#include "widgets/lanes/register_models.h"

namespace lanescope {

/// The work-group's LDS, with a column for each bank.
class LdsModel : public SnapshotModel {
public:
    using SnapshotModel::SnapshotModel;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QSize sizeOf(const LaneSnapshot& snapshot) const override;
    QVariant cellData(int row, int column, int role) const override;
    std::optional<double> numberAt(int row, int column) const override;
    int scaleOf(int) const override { return 0; }
    std::optional<WordCell> cellAt(int row, int column) const;
};

/// Its values are the words of each lane's private memory.
class PrivateMemoryModel : public LaneRowsModel {
public:
    using LaneRowsModel::LaneRowsModel;

private:
    std::size_t valueCount(const LaneSnapshot& snapshot) const override {
        return snapshot.memory.privateWords.size();
    }
    QString titleOf(std::size_t value) const override;
    QVariant valueData(std::size_t lane, std::size_t value, int role) const override;
    std::optional<double> valueNumber(std::size_t lane, std::size_t value) const override {
        return cellAt(lane, value).number();
    }
    WordCell cellAt(std::size_t lane, std::size_t word) const;
};

}  // namespace lanescope
