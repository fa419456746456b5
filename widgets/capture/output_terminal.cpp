#include "widgets/capture/output_terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace lanescope {

std::unique_ptr<OutputTerminal> OutputTerminal::open() {
    UniqueFd reader(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
    std::array<char, 64> name{};
    if (!reader || ::unlockpt(reader.get()) != 0 ||
        ::ptsname_r(reader.get(), name.data(), name.size()) != 0) {
        return nullptr;
    }
    UniqueFd writer(::open(name.data(), O_WRONLY | O_NOCTTY | O_CLOEXEC));
    termios modes{};
    if (!writer || ::tcgetattr(writer.get(), &modes) != 0) return nullptr;
    ::cfmakeraw(&modes);
    ::tcsetattr(writer.get(), TCSANOW, &modes);
    const winsize size{.ws_row = 24, .ws_col = 100};
    ::ioctl(writer.get(), TIOCSWINSZ, &size);
    return std::make_unique<OutputTerminal>(std::move(reader), std::move(writer));
}

OutputTerminal::OutputTerminal(UniqueFd reader, UniqueFd writer)
    : m_reader(std::move(reader)),
      m_writer(std::move(writer)),
      m_notifier(m_reader.get(), QSocketNotifier::Read) {}

QByteArray OutputTerminal::read() const {
    // A program that prints without pause must not keep the window here.
    constexpr qsizetype kMostAtOnce = 256 * 1024;
    QByteArray bytes;
    std::array<char, 4096> piece{};
    while (bytes.size() < kMostAtOnce) {
        const ssize_t count = ::read(m_reader.get(), piece.data(), piece.size());
        if (count <= 0) break;
        bytes.append(piece.data(), count);
    }
    return bytes;
}

}  // namespace lanescope
