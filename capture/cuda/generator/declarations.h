#pragma once

// The types that preprocessed C declares, as far as CUDA's headers need it. A tag and a typedef of one name
// count as one type, and the words `enum` and `struct` are dropped.

#include <cstdint>
#include <istream>
#include <map>
#include <string>
#include <vector>

namespace lanescope::cuda::generator {

struct Field {
    /// Such as "const void*".
    std::string type;
    std::string name;
    /// 0 unless it is an array.
    std::size_t elements = 0;
};

using Enumerators = std::vector<std::pair<std::string, std::int64_t>>;

struct Declarations {
    std::map<std::string, std::string> typedefs;
    std::map<std::string, Enumerators> enumerations;
    /// Only those that are a plain list of fields.
    std::map<std::string, std::vector<Field>> structures;

    /// What `type` stands for, once no typedef is left at its top.
    std::string resolve(std::string type) const;
};

/// Skips what it does not understand.
Declarations readDeclarations(std::istream& source);

}  // namespace lanescope::cuda::generator
