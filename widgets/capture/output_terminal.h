#pragma once

// C's stdout holds back what is printed to a pipe until the program ends, and loses it if the program is
// stopped. Printed to a terminal, each line comes at once.

#include <QByteArray>
#include <QSocketNotifier>
#include <memory>

#include "core/base/unique_fd.h"

namespace lanescope {

/// A pseudo-terminal for a child's standard output and error. It controls no session, so it sends no signals.
class OutputTerminal {
public:
    /// Null if the system has none to give.
    static std::unique_ptr<OutputTerminal> open();

    OutputTerminal(UniqueFd reader, UniqueFd writer);

    int writer() const { return m_writer.get(); }
    const QSocketNotifier& notifier() const { return m_notifier; }
    /// What is there now, up to more than the terminal can hold.
    QByteArray read() const;

private:
    UniqueFd m_reader;
    UniqueFd m_writer;
    QSocketNotifier m_notifier;
};

}  // namespace lanescope
