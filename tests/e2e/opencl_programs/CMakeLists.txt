lanescope_test(opencl_programs SOURCES public_programs_test.cpp
               LIBRARIES lanescope_analysis lanescope_test_recording DEPENDS lanescope)
