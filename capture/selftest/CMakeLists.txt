lanescope_library(selftest
    SOURCES kernel_runs.cpp kernels.cpp self_test.cpp
    PUBLIC lanescope_doctor
    PRIVATE lanescope_analysis lanescope_babel lanescope_lsc lanescope_replay lanescope_runtimes)
