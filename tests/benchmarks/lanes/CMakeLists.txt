lanescope_hip_program(long_launches SOURCE long_launches.hip OPTIONS -O2 -g)
lanescope_benchmark(lanes SOURCES lanes_benchmark.cpp LIBRARIES lanescope_lanes lanescope_lsc lanescope_test_support
                    DEPENDS hip_long_launches lanescope)
