#pragma once

// What recorded programs share. Each runs the scenario that its first argument names.

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#define CHECK(call) check(call, #call)
#define REQUIRE(condition) check((condition) ? 0 : 1, #condition)

inline void check(int status, const char* call) {
    if (status == 0) return;
    std::fprintf(stderr, "%s failed with %d\n", call, status);
    std::exit(1);
}

/// Tells the test an address or a count.
inline void report(const char* name, unsigned long long value) {
    std::printf("%s %llu\n", name, value);
    std::fflush(stdout);
}

inline void report(const char* name, const void* address) {
    report(name, reinterpret_cast<unsigned long long>(address));
}

/// The scenario's own argument, such as a path.
inline const char* parameter = "";

inline int runScenario(int argc, char** argv, const std::map<std::string, void (*)()>& scenarios) {
    if (argc > 2) parameter = argv[2];
    scenarios.at(argv[1])();
    return 0;
}
