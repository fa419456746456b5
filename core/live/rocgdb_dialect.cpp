// In ROCgdb a wave is a thread, and its target id says where it belongs.

#include <fmt/core.h>

#include "core/base/strings.h"
#include "core/live/dialect.h"
#include "core/live/mi_values.h"

namespace lanescope::live {
namespace {

constexpr std::string_view kWave = "AMDGPU Wave ";

/// "1:2:3" from "AMDGPU Wave 1:2:3:4 (0,0,0)/0".
std::string_view dispatchOf(std::string_view targetId) {
    const std::string_view numbers = textAfter(targetId, kWave);
    return numbers.substr(0, numbers.rfind(':'));
}

void readPosition(std::string_view targetId, WaveInfo& wave) {
    wave.group = dim3In(textAfter(targetId, "("));
    wave.indexInGroup = dim3In(textAfter(targetId, ")/")).x;
}

class RocgdbDialect final : public Dialect {
public:
    using Dialect::Dialect;

    void describeLaunch(const WaveInfo& wave, LaunchShape& shape) override {
        const auto reply = process().tryAsking("-dispatch-info");
        if (!reply) return;
        for (const MiValue& dispatch : reply->results["dispatches"].items) {
            if (!contains(dispatch["target-id"].text, fmt::format(" {} ", dispatchOf(wave.targetId))))
                continue;
            const Dim3 items = dim3In(dispatch["grid"].text, 1);
            const auto groups = [](std::uint32_t count, std::uint32_t size) {
                return size == 0 || count == 0 ? 0 : (count - 1) / size + 1;
            };
            shape.block = dim3In(dispatch["workgroup"].text, 1);
            shape.grid = {groups(items.x, shape.block.x), groups(items.y, shape.block.y),
                          groups(items.z, shape.block.z)};
            const auto symbol = process().tryAsking(
                "-interpreter-exec console " +
                quoteForMi(fmt::format("info symbol {:#x}", dispatch["kernel-function"].number())));
            if (symbol && contains(symbol->text, " in section "))
                shape.kernel = symbol->text.substr(0, symbol->text.find(" in section "));
        }
    }

    ThreadNumber threadAt(Dim3 group, std::uint32_t index, const WaveInfo& sibling) override {
        const MiValue reply = process().ask("-thread-info").results;
        for (const MiValue& thread : reply["threads"].items) {
            WaveInfo wave;
            const std::string& id = thread["target-id"].text;
            readPosition(id, wave);
            if (id.starts_with(kWave) && dispatchOf(id) == dispatchOf(sibling.targetId) &&
                wave.group == group && wave.indexInGroup == index)
                return thread["id"].number();
        }
        throw Error(fmt::format("Wave {} of work-group ({},{},{}) is not on the GPU now.", index, group.x,
                                group.y, group.z));
    }

    std::string commandFor(Subject subject, std::string_view arguments) const override {
        return fmt::format("info {} {}", toText(subject), arguments);
    }

private:
    WaveInfo readWave(ThreadNumber thread) override {
        WaveInfo info = Dialect::readWave(thread);
        if (!info.targetId.starts_with(kWave)) return info;
        readPosition(info.targetId, info);
        forgetSelection();
        const MiValue reply = process().ask(fmt::format("-lane-info --thread {}", thread)).results;
        for (const MiValue& lane : reply["lanes"].items) {
            const std::string& state = lane["state"].text;
            const std::string& id = lane["target-id"].text;
            const std::string_view item = textAfter(id, "[");
            if (info.lanes.size() == 64) break;
            info.lanes.push_back(
                {state == "A"   ? LaneState::Active
                 : state == "I" ? LaneState::Inactive
                 : state == "R" ? LaneState::Running
                                : LaneState::Unused,
                 state == "U" || contains(item, "?") ? std::nullopt : std::optional(dim3In(item)), id});
            if (state != "U") info.usedLanes = static_cast<std::uint32_t>(info.lanes.size());
        }
        return info;
    }

    void selectLane(ThreadNumber thread, std::uint32_t lane) override {
        process().ask(wave(thread).isHostThread() ? fmt::format("-thread-select {}", thread)
                                                  : fmt::format("-thread-select -l {} {}", lane, thread));
    }
};

}  // namespace

std::unique_ptr<Dialect> makeRocgdbDialect(DebuggerProcess& process) {
    return std::make_unique<RocgdbDialect>(process);
}

}  // namespace lanescope::live
