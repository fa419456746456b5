# run.sh uses it; CTest does not.
add_executable(piglit_runner piglit_file.cpp piglit_runner.cpp)
set_target_properties(piglit_runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
target_compile_options(piglit_runner PRIVATE -O0)
target_link_libraries(piglit_runner PRIVATE lanescope_replay lanescope_compile)
