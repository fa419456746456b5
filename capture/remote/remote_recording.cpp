#include "capture/remote/remote_recording.h"

#include <fmt/format.h>

#include <fstream>
#include <random>

#include "capture/remote/channel.h"
#include "capture/remote/host_script.h"
#include "capture/remote/package.h"
#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"
#include "core/base/temporary_folder.h"
#include "core/base/text.h"
#include "core/lsc/open.h"

namespace lanescope::remote {
namespace {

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
    if (std::filesystem::is_directory(request.output))
        throw Error(fmt::format("'{}' is a folder; add a name for the capture.", request.output.string()));
    // Beside the output, so that one that cannot be written shows before the run.
    const TemporaryFolder arriving(".lanescope", std::filesystem::absolute(request.output).parent_path());
    const Package package(Installation::ofThisProgram());
    std::random_device random;
    const std::string mark = fmt::format("{:08x}{:08x}", random(), random());
    Channel channel(hostCommand(request, package.id(), mark));

    std::string runFolder;
    const auto whereItStays = [&] {
        return fmt::format(" What was recorded stays in {} on {}.", runFolder, host);
    };
    while (const std::optional<std::string> message = channel.nextMessage(kMarkStart + mark + ' ')) {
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
                std::filesystem::rename(arriving.path() / "capture", request.output);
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
    throw Error(fmt::format("No shell could be started on {0}; see whether 'ssh {0}' works.", host));
}

}  // namespace lanescope::remote
