lanescope_library(doctor
    SOURCES doctor.cpp hip_runtimes.cpp kernel_driver.cpp probe.cpp trial_recordings.cpp
    PUBLIC lanescope_base lanescope_launcher
    PRIVATE lanescope_collector lanescope_llvm lanescope_runtimes ${CMAKE_DL_LIBS})
