lanescope_library(console
    SOURCES breakpoint_commands.cpp command_table.cpp console.cpp data_commands.cpp expression.cpp frames.cpp
            help_commands.cpp location.cpp run_commands.cpp source_commands.cpp thread_commands.cpp value.cpp
            words.cpp
    PUBLIC lanescope_base lanescope_lanes PRIVATE lanescope_names)
