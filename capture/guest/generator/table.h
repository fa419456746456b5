#pragma once

// An API's table of functions, parsed. In the file, a line indented by eight spaces continues the line
// before, and one that starts with # is a comment.
//
// Types. Any type that ends in * is a pointer, except `const char*`, which is text.
//     KIND TYPE, ...                     types that are passed as a number of this kind, such as uint32
//     enum TYPE PREFIX: NAME[=N], ...    32 bits; the numbers count on from 0, as in C
//     flags TYPE PREFIX: NAME=N, ...     64 bits, or 32 with `flags32`
//     struct TYPE CLASS: TYPE NAME, ...  passed by value as CLASS, and recorded field by field
//     bytes TYPE CLASS: SIZE             passed by value as CLASS, and recorded as it is
//
// Functions are written as in C. One that returns an enum returns its error code. Parameters can also be:
//     out T x        a `T* x` through which the call stores one T
//     status T x     a `T* x`, which may be null, through which the call stores its error code
//     T[n] x         a `const T* x` to as many elements as the parameter n says, or the number n; they are
//                    recorded as a list if each has 64 bits, and otherwise as bytes, as void's are
//     T[0] x         a `const T* x` to 64-bit keys and values, which end at the key 0
//
// Beneath a function may stand:
//     hook EXPRESSION    what else to record: a hook (hook.h), made from the parameters; there may be
//                        several, and one that refers to a parameter can change it for the runtime
//     also SYMBOL        the same function under another symbol; with _spt, on the per-thread default stream
//     only SYMBOL        the one symbol that it is exported as
//     through FUNCTION   is called in place of the runtime's function
//     reports            the code that it returns is an earlier call's
//     implicit           the compiler calls it when a program starts or ends
//     trivial            it is left out by default

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace lanescope::guest::generator {

struct Parameter {
    std::string type;
    std::string name;
    bool out = false;
    bool status = false;
    /// For an array, the parameter that counts its elements.
    std::string count;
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
    /// Within a C structure. 0 if it follows from the size.
    std::size_t alignment = 0;
};

struct Enumeration {
    std::string name;
    std::vector<std::pair<std::string, std::int64_t>> enumerators;
};

struct Function {
    std::string name;
    std::string result;
    std::vector<Parameter> parameters;
    std::vector<std::string> hooks;
    std::string through;
    bool reports = false;
    bool perThread = false;
    bool implicit = false;
    bool trivial = false;
    /// The API's own attributes, with the rest of their lines.
    std::map<std::string, std::string> attributes;
};

struct Table {
    std::map<std::string, Type> types;
    std::vector<Enumeration> enumerations;
    /// By exported symbol.
    std::map<std::string, Function> functions;

    /// Throws std::runtime_error for a type that the table does not declare.
    const Type& type(const std::string& name) const;
};

/// Throws std::runtime_error, quoting the line. `attributes` are those that the API adds to the syntax.
Table readTable(const std::string& path, const std::set<std::string>& attributes = {});

}  // namespace lanescope::guest::generator
