#include "widgets/start/start_page.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QDir>
#include <QPainter>

#include "widgets/common/file_set.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

constexpr int kGap = 16;

/// A button with an icon, a title and a line of detail.
class Card : public QAbstractButton {
public:
    enum class Size { Large, Small };

    Card(Size size, const char* icon, const QString& title, const QString& detail)
        : m_large(size == Size::Large) {
        setIcon(themedIcon(icon, m_large ? &Theme::accent : &Theme::dimText));
        setAccessibleName(title);
        setAccessibleDescription(detail);
        setCursor(Qt::PointingHandCursor);
        setAttribute(Qt::WA_Hover);
        setFocusPolicy(Qt::TabFocus);
        setFixedHeight(fontMetrics().height() * 2 + (m_large ? 52 : 16));
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const bool lit = underMouse() || (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange));
        if (m_large || lit) {
            painter.setPen(lit ? theme().accent : theme().border);
            painter.setBrush(lit ? theme().raised : theme().window);
            painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7);
        }
        const int iconSize = m_large ? 32 : 20;
        const int inset = m_large ? 22 : 10;
        icon().paint(&painter, inset, (height() - iconSize) / 2, iconSize, iconSize);

        QRect half = rect().adjusted(inset + iconSize + (m_large ? 18 : 10), 0, -8, -height() / 2);
        const auto drawLine = [&](const QString& text, const QColor& color, Qt::Alignment alignment) {
            painter.setPen(color);
            painter.drawText(half, alignment.toInt(),
                             painter.fontMetrics().elidedText(text, Qt::ElideMiddle, half.width()));
        };
        painter.setFont(headingFont(font(), m_large ? 1.25 : 1));
        drawLine(accessibleName(), theme().text, Qt::AlignBottom);
        half.translate(0, half.height() + (m_large ? 3 : 0));
        painter.setFont(font());
        drawLine(accessibleDescription(), theme().dimText, Qt::AlignTop);
    }

private:
    bool m_large;
};

class Logo : public QWidget {
public:
    Logo() { setFixedSize(68, 68); }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        themedIcon("lanescope").paint(&painter, rect());
    }
};

QLayout* makeMasthead() {
    QLabel* name = plainLabel("Lanescope");
    name->setFont(headingFont(name->font(), 2.5));
    auto* words = new QVBoxLayout;
    words->setSpacing(0);
    words->addWidget(name);
    words->addWidget(
        plainLabel("Record a GPU program. Click any kernel. See its arguments and every lane.", "dim"));
    auto* row = new QHBoxLayout;
    row->addWidget(new Logo);
    row->addLayout(words, 1);
    return row;
}

QVBoxLayout* makeList(const QString& title) {
    QLabel* heading = plainLabel(title, "dim");
    heading->setFont(headingFont(heading->font()));
    heading->setContentsMargins(10, 0, 0, 6);
    auto* list = new QVBoxLayout;
    list->setSpacing(0);
    list->setAlignment(Qt::AlignTop);
    list->addWidget(heading);
    return list;
}

/// The comment that its source starts with.
QString summaryOf(const QFileInfo& example) {
    QFile source(example.filePath() + ".hip");
    const QString line = source.open(QIODevice::ReadOnly) ? QString(source.readLine()).trimmed() : QString();
    return line.startsWith("// ") ? line.mid(3).chopped(line.endsWith('.') ? 1 : 0) : "A HIP program";
}

QLabel* makeNote(const QString& text) {
    QLabel* note = plainLabel(text, "dim");
    note->setContentsMargins(10, 6, 0, 0);
    return note;
}

}  // namespace

StartPage::StartPage(const QString& examplesFolder) : m_recent(makeList("Recent captures")) {
    auto* lists = new QHBoxLayout;
    lists->addLayout(makeExamples(examplesFolder), 1);
    lists->addLayout(m_recent, 1);

    auto* sheet = new QWidget;
    sheet->setFixedWidth(fontMetrics().height() * 52);
    auto* column = new QVBoxLayout(sheet);
    column->setSpacing(kGap);
    column->addLayout(makeMasthead());
    column->addSpacing(kGap);
    column->addLayout(makeActions());
    column->addSpacing(kGap);
    column->addLayout(lists);

    auto* page = new QWidget;
    auto* centring = new QVBoxLayout(page);
    centring->addStretch(2);
    centring->addWidget(sheet, 0, Qt::AlignHCenter);
    centring->addStretch(3);
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    setWidget(page);
    page->setBackgroundRole(QPalette::Base);
}

void StartPage::setRecentFiles(const QStringList& paths) {
    while (m_recent->count() > 1) {
        // The card that was clicked is still at work when the list changes.
        const std::unique_ptr<QLayoutItem> item(m_recent->takeAt(1));
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    if (paths.isEmpty()) m_recent->addWidget(makeNote("Captures that you open are listed here."));
    for (const QString& path : paths) {
        const QStringList files = splitPaths(path);
        auto* card = new Card(Card::Size::Small, "file", describeFiles(files),
                              QFileInfo(QDir::cleanPath(files.first())).path());
        card->setObjectName("recentFile");
        card->setToolTip(plainToolTip(files.join('\n')));
        connect(card, &Card::clicked, this, [this, path] { emit fileChosen(path); });
        m_recent->addWidget(card);
    }
}

QLayout* StartPage::makeActions() {
    auto* capture =
        new Card(Card::Size::Large, "record", "Capture a program", "HIP, OpenCL or CUDA, unmodified");
    capture->setObjectName("captureCard");
    auto* open =
        new Card(Card::Size::Large, "open", "Open a capture", "Ours or another tool's; or drop files here");
    connect(capture, &Card::clicked, this, &StartPage::captureRequested);
    connect(open, &Card::clicked, this, &StartPage::openRequested);
    auto* row = new QHBoxLayout;
    row->addWidget(capture);
    row->addWidget(open);
    return row;
}

QLayout* StartPage::makeExamples(const QString& folder) {
    QVBoxLayout* list = makeList("Examples");
    const QFileInfoList programs =
        folder.isEmpty() ? QFileInfoList()
                         : QDir(folder).entryInfoList(QDir::Files | QDir::Executable, QDir::Name);
    if (programs.isEmpty()) list->addWidget(makeNote("This installation has no examples."));
    for (const QFileInfo& program : programs) {
        auto* card = new Card(Card::Size::Small, "continue", program.fileName(), summaryOf(program));
        card->setToolTip("Record it on the emulated GPU, and open it");
        card->setObjectName("example");
        connect(card, &Card::clicked, this,
                [this, path = program.absoluteFilePath()] { emit exampleChosen(path); });
        list->addWidget(card);
    }
    auto* bandwidth =
        new Card(Card::Size::Small, "gauge", "Memory bandwidth", "Measure and stress this machine's devices");
    bandwidth->setObjectName("bandwidthCard");
    connect(bandwidth, &Card::clicked, this, &StartPage::bandwidthRequested);
    list->addWidget(bandwidth);
    return list;
}

}  // namespace lanescope

#include "moc_start_page.cpp"
