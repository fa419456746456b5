#pragma once

#include <QStackedWidget>
#include <functional>

class QLabel;
class QPushButton;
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
    /// Stands below a message, if it has a title.
    struct Button {
        QString title;
        std::function<void()> action;
    };

    /// Where subclasses put their widgets.
    QVBoxLayout* content() const { return m_content; }

    void showContent();
    void showMessage(const QString& title, const QString& advice) { showOffer(title, advice, {}); }
    void showOffer(const QString& title, const QString& advice, const Button& button);

    /// Shows `title` only if nothing else has been shown within a moment, so that quick work does not
    /// flicker.
    void showWaiting(const QString& title, const Button& button = {});

private:
    QVBoxLayout* m_content;
    QLabel* m_title;
    QLabel* m_advice;
    QTimer* m_waiting;
    QString m_waitingTitle;
    Button m_waitingButton;
    QPushButton* m_button;
    std::function<void()> m_action;
};

/// False also for a dock behind another's tab, which Qt keeps visible and moves out of its window.
bool isInSight(const QWidget& widget);

/// A row of controls at the top of a panel.
QToolBar* makeToolRow();

/// Gives a table the look that all of ours have, with whole rows selected one at a time.
void styleTable(QTableView* table, const char* copyAllTitle = "Copy the &table");

/// For Qt::TextAlignmentRole: numbers go to the right.
QVariant cellAlignment(bool numeric);

}  // namespace lanescope
