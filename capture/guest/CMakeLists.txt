lanescope_library(generator SOURCES generator/output.cpp generator/table.cpp)
target_compile_options(lanescope_generator PUBLIC -O0)

lanescope_recorder_part(guest
    SOURCES backtrace.cpp loaded_modules.cpp process_facts.cpp python_stack.cpp
            call.cpp function_table.cpp hook.cpp lookup.cpp memory_map.cpp process.cpp physical_memory.cpp
            pointed_values.cpp switch.cpp thread_memory.cpp thread_names.cpp
            dump.cpp dump_gate.cpp dump_writer.cpp graph_capture.cpp graph_pieces.cpp kernel_names.cpp nan_watch.cpp
            reach.cpp region_contents.cpp scanner.cpp
    EXPORTS dlsym prctl pthread_setname_np
    LIBRARIES lanescope_content_hash lanescope_numbers)
# Its dlsym must end in a jump in every kind of build.
set_source_files_properties(lookup.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")
if(LANESCOPE_SANITIZE)
    set_source_files_properties(lookup.cpp PROPERTIES COMPILE_DEFINITIONS LANESCOPE_SANITIZED)
endif()
