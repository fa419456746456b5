#pragma once

// HIP's module functions and CUDA's driver functions differ in little but their names.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "capture/runtimes/library.h"
#include "core/trace/capture_info.h"

namespace lanescope::runtimes {

/// Where HIP's runtime is looked for, in that order.
std::vector<std::string> hipLibraryNames();

class Runtime {
public:
    /// Throws Error if it is not installed.
    static const Runtime& of(Api api);

    /// The HIP runtime that a library is linked to.
    static Runtime hipIn(Library library) { return {true, library}; }

    /// The same thing in the two APIs.
    template <typename Item>
    struct Both {
        Item hip;
        Item cuda;
    };
    using Name = Both<const char*>;

    bool isHip() const { return m_isHip; }
    const Library& library() const { return m_library; }

    /// The arguments must have the very types of the parameters.
    template <typename... Arguments>
    auto* function(Name name) const {
        return m_library.function<int(Arguments...)>(pick(name));
    }

    template <typename... Arguments>
    int attempt(Name name, Arguments... arguments) const {
        return function<Arguments...>(name)(arguments...);
    }

    template <typename... Arguments>
    void call(Name name, Arguments... arguments) const {
        check(attempt(name, arguments...), name);
    }

    void check(int status, Name name) const {
        if (status != 0) throw Error(fmt::format("{} failed with {}.", pick(name), nameOf(status)));
    }

    std::string nameOf(int status) const {
        const char* name = nullptr;
        if (m_isHip) name = m_library.function<const char*(int)>("hipGetErrorName")(status);
        if (!m_isHip) attempt({"", "cuGetErrorName"}, status, &name);
        return name ? name : fmt::format("error {}", status);
    }

    std::uint32_t attribute(Both<int> which, int device) const {
        int value = 0;
        attempt({"hipDeviceGetAttribute", "cuDeviceGetAttribute"}, &value, pick(which), device);
        return static_cast<std::uint32_t>(std::max(value, 0));
    }

    /// Starts the runtime. Throws Error if it finds no GPU; `remedy` then follows for HIP.
    int countDevices(std::string_view remedy) const;
    /// Makes it this thread's. For CUDA, that retains its primary context.
    void useDevice(int device) const;
    /// Such as "gfx90a:sramecc+:xnack-".
    std::string hipTargetOf(int device) const;

    std::string text(Name name, int device) const {
        std::array<char, 256> text{};
        attempt(name, text.data(), static_cast<int>(text.size() - 1), device);
        return text.data();
    }

private:
    Runtime(bool isHip, Library library) : m_isHip(isHip), m_library(library) {}

    template <typename Item>
    Item pick(Both<Item> both) const {
        return m_isHip ? both.hip : both.cuda;
    }

    bool m_isHip;
    Library m_library;
};

}  // namespace lanescope::runtimes
