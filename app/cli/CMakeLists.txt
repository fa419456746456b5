add_executable(lanescope
    analysis_commands.cpp analysis_json.cpp args_command.cpp babel_command.cpp babel_options.cpp babel_output.cpp
    buffer_command.cpp captures.cpp check_command.cpp collectives_commands.cpp collectives_json.cpp command_line.cpp
    convert_command.cpp data_differences.cpp doctor_command.cpp emulate_command.cpp extract_command.cpp
    help_files.cpp lanes_command.cpp long_work.cpp main.cpp output.cpp overhead_command.cpp
    prompt.cpp record_command.cpp record_options.cpp recording_command.cpp replay_command.cpp run_program.cpp
    source_command.cpp summary_command.cpp summary_facts.cpp time_option.cpp window_commands.cpp)
target_link_libraries(lanescope PRIVATE
    lanescope_analysis lanescope_arguments lanescope_babel lanescope_checks lanescope_collective_replay
    lanescope_collector lanescope_console
    lanescope_device_replay lanescope_doctor lanescope_export lanescope_extract lanescope_import lanescope_lanes
    lanescope_launcher lanescope_live lanescope_names lanescope_overhead lanescope_remote lanescope_report
    lanescope_selftest CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::Edit)
# The commands only pass on what the libraries have worked out, and JSON's templates take long to optimise.
target_compile_options(lanescope PRIVATE $<$<CONFIG:Release>:-O1>)
# It must run on machines with an older C++ library, or none.
lanescope_stand_alone(lanescope)
add_custom_command(TARGET lanescope POST_BUILD COMMAND lanescope --write-help-files "${PROJECT_BINARY_DIR}/share" VERBATIM)
add_dependencies(lanescope lanescope_emulator lanescope_recorder)
# Parsing a dozen words gains nothing from optimising CLI11, which takes long.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(command_line.cpp doctor_command.cpp PROPERTIES
    COMPILE_DEFINITIONS "LANESCOPE_VERSION=\"${PROJECT_VERSION}\"")
