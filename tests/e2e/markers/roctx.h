#pragma once

// ROCTX as the test programs see it. Debian packages neither its headers nor its libraries.

#include <cstdint>

extern "C" {
void roctxMarkA(const char* text);
int roctxRangePushA(const char* text);
int roctxRangePop();
std::uint64_t roctxRangeStartA(const char* text);
void roctxRangeStop(std::uint64_t id);
int roctxProfilerPause(std::uint64_t thread);
int roctxProfilerResume(std::uint64_t thread);
int roctxNameOsThread(const char* name);
int roctxNameHipDevice(const char* name, int device);
int roctxNameHipStream(const char* name, const void* stream);
}
