# Every library that the build looks for. packaging/dependencies.txt names their Debian packages.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(Sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET libxxhash)
find_path(LANESCOPE_PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
pkg_check_modules(Yaml REQUIRED IMPORTED_TARGET yaml-cpp)
pkg_check_modules(Edit REQUIRED IMPORTED_TARGET libedit)

# LLVM's package accepts only its exact major version, so llvm-config says where to look.
find_program(LANESCOPE_LLVM_CONFIG NAMES llvm-config-19 llvm-config-20 llvm-config-21 llvm-config-22 llvm-config
             REQUIRED)
execute_process(COMMAND "${LANESCOPE_LLVM_CONFIG}" --cmakedir OUTPUT_VARIABLE llvm_cmake_dir
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(LLVM REQUIRED CONFIG PATHS "${llvm_cmake_dir}" NO_DEFAULT_PATH)
if(LLVM_VERSION_MAJOR LESS 19)
    message(FATAL_ERROR "Lanescope needs LLVM 19 or newer, and found ${LLVM_PACKAGE_VERSION}. "
                        "Name a newer one with -DLANESCOPE_LLVM_CONFIG=PATH.")
endif()

# Static, because the emulated GPU shares a process with the other LLVM that the HIP runtime loads.
add_library(lanescope_llvm INTERFACE)
target_include_directories(lanescope_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(lanescope_llvm INTERFACE LLVMAMDGPUDisassembler LLVMAMDGPUDesc LLVMAMDGPUInfo
                      LLVMDebugInfoDWARF LLVMSymbolize LLVMObject LLVMDemangle)

if(NOT LANESCOPE_CAPTURE_ONLY)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport)
    find_library(LANESCOPE_QCUSTOMPLOT NAMES QCustomPlotQt6 qcustomplot-qt6 REQUIRED)
endif()

if(LANESCOPE_TESTS)
    find_package(GTest REQUIRED)
    find_package(benchmark REQUIRED)
    find_package(Qt6 REQUIRED COMPONENTS Test)
endif()
