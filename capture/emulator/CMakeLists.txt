# The emulated GPU: a stand-in for AMD's HSA runtime, preloaded under the real HIP runtime.

find_path(LANESCOPE_HSA_INCLUDE_DIR hsa/hsa_ext_amd.h HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include REQUIRED)

add_library(lanescope_emulator SHARED
    agents.cpp copy_engine.cpp fault_report.cpp foreign_code.cpp gpu_model.cpp host_access_guard.cpp
    host_process.cpp hostcall_relay.cpp kernel_runner.cpp loader.cpp managed_memory.cpp memory.cpp pages.cpp
    queue.cpp runtime.cpp settings.cpp signal_handlers.cpp signals.cpp virtual_memory.cpp visible_gpus.cpp
    worker.cpp api/copies.cpp api/executables.cpp api/loader_extension.cpp api/managed_memory.cpp api/memory.cpp
    api/queues.cpp api/recorder_support.cpp api/signals.cpp api/system.cpp api/unmapping.cpp api/unsupported.cpp
    api/virtual_memory.cpp)
target_include_directories(lanescope_emulator SYSTEM PRIVATE "${LANESCOPE_HSA_INCLUDE_DIR}")
target_link_libraries(lanescope_emulator PRIVATE
    lanescope_codeobject_unpack lanescope_debuginfo lanescope_interpreter)

# The C++ library is static and hidden, like LLVM, because some ROCm releases bring a newer one of their own.
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(lanescope_emulator PRIVATE "LINKER:--version-script=${exports}" LINKER:--wrap=__cxa_atexit
                    LINKER:-z,nodelete)
set_target_properties(lanescope_emulator PROPERTIES
    OUTPUT_NAME hsa-runtime64 SUFFIX .so.1 LINK_DEPENDS "${exports}"
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/emulator")
lanescope_stand_alone(lanescope_emulator)
if(LANESCOPE_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # HSA is a C interface. Its callers pass an extension's values in the standard's enumerations, and declare its
    # functions with types of their own.
    get_target_property(interface lanescope_emulator SOURCES)
    list(FILTER interface INCLUDE REGEX "^api/")
    set_source_files_properties(${interface} PROPERTIES COMPILE_OPTIONS "-fno-sanitize=enum,function")
endif()
