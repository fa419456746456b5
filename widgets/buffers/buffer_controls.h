#pragma once

#include <QWidget>

#include "widgets/buffers/shown_buffer.h"

class QComboBox;
class QLineEdit;

namespace lanescope {

/// Chooses one of a launch's buffers, and how to read it.
class BufferControls : public QWidget {
    Q_OBJECT

public:
    BufferControls();

    /// The buffer of the name that was chosen last stays chosen, or else the first that the launch changed.
    void setLaunch(const DumpedLaunch& launch);
    void choose(std::size_t buffer);
    void chooseMoment(Moment moment);
    /// Back to the buffer's own type and shape.
    void clearLayout();

    std::size_t buffer() const;
    /// Throws Error.
    LayoutChoice layoutChoice() const;
    /// It offers the type's components from now on.
    ValueChoice valuesOf(const ElementType& type);

signals:
    void changed();

private:
    void followBuffer();

    QComboBox* m_buffers;
    QComboBox* m_moment;
    QComboBox* m_type;
    QComboBox* m_component;
    QLineEdit* m_shape;
    QLineEdit* m_offset;
    QLineEdit* m_stride;
    QLineEdit* m_pitch;
    /// The kernel and the buffer that the layout was typed for.
    QString m_kernel;
    QString m_layoutOwner;
};

}  // namespace lanescope
