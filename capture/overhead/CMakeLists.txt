lanescope_library(overhead SOURCES comparison.cpp measured_run.cpp
                  PUBLIC lanescope_base lanescope_launcher PRIVATE lanescope_lsc)
