#pragma once

// A launch's arguments as a tree of typed values. All text in it comes from a file: pass it through
// printable() for a terminal.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/debuginfo/type.h"
#include "core/trace/launch.h"

namespace lanescope {

class Trace;

struct ArgumentValue {
    enum class Kind {
        Scalar,   ///< A number, a bool or an enumerator.
        Pointer,  ///< `scalar` is "0x...".
        Struct,   ///< Its children have names, each used once: an object in JSON.
        Array,    ///< Its children are "[0]", "[1]"...: an array in JSON.
        Raw,      ///< Its type's layout is not known. `scalar` is its bits as an unsigned number.
    };
    /// What was passed. The value of Local is a size in bytes.
    enum class Role {
        Unknown,
        Value,
        Pointer,
        Null,
        Buffer,
        SubBuffer,
        Image,
        Pipe,
        Svm,
        Local,
        Sampler,
        Queue
    };
    /// A string stands for what JSON has no number for: a pointer, "nan", "inf", "-inf", 128 bits in hex.
    /// A float is the shortest decimal that gives it back, so 0.1f is 0.1.
    using Scalar = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string>;

    struct Target {
        Allocation allocation;
        std::uint64_t offset = 0;
        /// What `allocation` is a view of, such as a sub-buffer's buffer.
        std::optional<Allocation> parent;
    };

    Kind kind = Kind::Raw;
    /// Each is empty where it is not known, which for a name happens only at the top. The parts of a struct
    /// whose layout is not known are named by their offsets: "+0", "+8".
    std::string name;
    std::string type;
    /// One line for people: "2.5", "0x7f00 (device allocation 2 + 64, of 4.00 KiB)", "{x = 1, y = 2}".
    std::string text;
    Scalar scalar;
    /// What a pointer points into.
    std::optional<Target> target;
    /// Its bytes in Launch::arguments.
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    std::vector<ArgumentValue> children;
    /// Known for arguments and for pointers.
    Role role = Role::Unknown;
    /// Of an OpenCL argument: "global const restrict", "read_only".
    std::string qualifiers;
    /// The type that a pointer points at. Null if it is not known.
    TypePtr pointee;
};

struct LaunchArguments {
    /// The best source that there was. Metadata comes from the code object or the driver.
    enum class Source { None, Metadata, MangledName, DebugInfo };

    std::vector<ArgumentValue> values;
    Source source = Source::None;
    /// With Source::None, why there are no values. Otherwise what is missing and how to get it, or empty.
    /// A whole sentence.
    std::string note;
    /// The types of the device globals, by their symbols. Null or empty where they are not known.
    std::shared_ptr<const std::map<std::string, TypePtr>> variables;
};

/// A value that has no parts.
struct ArgumentLeaf {
    const ArgumentValue* value = nullptr;
    std::uint32_t argument = 0;
    /// "box.data"; or, in an argument that has no name, "2" or "2+8".
    std::string path;
    bool isWholeArgument = false;
    bool isNamed = false;

    /// "argument 'box.data'", "argument 2+8".
    std::string title() const { return isNamed ? "argument '" + path + "'" : "argument " + path; }
};

std::vector<ArgumentLeaf> leavesOf(const LaunchArguments& arguments);

/// Reads the arguments of one trace's launches, and keeps the code objects that it read last. The trace must
/// outlive it. Threads may share it.
class ArgumentReader {
public:
    explicit ArgumentReader(const Trace& trace);
    ~ArgumentReader();
    ArgumentReader(const ArgumentReader&) = delete;
    ArgumentReader& operator=(const ArgumentReader&) = delete;

    /// An unreadable code object gives Source::None and a note, not an exception.
    LaunchArguments read(const Launch& launch) const;

private:
    class Cache;
    const Trace& m_trace;
    std::unique_ptr<Cache> m_cache;
};

/// "value", "sub-buffer", "svm" and so on. Empty if it is unknown.
std::string_view toText(ArgumentValue::Role role);

/// "device allocation 2", "buffer 3", "global 'table'".
std::string describeAllocation(const Allocation& allocation);

}  // namespace lanescope
