lanescope_library(remote
    SOURCES channel.cpp host_script.cpp package.cpp remote_recording.cpp
    PUBLIC lanescope_base PRIVATE lanescope_launcher lanescope_lsc)
