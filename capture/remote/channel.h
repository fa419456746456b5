#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "core/base/unique_fd.h"

namespace lanescope::remote {

/// A child process, and its standard input and output. While it lives, it takes this process's SIGINT and
/// SIGTERM, so there can be only one.
class Channel {
public:
    /// Throws Error.
    explicit Channel(const std::vector<std::string>& command);
    ~Channel();
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;

    /// A signal sends the line "stop" from now on, or else ends the child.
    static void passSignalsOn(bool passes);

    /// A failure shows at the next read.
    void send(std::string_view bytes) const;
    /// Copies what comes to standard output, up to a line with the mark, and returns the rest of that.
    /// Nothing at the end of the input.
    std::optional<std::string> nextMessage(const std::string& mark);
    /// At most so many bytes. Empty at the end of the input.
    std::string take(std::size_t most);
    /// Waits for the child.
    void close();

private:
    bool fill();

    UniqueFd m_socket;
    pid_t m_child = 0;
    std::string m_pending;
};

}  // namespace lanescope::remote
