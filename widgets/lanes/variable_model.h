#pragma once

#include "widgets/lanes/register_models.h"

namespace lanescope {

/// Its values are the user's expressions, and the variables of the selected frame.
class VariableModel : public LaneRowsModel {
public:
    using LaneRowsModel::LaneRowsModel;

private:
    std::size_t valueCount(const LaneSnapshot& snapshot) const override { return snapshot.columns.size(); }
    QString titleOf(std::size_t value) const override;
    QVariant valueData(std::size_t lane, std::size_t value, int role) const override;
    std::optional<double> valueNumber(std::size_t lane, std::size_t value) const override {
        return now().columns[value].lanes.at(lane).number;
    }
};

}  // namespace lanescope
