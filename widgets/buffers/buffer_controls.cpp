#include "widgets/buffers/buffer_controls.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>

#include "core/base/error.h"
#include "core/base/text.h"
#include "widgets/common/plain_text.h"

namespace lanescope {
namespace {

constexpr int kNameRole = Qt::UserRole;
constexpr int kTypeRole = Qt::UserRole + 1;

QComboBox* makeChoice(const char* name, const QString& tip, int letters) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setToolTip(tip);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(letters);
    return box;
}

QLineEdit* makeEdit(const char* name, const QString& placeholder, const QString& tip) {
    auto* edit = new QLineEdit;
    edit->setObjectName(name);
    edit->setPlaceholderText(placeholder);
    edit->setToolTip(tip);
    return edit;
}

std::int64_t bytesIn(const QLineEdit& edit, std::int64_t least) {
    bool isNumber = edit.text().trimmed().isEmpty();
    const std::int64_t bytes = isNumber ? 0 : edit.text().toLongLong(&isNumber);
    if (isNumber && bytes >= least) return bytes;
    throw Error(QString("'%1' is not a number of bytes for the %2.")
                    .arg(edit.text(), edit.objectName())
                    .toStdString());
}

}  // namespace

BufferControls::BufferControls()
    : m_buffers(makeChoice("buffers", "The buffer", 12)),
      m_moment(makeChoice("moment", "The memory before the launch, after it, or the difference", 6)),
      m_type(makeChoice(
          "type", "The type of an element, such as half, float4, int16[3] or {float3 position; int id}", 8)),
      m_component(makeChoice("component", "The part of each element to show", 5)),
      m_shape(
          makeEdit("shape", "Shape", "The sizes, the outermost first, such as 512x768; -1 takes the rest")),
      m_offset(makeEdit("offset", "Offset", "The bytes from the pointer to the first element")),
      m_stride(makeEdit("stride", "Stride", "The bytes from one element to the next")),
      m_pitch(makeEdit("pitch", "Pitch", "The bytes from one row to the next")) {
    m_moment->addItems({"Before", "After", "Change"});
    m_moment->setCurrentIndex(static_cast<int>(Moment::After));
    m_type->setEditable(true);
    m_type->setInsertPolicy(QComboBox::NoInsert);
    m_type->setCompleter(nullptr);
    for (std::size_t i = 0; i < kScalarCount; ++i)
        m_type->addItem(displayText(toText(static_cast<Scalar>(i))));
    m_type->addItems({"half2", "float2", "float4", "uchar4", "int2", "int4"});
    m_type->setCurrentIndex(-1);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(4, 4, 4, 4);
    row->setSpacing(4);
    for (const auto& [widget, stretch] : std::initializer_list<std::pair<QWidget*, int>>{{m_buffers, 7},
                                                                                         {m_moment, 0},
                                                                                         {m_type, 4},
                                                                                         {m_component, 0},
                                                                                         {m_shape, 3},
                                                                                         {m_offset, 2},
                                                                                         {m_stride, 2},
                                                                                         {m_pitch, 2}})
        row->addWidget(widget, stretch);

    connect(m_buffers, &QComboBox::activated, this, &BufferControls::followBuffer);
    for (QComboBox* box : {m_buffers, m_moment, m_type, m_component})
        connect(box, &QComboBox::activated, this, &BufferControls::changed);
    for (QLineEdit* edit : {m_type->lineEdit(), m_shape, m_offset, m_stride, m_pitch}) {
        connect(edit, &QLineEdit::editingFinished, this, [this, edit] {
            if (!edit->isModified()) return;
            edit->setModified(false);
            emit changed();
        });
    }
}

void BufferControls::setLaunch(const DumpedLaunch& launch) {
    const QVariant chosen = m_buffers->currentData(kNameRole);
    m_kernel = displayText(launch.kernel().name);
    m_buffers->clear();
    int firstChanged = -1;
    for (const LaunchBuffer& buffer : launch.buffers) {
        const DumpRegion& region = launch.regionOf(buffer);
        if (firstChanged < 0 && !buffer.isConst && region.after != region.before)
            firstChanged = m_buffers->count();
        const bool isNumbered = buffer.title == "argument " + buffer.name;
        m_buffers->addItem(
            displayText((isNumbered ? buffer.title : buffer.name) + " · " + formatBytes(buffer.size())),
            displayText(buffer.name));
        m_buffers->setItemData(m_buffers->count() - 1,
                               displayText(buffer.range.type.name +
                                           (buffer.typeSource == TypeSource::Guessed ? " (guessed)" : "")),
                               kTypeRole);
    }
    const int same = m_buffers->findData(chosen, kNameRole);
    choose(static_cast<std::size_t>(std::max(same >= 0 ? same : firstChanged, 0)));
    m_moment->setEnabled(launch.hasOutput());
}

void BufferControls::choose(std::size_t buffer) {
    m_buffers->setCurrentIndex(static_cast<int>(buffer));
    followBuffer();
}

void BufferControls::chooseMoment(Moment moment) {
    m_moment->setCurrentIndex(static_cast<int>(moment));
}

void BufferControls::followBuffer() {
    m_type->lineEdit()->setPlaceholderText(m_buffers->currentData(kTypeRole).toString());
    const QString owner = m_kernel + '\n' + m_buffers->currentData(kNameRole).toString();
    if (std::exchange(m_layoutOwner, owner) != owner) clearLayout();
}

void BufferControls::clearLayout() {
    m_type->setCurrentIndex(-1);
    for (QLineEdit* edit : {m_type->lineEdit(), m_shape, m_offset, m_stride, m_pitch}) edit->clear();
}

std::size_t BufferControls::buffer() const {
    return static_cast<std::size_t>(m_buffers->currentIndex());
}

LayoutChoice BufferControls::layoutChoice() const {
    const std::string type = m_type->currentText().trimmed().toStdString();
    return {type.empty() ? std::nullopt : std::optional(ElementType::parse(type)),
            bytesIn(*m_offset, INT64_MIN), parseShape(m_shape->text().toStdString()),
            static_cast<std::uint64_t>(bytesIn(*m_stride, 0)),
            static_cast<std::uint64_t>(bytesIn(*m_pitch, 0))};
}

ValueChoice BufferControls::valuesOf(const ElementType& type) {
    const QString chosen = m_component->currentText();
    m_component->clear();
    m_component->addItem("All");
    for (const Component& part : type.components) m_component->addItem(displayText(part.name));
    const int index = type.components.size() > 1 ? std::max(m_component->findText(chosen), 0) : 0;
    m_component->setCurrentIndex(index);
    m_component->setVisible(type.components.size() > 1);
    return {m_moment->isEnabled() ? static_cast<Moment>(m_moment->currentIndex()) : Moment::Before,
            index > 0 ? std::optional<std::size_t>(index - 1) : std::nullopt};
}

}  // namespace lanescope

#include "moc_buffer_controls.cpp"
