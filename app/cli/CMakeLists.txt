add_executable(lanescope
    command_line.cpp emulate_command.cpp main.cpp output.cpp record_command.cpp run_program.cpp window_commands.cpp)
target_link_libraries(lanescope PRIVATE lanescope_collector lanescope_launcher CLI11::CLI11)
# Parsing a dozen words gains nothing from optimising CLI11, which takes long.
set_source_files_properties(command_line.cpp PROPERTIES
    COMPILE_DEFINITIONS "LANESCOPE_VERSION=\"${PROJECT_VERSION}\"" COMPILE_OPTIONS -O0)
