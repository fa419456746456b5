lanescope_function_table(hip SOURCES generator.cpp TABLE hip_functions.txt
                         OUTPUTS hip_functions.h hip_wrappers.cpp hip_symbols.inc)

lanescope_recorder_part(hip
    SOURCES backlog.cpp batch_times.cpp call.cpp code_objects.cpp device_memory.cpp devices.cpp dump.cpp
            event_timer.cpp graph_hooks.cpp graph_nodes.cpp hsa_loader.cpp kernels.cpp launch_hooks.cpp lookup.cpp
            node_copies.cpp registered_bundle.cpp runtime.cpp scanner.cpp streams.cpp substitutes.cpp ticket_slot.cpp
            timing.cpp tracer.cpp virtual_memory.cpp
            "${LANESCOPE_GENERATED}/hip_wrappers.cpp"
    EXPORTS hip* __hip* _Z2*hip* _ZN8hip_impl* hsa_*
    LIBRARIES lanescope_hip_table lanescope_codeobject)
# The program's unwinder may pass through the wrappers, and cannot run clean-ups made for our private one.
set_source_files_properties("${LANESCOPE_GENERATED}/hip_wrappers.cpp" PROPERTIES COMPILE_OPTIONS -fno-exceptions)
