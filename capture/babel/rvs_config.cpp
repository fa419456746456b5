#include "capture/babel/rvs_config.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"
#include "core/base/text.h"

namespace lanescope::babel {
namespace {

/// A fault at a place in the file.
[[noreturn]] void refuse(const YAML::Node& node, const std::string& sentence) {
    throw YAML::Exception(node.Mark(), sentence);
}

class ActionReader {
public:
    explicit ActionReader(const YAML::Node& node) : m_node(node) {}

    RvsAction read() {
        constexpr std::uint64_t kTenYearsInMs = 320'000'000'000;
        RvsAction action{.name = text("name").value_or("babel")};
        text("module");
        action.gpuIds = numbers("device");
        action.deviceNumbers = numbers("device_index");
        action.isParallel = flag("parallel").value_or(false);
        action.count = number("count").value_or(1);
        action.wait = std::chrono::milliseconds(number("wait", 0, kTenYearsInMs).value_or(0));
        action.usesMebibytes = flag("mibibytes").value_or(false);
        action.printsCsv = flag("o/p_csv").value_or(false);

        TestPlan& plan = action.plan;
        plan.elements = number("array_size");
        plan.iterations = number("num_iter");
        if (const auto ms = number("duration", 0, kTenYearsInMs); ms > 0U)
            plan.duration = std::chrono::milliseconds(*ms);
        plan.groupSize = number("tb_size");
        plan.words = number("dwords_per_lane");
        plan.chunks = number("chunks_per_block");
        plan.data = data();
        plan.kernels = kernels();
        if (flag("sustained") == true) plan.order = TestPlan::Order::Sustained;
        const std::uint64_t type = number("test_type", 1, 4).value_or(1);
        plan.isFloat = type % 2 == 1;
        if (type > 2) {
            plan.kernels = {Kernel::Triad};
            plan.order = TestPlan::Order::WholeLoop;
        }
        try {
            if (const auto accesses = text("nontemporal")) setNontemporal(plan, *accesses);
            requireValid(plan);
        } catch (const Error& error) {
            refuse(m_node, error.what());
        }
        return action;
    }

    std::vector<std::string> unknownKeys() const {
        std::vector<std::string> keys;
        for (const auto& entry : m_node) {
            if (!m_read.contains(entry.first.Scalar())) keys.push_back(entry.first.Scalar());
        }
        return keys;
    }

private:
    std::optional<std::string> text(const std::string& key) {
        m_read.insert(key);
        const YAML::Node value = m_node[key];
        if (!value) return std::nullopt;
        if (!value.IsScalar()) refuse(value, fmt::format("'{}' needs one value.", key));
        return value.Scalar();
    }

    std::optional<std::uint64_t> number(const std::string& key, std::uint64_t least = 0,
                                        std::uint64_t most = UINT64_MAX) {
        const std::optional<std::string> digits = text(key);
        if (!digits) return std::nullopt;
        const std::optional<std::uint64_t> value = parseNumber(*digits);
        if (value && *value >= least && *value <= most) return value;
        refuse(m_node[key],
               fmt::format("'{}' must be a whole number{}, and is '{}'.", key,
                           least > 0 || most < 10 ? fmt::format(" from {} to {}", least, most) : "",
                           elided(*digits, 40)));
    }

    std::optional<bool> flag(const std::string& key) {
        const std::optional<std::string> word = text(key);
        bool value = false;
        if (word && !YAML::convert<bool>::decode(m_node[key], value))
            refuse(m_node[key],
                   fmt::format("'{}' must be true or false, and is '{}'.", key, elided(*word, 40)));
        return word ? std::optional(value) : std::nullopt;
    }

    /// "all", or numbers with spaces between.
    std::vector<std::uint64_t> numbers(const std::string& key) {
        const std::string all = text(key).value_or("all");
        std::vector<std::uint64_t> values;
        std::istringstream words(all == "all" ? "" : all);
        for (std::string word; words >> word;) {
            const std::optional<std::uint64_t> value = parseNumber(trimmed(word, ","));
            if (!value)
                refuse(m_node[key],
                       fmt::format("'{}' must be all, or numbers, and is '{}'.", key, elided(all, 40)));
            values.push_back(*value);
        }
        return values;
    }

    TestPlan::Data data() {
        const std::string word = text("data_init").value_or("default");
        if (word == "default") return TestPlan::Data::Constant;
        if (word == "zero_init") return TestPlan::Data::Zero;
        if (isOneOf(word, {"cpu_norm_dist", "gpu_norm_dist"})) return TestPlan::Data::Normal;
        refuse(m_node["data_init"],
               "'data_init' must be default, zero_init, cpu_norm_dist or gpu_norm_dist.");
    }

    /// Newer files turn each on by name. Older ones give how many of the classic five, and of Read and Write.
    std::vector<Kernel> kernels() {
        using enum Kernel;
        const std::optional<std::uint64_t> classic = number("subtest", 0, 5);
        const std::optional<std::uint64_t> plain = number("rwtest", 0, 2);
        std::vector<Kernel> named;
        bool namesAny = false;
        for (const auto& [key, kernel] : {std::pair("read", Read),
                                          {"write", Write},
                                          {"copy", Copy},
                                          {"mul", Mul},
                                          {"add", Add},
                                          {"triad", Triad},
                                          {"dot", Dot}}) {
            const std::optional<bool> isOn = flag(key);
            namesAny = namesAny || isOn.has_value();
            if (isOn == true) named.push_back(kernel);
        }
        if (namesAny) return named;
        constexpr std::array kPlain{Read, Write};
        constexpr std::array kClassic{Copy, Mul, Add, Triad, Dot};
        named.assign(kPlain.begin(), kPlain.begin() + plain.value_or(classic ? 0 : kPlain.size()));
        named.insert(named.end(), kClassic.begin(), kClassic.begin() + classic.value_or(kClassic.size()));
        return named;
    }

    const YAML::Node& m_node;
    std::set<std::string> m_read;
};

RvsConfig readActions(const YAML::Node& root) {
    RvsConfig config;
    if (!root.IsMap() || !root["actions"] || !root["actions"].IsSequence())
        refuse(root, "An RVS file has a list under 'actions'.");
    std::size_t others = 0;
    for (const YAML::Node& node : root["actions"]) {
        if (!node.IsMap() || !node["module"]) refuse(node, "Each action needs a 'module'.");
        if (node["module"].Scalar() != "babel") {
            ++others;
            continue;
        }
        ActionReader reader(node);
        const RvsAction& action = config.actions.emplace_back(reader.read());
        for (const std::string& key : reader.unknownKeys())
            config.warnings.push_back(fmt::format("The key '{}' of the action '{}' has no effect here.",
                                                  elided(key, 40), elided(action.name, 40)));
    }
    if (others > 0)
        config.warnings.push_back(
            fmt::format("Passed over {} of other modules than babel.", formatCount(others, "action")));
    return config;
}

/// Empty if the driver has no such GPU.
std::string pciAddressOf(std::uint64_t gpuId, const std::filesystem::path& nodes) {
    std::error_code absent;
    for (const auto& node : std::filesystem::directory_iterator(nodes, absent)) {
        std::uint64_t id = 0;
        if (!(std::ifstream(node.path() / "gpu_id") >> id) || id != gpuId) continue;
        std::map<std::string, std::uint64_t> properties;
        std::ifstream file(node.path() / "properties");
        for (std::string key; file >> key;) file >> properties[key];
        const std::uint64_t place = properties["location_id"];
        return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", properties["domain"], place >> 8 & 0xff,
                           place >> 3 & 0x1f, place & 7);
    }
    return {};
}

}  // namespace

RvsConfig readRvsConfig(const std::filesystem::path& path) {
    constexpr std::uintmax_t kLargestFile = 16 << 20;
    if (std::error_code unknown; std::filesystem::file_size(path, unknown) > kLargestFile && !unknown)
        throw Error(fmt::format("'{}' is over 16 MiB, and so is no RVS file.", path.string()));
    try {
        RvsConfig config = readActions(YAML::Load(std::string(asText(readFile(path)))));
        if (config.actions.empty())
            throw Error(fmt::format("'{}' has no action of the module babel.", path.string()));
        return config;
    } catch (const YAML::Exception& error) {
        throw Error(fmt::format("Cannot use '{}', at line {}: {}{}", path.string(),
                                std::max(error.mark.line, 0) + 1, error.msg,
                                error.msg.ends_with('.') ? "" : "."));
    }
}

std::vector<DeviceFacts> devicesOf(const RvsAction& action, const std::vector<DeviceFacts>& all,
                                   const std::filesystem::path& nodes) {
    std::set<std::uint64_t> byId;
    for (const std::uint64_t id : action.gpuIds) {
        const std::string address = pciAddressOf(id, nodes);
        const auto found = std::ranges::find_if(all, [&](const DeviceFacts& device) {
            return !address.empty() && std::ranges::equal(device.pciAddress, address, {}, toLower);
        });
        if (found == all.end())
            throw Error(
                fmt::format("The action '{}' names the GPU id {}, which this machine lacks; use 'device: "
                            "all' with device_index, or --device.",
                            action.name, id));
        byId.insert(found->number);
    }
    for (const std::uint64_t number : action.deviceNumbers) {
        if (number >= all.size())
            throw Error(fmt::format(
                "The action '{}' names device {}, and there {}.", action.name, number,
                all.size() == 1 ? "is only device 0" : fmt::format("are devices 0 to {}", all.size() - 1)));
    }
    std::vector<DeviceFacts> chosen;
    std::ranges::copy_if(all, std::back_inserter(chosen), [&](const DeviceFacts& device) {
        return (byId.empty() || byId.contains(device.number)) &&
               (action.deviceNumbers.empty() || std::ranges::count(action.deviceNumbers, device.number) > 0);
    });
    if (chosen.empty())
        throw Error(fmt::format("No device matches both 'device' and 'device_index' of the action '{}'.",
                                action.name));
    return chosen;
}

}  // namespace lanescope::babel
