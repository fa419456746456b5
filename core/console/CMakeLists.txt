lanescope_library(console
    SOURCES apply_commands.cpp background_run.cpp breakpoint_commands.cpp command_table.cpp console.cpp context.cpp
            data_commands.cpp frames.cpp help_commands.cpp lane_filters.cpp location.cpp replay_commands.cpp
            run_commands.cpp source_commands.cpp stack_commands.cpp stop_report.cpp thread_commands.cpp words.cpp
    PUBLIC lanescope_base lanescope_lane_model PRIVATE lanescope_names)
