#pragma once

#include <filesystem>
#include <string>

#include "core/base/error.h"

namespace lanescope {

/// The program could not be started.
class StartError : public Error {
public:
    enum class Cause { NotFound, NotExecutable };

    StartError(Cause cause, const std::string& message) : Error(message), m_cause(cause) {}
    Cause cause() const { return m_cause; }

private:
    Cause m_cause;
};

/// Finds a program as a shell does: by its path if it has a slash, else in `searchPath`. Throws StartError.
std::filesystem::path findProgram(const std::string& name, const std::string& searchPath);

/// Explains why exec failed on a program that findProgram accepted.
StartError startFailure(const std::filesystem::path& program, int error);

}  // namespace lanescope
