lanescope_code_object(workloads_O0 SOURCE workloads.hip OPTIONS -O0)
lanescope_code_object(workloads_O3 SOURCE workloads.hip OPTIONS -O3)
lanescope_benchmark(interpreter SOURCES interpreter_benchmark.cpp LIBRARIES lanescope_test_device
                    DEPENDS code_workloads_O0 code_workloads_O3)
