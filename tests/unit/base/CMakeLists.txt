lanescope_test(base SOURCES text_test.cpp LIBRARIES lanescope_base)
