lanescope_library(trace SOURCES random_access_file.cpp running_call.cpp sequence_view.cpp text.cpp time_window.cpp
                          totals.cpp trace.cpp
                  PUBLIC lanescope_base)
