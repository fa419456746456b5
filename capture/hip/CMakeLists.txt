add_executable(lanescope_hip_generator generator/generator.cpp generator/table.cpp)
target_include_directories(lanescope_hip_generator PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(lanescope_hip_generator PRIVATE -O0)
set_target_properties(lanescope_hip_generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

set(generated "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")
add_custom_command(
    OUTPUT "${generated}/hip_functions.h" "${generated}/hip_wrappers.cpp" "${generated}/hip_symbols.inc"
    COMMAND lanescope_hip_generator "${CMAKE_CURRENT_SOURCE_DIR}/hip_functions.txt" "${generated}"
    DEPENDS lanescope_hip_generator hip_functions.txt VERBATIM)
add_library(lanescope_hip_table INTERFACE "${generated}/hip_functions.h" "${generated}/hip_symbols.inc")
target_include_directories(lanescope_hip_table INTERFACE "${generated}")

add_library(lanescope_hip_recorder MODULE
    call.cpp code_objects.cpp definitions.cpp device_memory.cpp dump.cpp dump_gate.cpp event_timer.cpp
    graph_hooks.cpp hsa_loader.cpp kernels.cpp launch_hooks.cpp lookup.cpp registered_bundle.cpp runtime.cpp
    streams.cpp ticket_slot.cpp timing.cpp tracer.cpp "${generated}/hip_wrappers.cpp")
set_target_properties(lanescope_hip_recorder PROPERTIES OUTPUT_NAME lanescope-hip
                      LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_libraries(lanescope_hip_recorder PRIVATE lanescope_hip_table lanescope_spool lanescope_codeobject
                      ${CMAKE_DL_LIBS})
# A guest must not choose the C++ library for its host, nor bind lazily in the middle of a timed call.
target_link_options(lanescope_hip_recorder PRIVATE -static-libstdc++ -static-libgcc
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" LINKER:-Bsymbolic,-z,now,-z,defs)
# The program's unwinder may pass through the wrappers, and cannot run clean-ups made for our private one.
set_source_files_properties("${generated}/hip_wrappers.cpp" PROPERTIES COMPILE_OPTIONS -fno-exceptions)
# Its dlsym must end in a jump in every kind of build.
set_source_files_properties(lookup.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")
