#pragma once

#include "widgets/lanes/register_models.h"

namespace lanescope {

/// The selected lane's frames, the innermost first.
class CallListModel : public SnapshotModel {
public:
    using SnapshotModel::SnapshotModel;

private:
    QSize sizeOf(const LaneSnapshot& snapshot) const override {
        return {1, static_cast<int>(snapshot.frames.size())};
    }
    QVariant cellData(int row, int column, int role) const override;
};

}  // namespace lanescope
