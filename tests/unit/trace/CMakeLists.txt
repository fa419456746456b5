lanescope_test(trace SOURCES additions_test.cpp analysis_test.cpp builder_test.cpp damage_test.cpp
                             format_test.cpp live_test.cpp
                             model_test.cpp random_capture.cpp raw_file.cpp sample_capture.cpp
               LIBRARIES lanescope_analysis lanescope_lsc PkgConfig::XxHash PkgConfig::Zstd)
target_include_directories(test_trace SYSTEM PRIVATE "${LANESCOPE_PROTOZERO_INCLUDE_DIR}")
