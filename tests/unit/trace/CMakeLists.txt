lanescope_library(raw_file SOURCES raw_file.cpp PUBLIC PkgConfig::XxHash PkgConfig::Zstd)
target_include_directories(lanescope_raw_file SYSTEM PUBLIC "${LANESCOPE_PROTOZERO_INCLUDE_DIR}")
target_compile_options(lanescope_raw_file PRIVATE -O0)

lanescope_test(trace
    SOURCES additions_test.cpp analysis_test.cpp builder_test.cpp damage_test.cpp format_test.cpp live_test.cpp
            model_test.cpp random_capture.cpp sample_capture.cpp
    LIBRARIES lanescope_analysis lanescope_lsc lanescope_raw_file)
