find_path(LANESCOPE_OPENCL_HEADERS CL/cl_icd.h)
if(NOT LANESCOPE_OPENCL_HEADERS)
    message(FATAL_ERROR "The OpenCL headers are missing: install opencl-c-headers.")
endif()

lanescope_function_table(opencl SOURCES generator.cpp TABLE opencl_functions.txt
                         OUTPUTS opencl_functions.h opencl_wrappers.cpp opencl_symbols.inc)
target_include_directories(lanescope_opencl_table SYSTEM INTERFACE "${LANESCOPE_OPENCL_HEADERS}")

# The program's unwinder may pass through these, and cannot run clean-ups made for our private one.
set_source_files_properties("${LANESCOPE_GENERATED}/opencl_wrappers.cpp" PROPERTIES COMPILE_OPTIONS -fno-exceptions)
# Clang refuses a header's try block even where nothing uses it.
set_source_files_properties(callbacks.cpp unknown_functions.cpp PROPERTIES
    COMPILE_OPTIONS "$<IF:$<CXX_COMPILER_ID:Clang>,-fignore-exceptions,-fno-exceptions>")

lanescope_recorder_part(opencl
    SOURCES collecting_thread.cpp command_buffers.cpp device_clock.cpp devices.cpp enqueue.cpp events.cpp
            extensions.cpp queues.cpp routes.cpp running_commands.cpp ways_in.cpp work.cpp callbacks.cpp
            unknown_functions.cpp "${LANESCOPE_GENERATED}/opencl_wrappers.cpp"
    EXPORTS cl[A-Z]*
    LIBRARIES lanescope_opencl_table)

add_subdirectory(data)
