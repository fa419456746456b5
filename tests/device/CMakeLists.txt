# Tests for a machine with an NVIDIA GPU, and the CUDA programs that they record.

if(TARGET lanescope_cuda_headers)
    find_program(LANESCOPE_NVCC nvcc HINTS "${LANESCOPE_CUDA_INCLUDE_DIR}/../bin")
    find_library(LANESCOPE_CUDART cudart HINTS "${LANESCOPE_CUDA_INCLUDE_DIR}/.." PATH_SUFFIXES lib64 lib)
    find_library(LANESCOPE_CUDART_STATIC cudart_static HINTS "${LANESCOPE_CUDA_INCLUDE_DIR}/.." PATH_SUFFIXES lib64 lib)
endif()
if(NOT LANESCOPE_NVCC OR NOT LANESCOPE_CUDART OR NOT LANESCOPE_CUDART_STATIC)
    message(STATUS "CUDA's recorder will not be tested: found no nvcc with its runtime")
    return()
endif()

set(programs "${PROJECT_BINARY_DIR}/tests/programs")
file(MAKE_DIRECTORY "${programs}")

# The driver compiles the PTX for any other GPU.
function(compile_cuda output source)
    add_custom_command(OUTPUT "${output}"
        COMMAND "${LANESCOPE_NVCC}" -std=c++20 -gencode "arch=compute_75,code=[sm_90,compute_75]" -Xcompiler -fPIC
                "-I${PROJECT_SOURCE_DIR}" ${ARGN} -MD -MF "${output}.d" -MT "${output}"
                "${CMAKE_CURRENT_SOURCE_DIR}/programs/${source}" -o "${output}"
        DEPENDS "programs/${source}" DEPFILE "${output}.d" VERBATIM)
endfunction()

set(objects "${CMAKE_CURRENT_BINARY_DIR}")
compile_cuda("${objects}/runtime.o" runtime.cu -c -g)
compile_cuda("${objects}/kernels.o" kernels.cu -c)
compile_cuda("${objects}/kernels_debug.o" kernels.cu -c -G)
compile_cuda("${objects}/managed.o" managed.cu -c -G --extended-lambda)
compile_cuda("${objects}/faults.o" faults.cu -c)
compile_cuda("${objects}/pipeline.o" pipeline.cu -c)
# The stand-in driver cannot decompress.
compile_cuda("${programs}/cuda_driver.fatbin" kernels.cu -fatbin -G -no-compress)

add_executable(cuda_runtime "${objects}/runtime.o" "${objects}/kernels.o")
target_link_libraries(cuda_runtime PRIVATE "${LANESCOPE_CUDART_STATIC}" Threads::Threads ${CMAKE_DL_LIBS})
add_executable(cuda_faults "${objects}/faults.o")
target_link_libraries(cuda_faults PRIVATE "${LANESCOPE_CUDART}" Threads::Threads ${CMAKE_DL_LIBS})
add_executable(cuda_pipeline "${objects}/pipeline.o")
target_link_libraries(cuda_pipeline PRIVATE "${LANESCOPE_CUDART}" Threads::Threads ${CMAKE_DL_LIBS})
add_executable(cuda_managed "${objects}/managed.o")
target_link_libraries(cuda_managed PRIVATE "${LANESCOPE_CUDART}" Threads::Threads ${CMAKE_DL_LIBS})
add_executable(cuda_runtime_debug "${objects}/runtime.o" "${objects}/kernels_debug.o")
target_link_libraries(cuda_runtime_debug PRIVATE "${LANESCOPE_CUDART}" Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(cuda_runtime_debug cuda_runtime)
add_executable(cuda_driver programs/driver.cpp "${programs}/cuda_driver.fatbin")
target_include_directories(cuda_driver PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(cuda_driver PRIVATE -g -O0)
target_link_libraries(cuda_driver PRIVATE lanescope_cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(cuda_faults cuda_managed cuda_pipeline cuda_runtime cuda_runtime_debug cuda_driver
                      PROPERTIES LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY "${programs}")
find_library(LANESCOPE_NCCL nccl HINTS "${LANESCOPE_CUDA_INCLUDE_DIR}/.." PATH_SUFFIXES lib64 lib)
if(LANESCOPE_NCCL)
    compile_cuda("${objects}/ranks.o" ../../e2e/collectives/programs/ranks.hip -c -x cu)
    add_executable(cuda_ranks "${objects}/ranks.o")
    target_link_libraries(cuda_ranks PRIVATE "${LANESCOPE_NCCL}" "${LANESCOPE_CUDART}" Threads::Threads)
    set_target_properties(cuda_ranks PROPERTIES LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY "${programs}")
endif()
foreach(file programs/distributed_step.py programs/tensors.py programs/training_step.py ../e2e/data/programs/stages.cl)
    configure_file(${file} "${programs}" COPYONLY)
endforeach()

add_library(cuda_driver_tests OBJECT cuda_test.cpp driver_test.cpp)
target_compile_options(cuda_driver_tests PRIVATE -O0)
target_link_libraries(cuda_driver_tests PUBLIC lanescope_test_recording GTest::gmock)

lanescope_test(device OWN_MAIN SOURCES answers_test.cpp collectives_test.cpp data_test.cpp main.cpp runtime_test.cpp
    LIBRARIES cuda_driver_tests lanescope_babel lanescope_performance nlohmann_json::nlohmann_json
    DEPENDS lanescope lanescope_recorder cuda_driver cuda_faults cuda_managed cuda_pipeline cuda_runtime
            cuda_runtime_debug)
set_source_files_properties(answers_test.cpp PROPERTIES COMPILE_DEFINITIONS "NVCC=\"${LANESCOPE_NVCC}\"")
