#pragma once

#include <filesystem>

namespace lanescope {

/// Where Lanescope's parts are. They are found from the running program, so an installation can be moved.
class Installation {
public:
    static Installation ofThisProgram();

    std::filesystem::path commandLine() const { return m_prefix / "bin/lanescope"; }
    std::filesystem::path window() const { return m_prefix / "bin/lanescope-gui"; }
    std::filesystem::path recorder() const { return m_prefix / "lib/lanescope/liblanescope-recorder.so"; }
    std::filesystem::path emulator() const {
        return m_prefix / "lib/lanescope/emulator/libhsa-runtime64.so.1";
    }
    const std::filesystem::path& prefix() const { return m_prefix; }

private:
    explicit Installation(std::filesystem::path prefix) : m_prefix(std::move(prefix)) {}

    std::filesystem::path m_prefix;
};

}  // namespace lanescope
