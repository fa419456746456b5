#include "widgets/common/theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSvgRenderer>

#include "core/base/colors.h"

// The icons are in a static library, which the linker would otherwise leave out. The macro allows no
// namespace.
static void linkIcons() {
    Q_INIT_RESOURCE(icons);
}

namespace lanescope {
namespace {

constexpr Theme kDark{.kind = ThemeKind::Dark,
                      .window = {0x21, 0x25, 0x2d},
                      .base = {0x17, 0x1a, 0x20},
                      .raised = {0x2b, 0x30, 0x3a},
                      .border = {0x38, 0x3e, 0x4a},
                      .text = {0xde, 0xe2, 0xe9},
                      .dimText = {0x91, 0x9a, 0xa9},
                      .accent = {0x56, 0xb4, 0xe9},
                      .onAccent = {0x0d, 0x14, 0x1c},
                      .selection = {0x27, 0x47, 0x63},
                      .warning = {0xf0, 0xb0, 0x3c},
                      .error = {0xf4, 0x76, 0x6b},
                      .keyword = {0xcd, 0x9d, 0xe8},
                      .literal = {0x7f, 0xd1, 0xb0}};

constexpr Theme kLight{.kind = ThemeKind::Light,
                       .window = {0xf1, 0xf3, 0xf6},
                       .base = {0xff, 0xff, 0xff},
                       .raised = {0xe5, 0xe8, 0xee},
                       .border = {0xcc, 0xd2, 0xdb},
                       .text = {0x1d, 0x23, 0x2c},
                       .dimText = {0x5d, 0x67, 0x76},
                       .accent = {0x00, 0x72, 0xb2},
                       .onAccent = {0xff, 0xff, 0xff},
                       .selection = {0xc9, 0xe3, 0xf6},
                       .warning = {0xa8, 0x62, 0x00},
                       .error = {0xc2, 0x33, 0x26},
                       .keyword = {0x7b, 0x38, 0xa8},
                       .literal = {0x00, 0x74, 0x55}};

const Theme* currentTheme = &kDark;

// A widget takes one of the looks in brackets through its "role" property.
constexpr const char* kStyleSheet = R"(
QMainWindow::separator { background: @window; width: 5px; height: 5px; }
QMainWindow::separator:hover, QSplitter::handle:hover { background: @accent; }
QSplitter::handle { background: @window; }
QMenuBar { background: @window; padding: 2px; }
QMenuBar::item { padding: 4px 9px; border-radius: 4px; }
QMenuBar::item:selected { background: @raised; }
QMenu { border: 1px solid @border; }
QToolBar { background: @window; border: none; padding: 2px 4px; spacing: 2px; }
QToolBar::separator { background: @border; width: 1px; margin: 5px 6px; }
QToolButton { border: none; border-radius: 4px; padding: 4px; }
QToolButton:hover { background: @border; }
QToolBarExtension { padding: 0; background: @raised; qproperty-icon: url(:/icons/style-down.svg); }
QToolButton:pressed, QToolButton:checked { background: @selection; }
QStatusBar { background: @window; }
QStatusBar::item { border: none; }
QDockWidget { font-weight: 600; titlebar-close-icon: url(:/icons/style-close.svg);
              titlebar-normal-icon: url(:/icons/style-float.svg); }
QDockWidget::close-button, QDockWidget::float-button { border: none; border-radius: 3px; icon-size: 12px; }
QDockWidget::close-button:hover, QDockWidget::float-button:hover { background: @border; }
QDockWidget::title { background: @raised; padding: 5px 8px; }
QTabBar { qproperty-drawBase: 0; }
QTabBar[role="compact"]::tab { padding-left: 8px; padding-right: 8px; }
QTabBar::tab { background: @window; color: @dimText; padding: 5px 12px; border-top: 2px solid @window; }
QTabBar::tab:hover { color: @text; }
QTabBar::tab:selected { background: @base; color: @text; border-top-color: @accent; }
QTableView, QTreeView, QPlainTextEdit[readOnly="true"] { border: none; outline: none; }
QHeaderView { background: @window; }
QHeaderView::section { background: @window; color: @dimText; padding: 3px 6px; border: none;
                       border-right: 1px solid @border; border-bottom: 1px solid @border; }
QHeaderView::section:vertical { padding: 3px 6px 0 6px; border-bottom: none; }
QHeaderView::up-arrow, QHeaderView::down-arrow { subcontrol-origin: border; subcontrol-position: top center;
                                                 width: 9px; height: 5px; }
QHeaderView::up-arrow, QSpinBox::up-arrow { image: url(:/icons/style-up.svg); }
QHeaderView::down-arrow, QSpinBox::down-arrow, QComboBox::down-arrow { image: url(:/icons/style-down.svg); }
QTableCornerButton::section { background: @window; border: none; }
QScrollBar { background: @base; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: @border; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover { background: @dimText; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QAbstractScrollArea::corner { background: @base; border: none; }
QLineEdit, QPlainTextEdit[readOnly="false"] { background: @base; border: 1px solid @border; border-radius: 4px;
                                              padding: 3px 4px; }
QLineEdit:focus, QPlainTextEdit[readOnly="false"]:focus { border-color: @accent; }
QLineEdit[role="invalid"], QPlainTextEdit[role="invalid"] { border-color: @error; }
QComboBox, QSpinBox { background: @raised; border: 1px solid @border; border-radius: 4px; padding: 3px 6px; }
QComboBox:hover, QComboBox:focus, QSpinBox:hover, QSpinBox:focus { border-color: @accent; }
QComboBox { combobox-popup: 0; }
QComboBox QAbstractItemView { background: @raised; border: 1px solid @border; }
QComboBox::drop-down, QSpinBox::up-button, QSpinBox::down-button { border: none; width: 18px; }
QComboBox::down-arrow, QSpinBox::up-arrow, QSpinBox::down-arrow { width: 10px; height: 6px; }
QPushButton { background: @raised; border: 1px solid @border; border-radius: 4px; padding: 5px 14px; }
QPushButton:hover, QPushButton:focus { border-color: @accent; }
QPushButton[role="primary"] { background: @accent; border-color: @accent; color: @onAccent; font-weight: 600; }
QPushButton:disabled { background: @window; border-color: @border; color: @dimText; }
QCheckBox::indicator { width: 12px; height: 12px; background: @base; border: 1px solid @dimText; border-radius: 3px; }
QCheckBox::indicator:hover, QCheckBox::indicator:focus { border-color: @accent; }
QCheckBox::indicator:checked { background: @accent; border-color: @accent; image: url(:/icons/style-tick-@tick.svg); }
QCheckBox::indicator:disabled { background: @border; border-color: @border; }
#commandPalette { background: @base; border: 1px solid @accent; border-radius: 6px; }
QToolTip { background: @raised; color: @text; border: 1px solid @border; padding: 5px; }
QLabel[role="dim"] { color: @dimText; }
QLabel[role="error"] { color: @error; }
QLabel[role="warning"] { color: @warning; }
QLabel[role="badge"] { color: @warning; border: 1px solid @warning; border-radius: 4px; padding: 1px 4px; }
)";

QString styleSheetFor(const Theme& colors) {
    QString sheet = kStyleSheet;
    const std::initializer_list<std::pair<const char*, QColor>> names{
        {"@window", colors.window},       {"@base", colors.base},      {"@raised", colors.raised},
        {"@border", colors.border},       {"@text", colors.text},      {"@dimText", colors.dimText},
        {"@accent", colors.accent},       {"@error", colors.error},    {"@onAccent", colors.onAccent},
        {"@selection", colors.selection}, {"@warning", colors.warning}};
    for (const auto& [name, color] : names) sheet.replace(name, color.name());
    return sheet.replace("@tick", colors.kind == ThemeKind::Dark ? "dark" : "light");
}

QPalette paletteFor(const Theme& colors) {
    QPalette palette(colors.raised, colors.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, blend(colors.dimText, colors.window, 0.65F));
    }
    palette.setColor(QPalette::Base, colors.base);
    palette.setColor(QPalette::AlternateBase, blend(colors.window, colors.base, 0.5F));
    palette.setColor(QPalette::ToolTipBase, colors.raised);
    palette.setColor(QPalette::PlaceholderText, blend(colors.dimText, colors.base, 0.8F));
    palette.setColor(QPalette::Highlight, colors.selection);
    palette.setColor(QPalette::Link, colors.accent);
    return palette;
}

/// Draws a line icon in a colour of whichever theme is current, at any size.
class ThemedIconEngine : public QIconEngine {
public:
    ThemedIconEngine(QByteArray svg, QColor Theme::* color) : m_svg(std::move(svg)), m_color(color) {}

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override {
        const QColor color =
            mode == QIcon::Disabled ? blend(theme().dimText, theme().window, 0.5F) : theme().*m_color;
        QSvgRenderer(QByteArray(m_svg).replace("currentColor", color.name().toLatin1()))
            .render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap result(size);
        result.fill(Qt::transparent);
        QPainter painter(&result);
        paint(&painter, result.rect(), mode, state);
        return result;
    }

    QIconEngine* clone() const override { return new ThemedIconEngine(m_svg, m_color); }

private:
    QByteArray m_svg;
    QColor Theme::* m_color;
};

}  // namespace

const Theme& theme() {
    return *currentTheme;
}

void applyTheme(ThemeKind kind) {
    linkIcons();
    currentTheme = kind == ThemeKind::Dark ? &kDark : &kLight;
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle("Fusion");
        // Qt falls back to DejaVu Sans where the desktop names no font, and that is too wide for dense
        // tables.
        QFont font = QApplication::font();
        if (QFontInfo(font).family() == "DejaVu Sans" && QFontDatabase::hasFamily("Inter")) {
            font.setFamily("Inter");
            // Its contextual glyphs would turn the x of 0x7f into a multiplication sign.
            font.setStyleStrategy(QFont::PreferNoShaping);
            QApplication::setFont(font);
        }
    }
    QApplication::setPalette(paletteFor(theme()));
    qApp->setStyleSheet(styleSheetFor(theme()));
}

QFont monospaceFont() {
    QFont font = QApplication::font();
    font.setFamilies({"DejaVu Sans Mono", QFontDatabase::systemFont(QFontDatabase::FixedFont).family()});
    font.setStyleHint(QFont::Monospace);
    return font;
}

QIcon themedIcon(const QString& name, QColor Theme::* color) {
    linkIcons();
    QFile file(":/icons/" + name + ".svg");
    return file.open(QIODevice::ReadOnly) ? QIcon(new ThemedIconEngine(file.readAll(), color)) : QIcon();
}

QColor seriesColor(std::size_t index) {
    return QColor::fromRgb(seriesRgb(index));
}

QColor blend(const QColor& color, const QColor& background, float share) {
    const auto mix = [share](float top, float bottom) { return top * share + bottom * (1 - share); };
    return QColor::fromRgbF(mix(color.redF(), background.redF()), mix(color.greenF(), background.greenF()),
                            mix(color.blueF(), background.blueF()));
}

}  // namespace lanescope
