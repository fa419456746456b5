#pragma once

#include "core/analysis/allocation_list.h"
#include "widgets/common/sliding_table.h"

namespace lanescope {

class BackgroundJob;
class TraceContext;

/// The allocations in sight, each with a bar for its life.
class AllocationTable : public SlidingTable {
public:
    enum Column { Name, Size, Address, Allocated, Freed, Lifetime, Life, ColumnCount };

    explicit AllocationTable(const TraceContext& context);

    /// The order that the headings ask for.
    AllocationColumn sortKey() const;
    /// Null empties the table. It stays at its row unless `fromTop`.
    void setList(std::shared_ptr<const AllocationList> list, bool fromTop);
    /// Up to the end of the capture, if it was never freed.
    TimeRange lifeOf(int row) const;

protected:
    std::uint64_t rowTotal() const override { return m_list ? m_list->size() : 0; }
    void requestPage(std::uint64_t first, std::optional<std::uint64_t> rowToSelect) override;
    void resizeEvent(QResizeEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    class Model;

    Model* m_model;
    BackgroundJob* m_job;
    std::shared_ptr<const AllocationList> m_list;
};

}  // namespace lanescope
