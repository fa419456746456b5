lanescope_clang_code(pressure.co SOURCE pressure.hip
    OPTIONS --offload-arch=gfx90a -O2 -nogpuinc -nogpulib --no-gpu-bundle-output)
lanescope_test(performance SOURCES analysis_test.cpp colors_test.cpp comparison_test.cpp
               LIBRARIES lanescope_lsc lanescope_performance DEPENDS code_pressure.co)
