lanescope_library(replay
    SOURCES
        argument_names.cpp device_printf.cpp dispatch_setup.cpp hostcall.cpp kernel_code.cpp kernel_sources.cpp
        launch_run.cpp opencl_launch.cpp output_comparison.cpp pages.cpp prepared_launch.cpp replay.cpp runtime_memory.cpp
        saved_launch.cpp verdict.cpp
    PUBLIC lanescope_buffers lanescope_compile lanescope_debuginfo lanescope_interpreter
    PRIVATE lanescope_codeobject_unpack)
