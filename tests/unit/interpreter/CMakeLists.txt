lanescope_library(test_device SOURCES test_device.cpp
                  PUBLIC lanescope_interpreter lanescope_codeobject lanescope_test_support)

set(code_objects)
foreach(level O0 O1 O2 O3)
    # Without contraction, the host and the GPU round the same operations.
    lanescope_code_object(lane_programs_${level} SOURCE kernels/lane_programs.hip OPTIONS -${level} -ffp-contract=off)
    lanescope_code_object(cooperation_${level} SOURCE kernels/cooperation.hip OPTIONS -${level})
    list(APPEND code_objects code_lane_programs_${level} code_cooperation_${level})
endforeach()

lanescope_test(interpreter SOURCES cooperation_test.cpp differential_test.cpp instruction_test.cpp snippet.cpp
               LIBRARIES lanescope_test_device DEPENDS ${code_objects})
target_compile_options(test_interpreter PRIVATE -ffp-contract=off)
set_source_files_properties(snippet.cpp PROPERTIES COMPILE_DEFINITIONS
                            "LANESCOPE_ASSEMBLER=\"${LLVM_TOOLS_BINARY_DIR}/llvm-mc\"")

# The same tests, where the C library hides the host's wider vector instructions.
add_test(NAME interpreter.WithoutAvx2 COMMAND test_interpreter --gtest_filter=Instructions.*:*/O3)
set_tests_properties(interpreter.WithoutAvx2 PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2)
