#include "capture/remote/host_script.h"

#include <fmt/format.h>

#include <span>

#include "core/base/shell_word.h"

namespace lanescope::remote {
namespace {

// The host's standard input stays with the watcher, which so can stop the program while this shell waits for
// it. A prefix may start several recorders, on several machines.
constexpr std::string_view kScript = R"sh(
tell() { printf '\001%s %s\n' "$mark" "$*"; }
fail() { tell fail "$*"; exit; }
[ "$(uname -m)" = x86_64 ] || fail "The host's processor is $(uname -m), and Lanescope needs x86-64."
cache=${XDG_CACHE_HOME:-$HOME/.cache}/lanescope/remote
mkdir -p "$cache" && run=$(mktemp -d "$cache/run-XXXXXX") ||
    fail "Cannot write to $cache on the host; set XDG_CACHE_HOME there to a folder that you can write."
trap 'rmdir "$run" 2>/dev/null' EXIT
[ -z "$folder" ] || cd -- "$folder" 2>/dev/null || fail "The host has no folder '$folder'."
lanescope=$cache/$package/bin/lanescope
if [ ! -x "$lanescope" ]; then
    tell send
    mkdir "$run/new" && read -r size && head -c "$size" | tar -xzf - -C "$run/new" --strip-components=1 &&
        { mv -T "$run/new" "$cache/$package" 2>/dev/null || :; }
    rm -rf "$run/new"
    [ -x "$lanescope" ] || fail "Lanescope could not be unpacked into $cache on the host."
fi
"$lanescope" --version >/dev/null ||
    fail "This build does not run on the host; record from one of the packages, which need only glibc 2.28."

exec 3<&0
{
    while read -r line && [ "$line" = stop ]; do kill "$(cat "$run/.pid")"; done
    if [ "$line" = done ]; then rm -rf "$run"; else kill "$(cat "$run/.pid")"; fi
} <&3 >/dev/null 2>&1 &
watcher=$!
exec 3<&- </dev/null
tell run "$run"
output=$(printf %s "$run" | sed 's/%/%%/g')/%r-%h-%p.lsc
sh -c 'echo $$ >"$0"; exec '"$prefix"' "$@"' "$run/.pid" env $variables "$lanescope" record -o "$output" "$@"
status=$?
rm -f "$run/.pid"

set -- "$run"/*
if [ ! -e "$1" ]; then
    tell none "$status"
else
    if [ $# -gt 1 ] || [ "${1%.partial}" != "$1" ]; then
        "$lanescope" convert "$@" -o "$run/all.lsc" || fail "The captures could not be joined, and stay in $run."
        set -- "$run/all.lsc"
    fi
    tell capture "$status" "$(wc -c <"$1")"
    cat "$1"
fi
wait "$watcher"
)sh";

/// "~/" is the host's home folder.
std::string shellPath(std::string_view path) {
    return path == "~" || path.starts_with("~/") ? "\"$HOME\"" + shellWord(path.substr(1)) : shellWord(path);
}

std::string scriptFor(const Request& request, const std::string& packageId, const std::string& mark) {
    std::string script =
        fmt::format("mark={} package={} folder={} prefix={}\nset --", mark, packageId,
                    shellPath(request.destination.folder), shellWord(request.destination.prefix));
    for (const std::string& flag : request.flags) script += ' ' + shellWord(flag);
    script += " -- " + shellPath(request.command.at(0));
    for (const std::string& word : std::span(request.command).subspan(1)) script += ' ' + shellWord(word);

    std::string variables;
    for (const std::string& variable : request.destination.variables) variables += shellWord(variable) + ' ';
    constexpr std::string_view kPlace = "$variables";
    return script + std::string(kScript).replace(kScript.find(kPlace), kPlace.size(), variables);
}

}  // namespace

std::vector<std::string> hostCommand(const Request& request, const std::string& packageId,
                                     const std::string& mark) {
    const std::string script = scriptFor(request, packageId, mark);
    if (request.destination.host.empty()) return {"/bin/sh", "-c", script};
    // The login shell may be csh or fish, which quote in other ways. Octal escapes pass through all of them.
    std::string escaped;
    for (const unsigned char letter : script)
        escaped += std::isalnum(letter) || letter == ' ' ? std::string(1, static_cast<char>(letter))
                                                         : fmt::format("\\{:03o}", letter);
    return {"ssh", "-T", "--", request.destination.host, "sh -c 'eval \"$(printf \"" + escaped + "\")\"'"};
}

}  // namespace lanescope::remote
