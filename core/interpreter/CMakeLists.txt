lanescope_library(interpreter
    SOURCES
        address_map.cpp binder.cpp code_cache.cpp dispatch.cpp dispatch_run.cpp dual_issue.cpp executor.cpp
        global_wave_sync.cpp host_vectors.cpp instruction_set.cpp kernel_descriptor.cpp region_cache.cpp scheduler.cpp wave.cpp
        work_group.cpp
        instructions/atomics.cpp instructions/control.cpp instructions/cross_lane.cpp instructions/data_share.cpp
        instructions/dpp.cpp instructions/float_math.cpp instructions/global_memory.cpp instructions/hardware_registers.cpp
        instructions/lane_memory.cpp instructions/matrix.cpp instructions/one_lane_access.cpp
        instructions/private_memory.cpp instructions/scalar_alu.cpp instructions/scalar_memory.cpp
        instructions/shared_memory.cpp instructions/vector_binding.cpp instructions/vector_comparisons.cpp
        instructions/vector_conversions.cpp instructions/vector_execution.cpp instructions/vector_floats.cpp
        instructions/vector_integers.cpp instructions/vector_memory.cpp instructions/wave_matrix.cpp
    PUBLIC lanescope_isa Threads::Threads)

# Results must not depend on whether the host can fuse a multiply and an add. The other flags change no result,
# and let loops over lanes be vectorised.
target_compile_options(lanescope_interpreter PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
                       $<$<CXX_COMPILER_ID:GNU>:-ftree-vectorize -fpeel-loops>)
if(LANESCOPE_OLD_LIBC)
    set_source_files_properties(host_vectors.cpp PROPERTIES COMPILE_DEFINITIONS LANESCOPE_OLD_LIBC)
endif()
