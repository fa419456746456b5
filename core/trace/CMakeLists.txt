lanescope_library(trace SOURCES text.cpp PUBLIC lanescope_base)
