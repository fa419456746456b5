#include "core/performance/settings.h"

#include <fmt/format.h>

#include <set>

#include "core/analysis/inventory.h"
#include "core/base/strings.h"

namespace lanescope {
namespace {

/// These differ from one run to the next, whatever the settings.
bool isOfOneRun(std::string_view key) {
    return isOneOf(key, {property::kClockOrigin, "trace_id", "traceName", "baseTimeNanoseconds", "metadata"});
}

}  // namespace

Properties listSettings(const Trace& trace) {
    std::map<std::string, std::set<std::string>> values;
    const auto add = [&](const std::string& name, std::string_view value) {
        if (!value.empty()) values[name].emplace(value);
    };
    const CaptureInfo& info = trace.info();
    add("command", fmt::to_string(fmt::join(info.command, " ")));
    add("host", info.host);
    add("emulated", info.emulatedArch);
    if (info.timing != TimingSource::Unknown) add("timing", toText(info.timing));
    for (const auto& [key, value] : info.properties) {
        if (!isOfOneRun(key)) add(key, value);
    }
    for (const ProcessFacts& process : listProcesses(trace)) {
        for (const auto& [name, value] : process.versions)
            add(std::string(property::kVersionPrefix) + name, value);
        for (const auto& [name, value] : process.variables)
            add(std::string(property::kVariablePrefix) + name, value);
    }
    std::size_t used = 0;
    for (const DeviceFacts& device : listDevices(trace)) {
        if (!device.used) continue;
        ++used;
        const Track& track = trace.track(device.track);
        add("device", track.name);
        add("api", device.api);
        add(property::kDriverVersion, device.driverVersion);
        if (const auto found = track.properties.find(property::kArchitecture);
            found != track.properties.end())
            add(property::kArchitecture, found->second);
    }
    add("devices used", std::to_string(used));
    for (const Program& program : trace.programs()) add("build options", program.options);

    Properties settings;
    for (const auto& [name, all] : values) settings[name] = fmt::to_string(fmt::join(all, ", "));
    return settings;
}

std::vector<SettingChange> compareSettings(const Trace& before, const Trace& after) {
    std::map<std::string, SettingChange> all;
    for (const auto& [name, value] : listSettings(before)) all[name] = {name, value};
    for (const auto& [name, value] : listSettings(after))
        all.try_emplace(name, name).first->second.after = value;
    std::vector<SettingChange> changes;
    for (auto& [name, setting] : all) {
        if (setting.before != setting.after) changes.push_back(std::move(setting));
    }
    return changes;
}

}  // namespace lanescope
