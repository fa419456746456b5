lanescope_function_table(nccl SOURCES generator.cpp TABLE nccl_functions.txt
                         OUTPUTS nccl_functions.h nccl_wrappers.cpp)

lanescope_recorder_part(nccl
    SOURCES communicators.cpp libraries.cpp steps.cpp "${LANESCOPE_GENERATED}/nccl_wrappers.cpp"
    EXPORTS nccl*
    LIBRARIES lanescope_nccl_table)
# The program's unwinder may pass through the wrappers, and cannot run clean-ups made for our private one.
set_source_files_properties("${LANESCOPE_GENERATED}/nccl_wrappers.cpp" PROPERTIES COMPILE_OPTIONS -fno-exceptions)
