# Compiler and linker settings that every target shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
# Targets whose loops gain from -O3 ask for it themselves.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# The core libraries also end up in libraries preloaded into other people's programs.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The build tree has the shape of an installation, so programs find their parts in one way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/lanescope")

add_compile_options(-Wall -Wextra -Wshadow -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough
                    -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 reports overlapping copies in correct std::string code (GCC bug 105329).
    add_compile_options(-Wno-restrict)
endif()
if(LANESCOPE_WERROR)
    add_compile_options(-Werror)
endif()
add_link_options(LINKER:--as-needed LINKER:--gc-sections)

if(LANESCOPE_SANITIZE)
    include(Sanitizers)
endif()

# lld links the static LLVM many times faster than GNU ld.
if(EXISTS "${LLVM_TOOLS_BINARY_DIR}/ld.lld")
    # With threads, lld 19 can hang after it has reported an error.
    add_link_options("-B${LLVM_TOOLS_BINARY_DIR}" -fuse-ld=lld LINKER:--threads=1)
endif()

find_program(LANESCOPE_CCACHE ccache)
if(LANESCOPE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # With a base folder, checkouts in different places share their results.
    set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" "${LANESCOPE_CCACHE}")
endif()
