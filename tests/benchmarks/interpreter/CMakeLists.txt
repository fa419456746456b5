lanescope_code_object(workloads_O0 SOURCE workloads.hip OPTIONS -O0)
lanescope_code_object(workloads_O3 SOURCE workloads.hip OPTIONS -O3)
lanescope_benchmark(interpreter SOURCES interpreter_benchmark.cpp LIBRARIES lanescope_test_device
                    DEPENDS code_workloads_O0 code_workloads_O3)

find_package(OpenCL REQUIRED)
lanescope_benchmark(peers SOURCES peers_benchmark.cpp LIBRARIES lanescope_compile lanescope_test_device OpenCL::OpenCL)
