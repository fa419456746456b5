lanescope_library(test_device SOURCES test_device.cpp
                  PUBLIC lanescope_interpreter lanescope_codeobject lanescope_test_support)
lanescope_library(snippet SOURCES snippet.cpp PUBLIC lanescope_interpreter lanescope_test_support)

set(code_objects)
foreach(level O0 O1 O2 O3)
    # Without contraction, the host and the GPU round the same operations.
    lanescope_code_object(lane_programs_${level} SOURCE kernels/lane_programs.hip OPTIONS -${level} -ffp-contract=off)
    lanescope_code_object(cooperation_${level} SOURCE kernels/cooperation.hip OPTIONS -${level})
    list(APPEND code_objects code_lane_programs_${level} code_cooperation_${level})
endforeach()

foreach(target gfx942 gfx1030 gfx1100 gfx1100_wave64)
    lanescope_code_for(${target} lane_programs_${target} SOURCE kernels/lane_programs.hip OPTIONS -O2 -ffp-contract=off)
    list(APPEND code_objects code_lane_programs_${target}.co)
endforeach()

lanescope_test(interpreter
               SOURCES architectures_test.cpp cooperation_test.cpp differential_test.cpp instruction_test.cpp
                       random_kernel.cpp random_test.cpp triton_test.cpp
               LIBRARIES lanescope_numbers lanescope_snippet lanescope_test_device DEPENDS ${code_objects})
target_compile_options(test_interpreter PRIVATE -ffp-contract=off)
set_source_files_properties(snippet.cpp PROPERTIES COMPILE_DEFINITIONS
                            "LANESCOPE_ASSEMBLER=\"${LLVM_TOOLS_BINARY_DIR}/llvm-mc\"")
set_source_files_properties(random_test.cpp PROPERTIES COMPILE_DEFINITIONS "LANESCOPE_CLANG=\"${LANESCOPE_CLANG}\"")

# The same tests, where the C library hides the host's wider vector instructions.
foreach(hidden AVX2 AVX512F)
    add_test(NAME interpreter.Without${hidden} COMMAND test_interpreter --gtest_filter=Instructions.*:Triton.*:*/O3)
    set_tests_properties(interpreter.Without${hidden} PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-${hidden})
endforeach()
