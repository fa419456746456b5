#pragma once

#include "widgets/buffers/shown_buffer.h"
#include "widgets/common/sliding_table.h"

namespace lanescope {

class BackgroundJob;

/// A buffer's elements, read a page at a time. One with rows is a grid, and any other a list of its values
/// before and after the launch. What changed, and what is not finite, is coloured.
class ElementTable : public SlidingTable {
    Q_OBJECT

public:
    /// Hex takes a buffer of bytes.
    enum class Style { Values, Hex };

    explicit ElementTable(Style style);

    void setBuffer(std::optional<ShownBuffer> buffer);
    void goTo(std::uint64_t index);
    std::optional<std::uint64_t> currentElement() const { return m_current; }

signals:
    void failed(const QString& message);

protected:
    std::uint64_t rowTotal() const override;
    void requestPage(std::uint64_t first, std::optional<std::uint64_t> rowToSelect) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Model;

    void markCurrent();

    Model* m_model;
    BackgroundJob* m_job;
    std::optional<std::uint64_t> m_current;
};

}  // namespace lanescope
