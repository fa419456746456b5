lanescope_test(formats
    SOURCES atp_test.cpp chrome_test.cpp convert_test.cpp export_test.cpp formats_test.cpp opening_test.cpp
            perfetto_test.cpp rocprof_test.cpp samples_test.cpp scale_test.cpp sqlite_test.cpp
    LIBRARIES lanescope_analysis lanescope_export lanescope_import lanescope_test_recording
              nlohmann_json::nlohmann_json PkgConfig::Sqlite ZLIB::ZLIB
    DEPENDS lanescope)
target_include_directories(test_formats SYSTEM PRIVATE "${LANESCOPE_PROTOZERO_INCLUDE_DIR}")
