#pragma once

#include <sys/types.h>

#include <string>

#include "tests/support/scratch_folder.h"

namespace lanescope::test {

/// A real sshd on the loopback address, with keys and a cache folder of its own.
class SshServer {
public:
    /// What `ssh` calls it. "closed" is a host whose port is closed.
    static constexpr const char* kHost = "gpu-node";

    /// Throws if it does not start.
    SshServer();
    ~SshServer();
    SshServer(const SshServer&) = delete;
    SshServer& operator=(const SshServer&) = delete;

    /// A value for PATH, whose `ssh` knows the host and none of the user's settings.
    std::string searchPath() const;
    /// Where Lanescope keeps its things on the host.
    std::filesystem::path cache() const { return m_folder / "cache 100%/lanescope/remote"; }

private:
    ScratchFolder m_folder;
    pid_t m_server = 0;
    /// Bound, and not listening.
    int m_closedSocket = -1;
};

}  // namespace lanescope::test
