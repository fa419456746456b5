lanescope_library(fuzz_targets
    SOURCES code_targets.cpp exercise.cpp file_targets.cpp targets.cpp text_targets.cpp
    PUBLIC lanescope_test_support
    PRIVATE lanescope_checks lanescope_clsource lanescope_codeobject_unpack lanescope_collector lanescope_console
            lanescope_export lanescope_import lanescope_lanes lanescope_live lanescope_replay lanescope_report
            lanescope_snippet)
# They only call the product.
target_compile_options(lanescope_fuzz_targets PRIVATE -O0)
lanescope_code_object(fuzz_console SOURCE ../e2e/console/source_kernels.hip OPTIONS -O0 -g)
add_dependencies(lanescope_fuzz_targets code_fuzz_console)

lanescope_test(fuzz SOURCES kept_inputs_test.cpp LIBRARIES lanescope_fuzz_targets)

if(LANESCOPE_SANITIZE MATCHES "fuzzer")
    add_executable(fuzzer fuzzer.cpp)
    set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
    target_link_libraries(fuzzer PRIVATE lanescope_fuzz_targets lanescope_raw_file)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
