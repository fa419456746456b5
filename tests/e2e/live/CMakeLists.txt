add_executable(host_program host_program.cpp)
set_target_properties(host_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/programs")
target_compile_options(host_program PRIVATE -O0 -g)
lanescope_test(live SOURCES live_test.cpp LIBRARIES lanescope_console lanescope_live DEPENDS host_program lanescope)
