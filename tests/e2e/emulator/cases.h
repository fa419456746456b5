#pragma once

// What the test programs share. Each runs the one case that its first argument names.

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <vector>

inline void require(bool condition, const char* what, int line) {
    if (condition) return;
    std::printf("line %d failed: %s\n", line, what);
    std::exit(1);
}

inline void requireSuccess(hipError_t error, int line) {
    require(error == hipSuccess, hipGetErrorName(error), line);
}

#define REQUIRE(...) require((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define HIP(...) requireSuccess((__VA_ARGS__), __LINE__)

template <class T>
T* deviceArray(std::size_t count) {
    T* array = nullptr;
    HIP(hipMalloc(&array, count * sizeof(T)));
    return array;
}

template <class T>
T* upload(const std::vector<T>& values) {
    T* array = deviceArray<T>(values.size());
    HIP(hipMemcpy(array, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
    return array;
}

template <class T>
std::vector<T> download(const T* array, std::size_t count) {
    std::vector<T> values(count);
    HIP(hipMemcpy(values.data(), array, count * sizeof(T), hipMemcpyDeviceToHost));
    return values;
}

/// first, first + step, ...
inline std::vector<int> sequence(std::size_t count, int first = 0, int step = 1) {
    std::vector<int> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = first + step * static_cast<int>(i);
    return values;
}

struct Case {
    const char* name;
    void (*run)();
};

/// The program's second argument.
inline const char* caseArgument = nullptr;

/// Prints "done" if the case returns.
inline int runCase(int argc, char** argv, std::initializer_list<Case> cases) {
    caseArgument = argc > 2 ? argv[2] : nullptr;
    for (const Case& each : cases) {
        if (argc < 2 || std::strcmp(argv[1], each.name) != 0) continue;
        each.run();
        std::puts("done");
        return 0;
    }
    std::puts("no such case");
    return 2;
}
