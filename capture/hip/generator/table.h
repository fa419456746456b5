#pragma once

// hip_functions.txt, parsed. That file explains its own syntax.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace lanescope::hip::generator {

struct Parameter {
    std::string type;
    std::string name;
    bool out = false;
};

struct Type {
    /// What stands for it in a wrapper.
    std::string cppType;
    /// An enumerator of ValueKind.
    std::string kind;
    std::size_t size = 0;
    /// From 1, in Table::enumerations; 0 for other types.
    std::size_t enumeration = 0;
    std::vector<Parameter> fields;
};

struct Enumeration {
    std::string name;
    std::vector<std::pair<std::string, std::int64_t>> enumerators;
};

struct Function {
    std::string name;
    std::string result;
    std::vector<Parameter> parameters;
    std::string hook;
    std::string through;
    bool reports = false;
    bool perThread = false;
};

struct Table {
    std::map<std::string, Type> types;
    std::vector<Enumeration> enumerations;
    /// By exported symbol.
    std::map<std::string, Function> functions;

    /// Throws std::runtime_error for a type that the table does not declare.
    const Type& type(const std::string& name) const;
};

/// Throws std::runtime_error, quoting the line.
Table readTable(const std::string& path);

}  // namespace lanescope::hip::generator
