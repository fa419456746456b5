#include "widgets/common/copying.h"

#include <QAbstractItemView>
#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QRegularExpression>

namespace lanescope {
namespace {

/// A spreadsheet shows text after an apostrophe as it is. Numbers with a sign and a unit need none.
QString guarded(QString cell) {
    static const QRegularExpression kRisky(R"(^\s*[=+\-@"\x{ff00}-\x{ff3f}])");
    static const QRegularExpression kNumber(
        R"(^[+-](inf|[0-9][0-9.,\x{202f}]*(e[+-]?[0-9]+)? ?[a-zA-Zµ%]*)$)");
    cell.replace('\t', ' ').replace('\n', ' ');
    return cell.contains(kRisky) && !cell.contains(kNumber) ? '\'' + cell : cell;
}

QString rowText(const QModelIndex& index) {
    QStringList cells;
    for (int column = 0; column < index.model()->columnCount(index.parent()); ++column)
        cells << guarded(index.siblingAtColumn(column).data().toString());
    return cells.join('\t');
}

void addRows(const QAbstractItemModel& model, const QModelIndex& parent, QStringList& lines) {
    for (int row = 0; row < model.rowCount(parent); ++row) {
        lines << rowText(model.index(row, 0, parent));
        addRows(model, model.index(row, 0, parent), lines);
    }
}

QString tableText(const QAbstractItemModel& model) {
    QStringList titles;
    for (int column = 0; column < model.columnCount(); ++column) {
        // A model without titles gives numbers.
        const QVariant title = model.headerData(column, Qt::Horizontal);
        if (title.typeId() == QMetaType::QString) titles << guarded(title.toString());
    }
    QStringList lines;
    if (!titles.isEmpty()) lines << titles.join('\t');
    addRows(model, {}, lines);
    return lines.join('\n') + '\n';
}

QString nameInRow(const QModelIndex& index, int role) {
    for (int column = 0; index.isValid() && column < index.model()->columnCount(index.parent()); ++column) {
        if (QString name = index.siblingAtColumn(column).data(role).toString(); !name.isEmpty()) return name;
    }
    return {};
}

}  // namespace

void addCopyActions(QAbstractItemView* view, const char* allRowsTitle) {
    const auto add = [view](const QString& title, const std::function<QString()>& text) {
        QAction* action = view->addAction(title);
        QObject::connect(action, &QAction::triggered, view, [text] {
            if (const QString copied = text(); !copied.isEmpty())
                QGuiApplication::clipboard()->setText(copied);
        });
        return action;
    };
    QAction* row = add("&Copy", [view] {
        return view->currentIndex().isValid() ? rowText(view->currentIndex()) : QString();
    });
    row->setShortcut(QKeySequence::Copy);
    row->setShortcutContext(Qt::WidgetShortcut);
    add(allRowsTitle, [view] { return tableText(*view->model()); })->setObjectName("copyTable");
    for (const auto& [title, role] :
         {std::pair("Copy the &full name", kFullNameRole), {"Copy the &mangled name", kMangledNameRole}})
        add(title, [view, role = role] {
            return guarded(nameInRow(view->currentIndex(), role));
        })->setData(role);

    view->setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(view, &QWidget::customContextMenuRequested, view, [view](QPoint position) {
        auto* menu = new QMenu(view);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        for (QAction* action : view->actions()) {
            if (action->data().isNull() || !nameInRow(view->currentIndex(), action->data().toInt()).isEmpty())
                menu->addAction(action);
        }
        menu->popup(view->viewport()->mapToGlobal(position));
    });
}

}  // namespace lanescope
