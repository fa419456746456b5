#pragma once

#include <QStackedWidget>

class QAbstractItemView;
class QLabel;
class QTableView;
class QTimer;
class QToolBar;
class QVBoxLayout;

namespace lanescope {

/// The base of a dock's view: its content or, when there is nothing to show, why not and what to do.
class Panel : public QStackedWidget {
    Q_OBJECT

public:
    Panel();

    /// The explanation on show, or nothing while the content is.
    QString message() const;

protected:
    /// Where subclasses put their widgets.
    QVBoxLayout* content() const { return m_content; }

    void showContent();
    void showMessage(const QString& title, const QString& advice);

    /// Shows `title` only if nothing else has been shown within a moment, so that quick work does not
    /// flicker.
    void showWaiting(const QString& title);

private:
    QVBoxLayout* m_content;
    QLabel* m_title;
    QLabel* m_advice;
    QTimer* m_waiting;
    QString m_waitingTitle;
};

/// False also for a dock behind another's tab, which Qt keeps visible and moves out of its window.
bool isInSight(const QWidget& widget);

/// A row of controls at the top of a panel.
QToolBar* makeToolRow();

/// Gives a table the look that all of ours have, with whole rows selected one at a time.
void styleTable(QTableView* table);

/// For Qt::TextAlignmentRole: numbers go to the right.
QVariant cellAlignment(bool numeric);

/// Adds Copy, by Ctrl+C and the context menu, which takes the current row with tabs between its cells.
void addCopyAction(QAbstractItemView* view);

}  // namespace lanescope
