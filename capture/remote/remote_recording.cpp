#include "capture/remote/remote_recording.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <random>

#include "capture/remote/channel.h"
#include "capture/remote/host_script.h"
#include "capture/remote/package.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"
#include "core/base/temporary_folder.h"
#include "core/base/text.h"
#include "core/lsc/open.h"
#include "core/lsc/partial_file.h"

namespace lanescope::remote {
namespace {

std::filesystem::path writableFolderOf(const std::filesystem::path& output) {
    std::filesystem::path folder = std::filesystem::absolute(output).parent_path();
    if (::access(folder.c_str(), W_OK | X_OK) != 0) {
        throw Error(fmt::format("Cannot write '{}': {}; choose another place for the output.",
                                output.string(), describeErrno(errno)));
    }
    return folder;
}

/// A capture that was kept private stays so.
void replaceCapture(const std::filesystem::path& target, const std::filesystem::path& arrived) {
    if (struct stat status{}; ::stat(target.c_str(), &status) == 0)
        ::chmod(arrived.c_str(), (status.st_mode & 0666) | 0600);
    std::filesystem::rename(arrived, target);
}

/// Throws Error unless all of it comes, is written, and is a capture.
void receive(Channel& channel, std::uint64_t size, const std::filesystem::path& path) {
    std::ofstream file(path, std::ios::binary);
    while (size > 0 && file) {
        const std::string bytes = channel.take(size);
        if (bytes.empty()) throw Error("The connection ended while the capture came back.");
        file << bytes;
        size -= bytes.size();
    }
    file.close();
    if (!file) throw Error("The capture could not be written here; make room on the disk.");
    openTrace(path, {.verify = OpenOptions::Verify::Never});
}

}  // namespace

int record(const Request& request, const std::function<void(const std::string&)>& say) {
    const std::string host = request.destination.host.empty() ? "this machine" : request.destination.host;
    const std::filesystem::path target = lsc::checkOutput(request.output);
    // Beside the output, so that one that cannot be written shows before the run.
    const TemporaryFolder arriving(".lanescope", writableFolderOf(target));
    const Package package(Installation::ofThisProgram());
    std::random_device random;
    const std::string mark = fmt::format("{:08x}{:08x}", random(), random());
    Channel channel(hostCommand(request, package.id(), mark));

    bool hasAnswered = false;
    std::string runFolder;
    const auto whereItStays = [&] {
        return fmt::format(" What was recorded stays in {} on {}.", runFolder, host);
    };
    while (const std::optional<std::string> message = channel.nextMessage(kMarkStart + mark + ' ')) {
        hasAnswered = true;
        std::string_view rest = *message;
        const std::string_view verb = takeUpTo(rest, ' ');
        Channel::passSignalsOn(verb == "run");
        if (verb == "fail") {
            channel.close();
            throw Error(std::string(rest));
        }
        if (verb == "send") {
            const Bytes archive = package.archive();
            say(fmt::format("Copying Lanescope ({}) to {}.", formatBytes(archive.size()), host));
            channel.send(std::to_string(archive.size()) + '\n');
            channel.send(asText(archive));
            continue;
        }
        if (verb == "run") {
            runFolder = rest;
            continue;
        }
        const int status = parseNumber<std::uint8_t>(takeUpTo(rest, ' ')).value_or(0);
        if (verb == "capture") {
            const std::uint64_t size = parseNumber<std::uint64_t>(rest).value_or(0);
            try {
                receive(channel, size, arriving.path() / "capture");
                replaceCapture(target, arriving.path() / "capture");
            } catch (const std::exception& error) {
                throw Error(error.what() + whereItStays());
            }
            say(fmt::format("Brought {} ({}) back from {}.", request.output.string(), formatBytes(size),
                            host));
        }
        channel.send("done\n");
        channel.close();
        if (verb != "capture" && status == 0)
            throw Error(fmt::format("No capture appeared in {}; the prefix must share that folder with {}.",
                                    runFolder, host));
        return status;
    }
    if (!runFolder.empty()) throw Error("The connection ended while the program ran." + whereItStays());
    if (hasAnswered) throw Error(fmt::format("The connection to {} ended before the program started.", host));
    if (request.destination.host.empty())
        throw Error("The prefix started no shell; see whether it runs a command.");
    throw Error(fmt::format("No shell could be started on {0}; see whether 'ssh {0}' works.", host));
}

}  // namespace lanescope::remote
