#include "widgets/window/command_palette.h"

#include <QApplication>
#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenuBar>
#include <QRegularExpression>
#include <QTreeWidget>
#include <algorithm>

#include "widgets/common/theme.h"

namespace lanescope {
namespace {

constexpr int kCommandRole = Qt::UserRole;

QString withoutMnemonic(QString text) {
    static const QRegularExpression marked("&(.)");
    return text.replace(marked, "\\1");
}

/// Less is better. Nothing unless the title or the path has each word.
std::optional<int> distanceOf(const QString& title, const QString& path, const QStringList& words) {
    int distance = 0;
    for (const QString& word : words) {
        const qsizetype place = title.indexOf(word, 0, Qt::CaseInsensitive);
        if (place < 0 && !path.contains(word, Qt::CaseInsensitive)) return std::nullopt;
        distance += place < 0 ? 3 : place == 0 ? 0 : title[place - 1] == ' ' ? 1 : 2;
    }
    return distance;
}

}  // namespace

CommandPalette::CommandPalette(QMenuBar& menus)
    : QFrame(menus.window()), m_menus(menus), m_search(new QLineEdit), m_list(new QTreeWidget) {
    setObjectName("commandPalette");
    m_search->setPlaceholderText("Type a command");
    m_search->setAccessibleName("Command");
    m_list->setColumnCount(3);
    m_list->setHeaderHidden(true);
    m_list->setRootIsDecorated(false);
    m_list->setFocusPolicy(Qt::NoFocus);
    m_list->header()->setStretchLastSection(false);
    m_list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    auto* column = new QVBoxLayout(this);
    column->addWidget(m_search);
    column->addWidget(m_list);
    hide();

    m_search->installEventFilter(this);
    parent()->installEventFilter(this);
    connect(m_search, &QLineEdit::textChanged, this, &CommandPalette::filter);
    connect(m_list, &QTreeWidget::itemClicked, this, &CommandPalette::runCurrent);
}

void CommandPalette::open() {
    if (!isVisible()) m_focusBefore = QApplication::focusWidget();
    m_commands.clear();
    collect(m_menus.actions(), {});
    m_search->clear();
    filter();
    place();
    show();
    raise();
    m_search->setFocus();
}

void CommandPalette::place() {
    const QWidget& window = *parentWidget();
    const int line = fontMetrics().height();
    resize(QSize(40 * line, 26 * line).boundedTo(window.size() * 0.9));
    move((window.width() - width()) / 2, m_menus.height());
}

void CommandPalette::collect(const QList<QAction*>& actions, const QString& path) {
    for (QAction* action : actions) {
        if (action->isSeparator() || !action->isVisible() || !action->isEnabled()) continue;
        const QString title = withoutMnemonic(action->text());
        if (const QMenu* menu = action->menu())
            collect(menu->actions(), path.isEmpty() ? title : path + " › " + title);
        else
            m_commands.push_back({action, title, path});
    }
}

void CommandPalette::filter() {
    const QStringList words = m_search->text().split(' ', Qt::SkipEmptyParts);
    std::vector<std::pair<int, int>> found;
    for (int index = 0; const Command& command : m_commands) {
        const std::optional<int> distance = distanceOf(command.title, command.path, words);
        if (distance && command.action) found.emplace_back(*distance, index);
        ++index;
    }
    std::ranges::sort(found);
    m_list->clear();
    for (const auto& [distance, index] : found) {
        const Command& command = m_commands[index];
        const QAction& action = *command.action;
        auto* item =
            new QTreeWidgetItem(m_list, {command.title + (action.isChecked() ? "  ✓" : ""), command.path,
                                         action.shortcut().toString(QKeySequence::NativeText)});
        item->setData(0, kCommandRole, index);
        item->setSizeHint(0, {0, fontMetrics().height() + 8});
        item->setTextAlignment(2, Qt::AlignRight | Qt::AlignVCenter);
        for (const int column : {1, 2}) item->setForeground(column, theme().dimText);
    }
    if (found.empty())
        (new QTreeWidgetItem(m_list, {"No command that can be used now has those words."}))
            ->setDisabled(true);
    else
        m_list->setCurrentItem(m_list->topLevelItem(0));
}

void CommandPalette::runCurrent() {
    const QTreeWidgetItem* item = m_list->currentItem();
    if (!item || item->isDisabled()) return;
    const QPointer<QAction> action = m_commands[item->data(0, kCommandRole).toInt()].action;
    dismiss();
    if (action && action->isEnabled()) action->trigger();
}

void CommandPalette::dismiss() {
    hide();
    if (m_focusBefore) m_focusBefore->setFocus();
}

bool CommandPalette::eventFilter(QObject* watched, QEvent* event) {
    if (watched != m_search) {
        if (event->type() == QEvent::Resize && isVisible()) place();
        return false;
    }
    if (event->type() == QEvent::FocusOut &&
        static_cast<QFocusEvent*>(event)->reason() != Qt::PopupFocusReason)
        hide();
    if (event->type() != QEvent::KeyPress) return false;
    switch (static_cast<QKeyEvent*>(event)->key()) {
    case Qt::Key_Escape: dismiss(); break;
    case Qt::Key_Return:
    case Qt::Key_Enter: runCurrent(); break;
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_PageUp:
    case Qt::Key_PageDown: QApplication::sendEvent(m_list, event); break;
    default: return false;
    }
    return true;
}

}  // namespace lanescope
