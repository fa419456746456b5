#include "widgets/analysis/section_view.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <QSvgRenderer>

#include "core/base/text.h"
#include "core/report/svg.h"
#include "widgets/analysis/report_table.h"
#include "widgets/common/card.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/plots/series_plot.h"

namespace lanescope {
namespace {

using Style = report::Paragraph::Style;

constexpr int kMargin = 8;

QLabel* labelOf(const report::Paragraph& paragraph) {
    const char* role =
        paragraph.style == Style::Note ? "dim" : (paragraph.style == Style::Warning ? "warning" : nullptr);
    return wrappedLabel((paragraph.style == Style::Item ? "• " : "") + paragraph.text, role);
}

class BreakdownView : public QWidget {
public:
    explicit BreakdownView(report::Breakdown breakdown) : m_breakdown(std::move(breakdown)) {
        QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Preferred);
        policy.setHeightForWidth(true);
        setSizePolicy(policy);
    }

    int heightForWidth(int width) const override { return pictureAt(width).height; }

protected:
    void paintEvent(QPaintEvent*) override {
        const report::Picture picture = pictureAt(width());
        QPainter painter(this);
        QSvgRenderer(QByteArray::fromStdString(picture.svg))
            .render(&painter, QRectF(kMargin, 0, width() - 2 * kMargin, picture.height));
    }

private:
    report::Picture pictureAt(int width) const {
        const auto rgb = [](const QColor& color) { return color.rgb() & 0xffffff; };
        return report::toSvg(m_breakdown,
                             {std::max(width - 2 * kMargin, 50), rgb(theme().text), rgb(theme().dimText),
                              rgb(theme().border), font().family().toStdString()});
    }

    report::Breakdown m_breakdown;
};

class FindingCard : public Card {
public:
    FindingCard(const report::Finding& finding, const std::function<void()>& show) : Card(&Theme::warning) {
        setObjectName("finding");
        QLabel* title = wrappedLabel(finding.title);
        title->setFont(headingFont(font()));
        auto* button = new QPushButton("Show");
        button->setObjectName("showFinding");
        button->setToolTip("Show the worst case on the timeline");
        connect(button, &QPushButton::clicked, this, show);
        auto* grid = new QGridLayout(this);
        grid->setContentsMargins(kInsets);
        grid->setVerticalSpacing(3);
        grid->setColumnStretch(0, 1);
        grid->addWidget(title, 0, 0);
        grid->addWidget(wrappedLabel(finding.cost, "warning"), 1, 0);
        grid->addWidget(button, 0, 1, 2, 1, Qt::AlignTop);
        for (QLabel* label : {wrappedLabel(finding.evidence), wrappedLabel(finding.remedy),
                              wrappedLabel("Estimate: " + finding.basis, "dim")})
            grid->addWidget(label, grid->rowCount(), 0, 1, 2);
    }
};

}  // namespace

SectionView::SectionView() {
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::StrongFocus);
}

void SectionView::setSections(std::span<const report::Section> sections, Time origin) {
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(0, 6, 0, 6);
    column->setSpacing(8);
    for (const report::Section& section : sections) {
        if (&section != sections.data()) {
            QLabel* title = wrappedLabel(section.title);
            title->setFont(headingFont(font(), 1.1));
            column->addSpacing(4);
            column->addWidget(title);
        }
        for (const report::Block& block : section.blocks) {
            const auto* table = std::get_if<report::Table>(&block);
            // Tables take the spare height, as far as they have rows.
            if (QWidget* widget = widgetOf(block, origin)) column->addWidget(widget, table ? 1000 : 0);
            if (table && table->omitted > 0)
                column->addWidget(
                    wrappedLabel(formatCount(table->omitted, "more row") + " left out.", "dim"));
        }
    }
    column->addStretch(1);
    setWidget(page);
    page->setBackgroundRole(QPalette::Base);
}

QWidget* SectionView::widgetOf(const report::Block& block, Time origin) {
    if (const auto* paragraph = std::get_if<report::Paragraph>(&block)) return labelOf(*paragraph);
    if (const auto* breakdown = std::get_if<report::Breakdown>(&block)) return new BreakdownView(*breakdown);
    if (const auto* finding = std::get_if<report::Finding>(&block))
        return new FindingCard(*finding, [this, link = finding->link] { emit linkActivated(link); });
    if (const auto* table = std::get_if<report::Table>(&block)) {
        auto* view = new ReportTable;
        view->setContents(*table);
        connect(view, &ReportTable::linkActivated, this, &SectionView::linkActivated);
        return view;
    }
    if (const auto* plot = std::get_if<report::Plot>(&block)) {
        auto* view = new SeriesPlot;
        view->setContents(*plot);
        view->setFixedHeight(fontMetrics().height() * 13);
        connect(view, &SeriesPlot::stretchClicked, this, [this, origin](TimeRange stretch) {
            emit linkActivated({{origin + stretch.begin, origin + stretch.end}});
        });
        return view;
    }
    // The window has a timeline of its own.
    return nullptr;
}

}  // namespace lanescope

#include "moc_section_view.cpp"
