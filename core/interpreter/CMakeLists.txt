lanescope_library(interpreter SOURCES wave.cpp PUBLIC lanescope_isa Threads::Threads)
