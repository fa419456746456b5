#pragma once

// Finds the functions of the runtimes that the program brought, however they were loaded. The recorder never
// loads one itself.
//
// Programs that look functions up at run time would go round the wrappers, so dlsym is interposed too, and
// asks each API.

#include <initializer_list>
#include <optional>
#include <string_view>

namespace lanescope::guest {

/// The C library's dlsym.
using SymbolLookup = void* (*)(void* handle, const char* name) noexcept;
SymbolLookup systemDlsym();

/// The definition that ours hides, or else the one in a privately loaded library whose file name starts with
/// one of `stems`. Its library stays loaded from then on.
void* findHiddenSymbol(const char* name, std::initializer_list<std::string_view> stems);

/// Whether it lies in the recorder.
bool isOwnAddress(const void* address);

/// Keeps the library that holds `address` loaded, for when the address is kept too.
void pinLibraryOf(const void* address);

/// An API's answer to dlsym, or nothing if the C library's stands. It is asked about every name in every
/// process, before any constructor and inside allocators, so it must be quick to decline. One that answers is
/// asked a second time.
using LookupAnswer = std::optional<void*> (*)(void* handle, const char* name);

}  // namespace lanescope::guest

/// Has dlsym ask `answer`. The linker gathers these, so that nothing has to run when the library is loaded.
#define LANESCOPE_ANSWERS_LOOKUPS(answer)           \
    [[gnu::section("lanescope_lookups"), gnu::used, \
      gnu::retain]] static constinit ::lanescope::guest::LookupAnswer lookupAnswer = answer
