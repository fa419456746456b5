#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

#include "core/base/error.h"

namespace lanescope::runtimes {

/// A GPU runtime. It stays loaded, since its threads do not end.
class Library {
public:
    /// The first of these that loads. Throws Error with `whenMissing`.
    Library(const std::vector<std::string>& names, const char* whenMissing) {
        for (const std::string& name : names) {
            m_handle = ::dlopen(name.c_str(), RTLD_LAZY);
            if (m_handle) return;
        }
        throw Error(whenMissing);
    }

    void* find(const char* name) const { return ::dlsym(m_handle, name); }

    /// Throws Error if it is missing.
    template <typename Function>
    Function* function(const char* name) const {
        if (void* found = find(name)) return reinterpret_cast<Function*>(found);
        throw Error(std::string("The GPU's runtime has no function ") + name + "; install a newer one.");
    }

private:
    void* m_handle = nullptr;
};

}  // namespace lanescope::runtimes
