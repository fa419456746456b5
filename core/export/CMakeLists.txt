lanescope_library(export
    SOURCES atp_writer.cpp chrome_writer.cpp csv_writer.cpp export.cpp opencl_numbers.cpp output_file.cpp
            perfetto_writer.cpp replay_log_writer.cpp rows.cpp sqlite_writer.cpp
    PUBLIC lanescope_trace
    PRIVATE lanescope_analysis lanescope_arguments lanescope_collectives lanescope_exchange
            PkgConfig::Sqlite ZLIB::ZLIB)
target_include_directories(lanescope_export SYSTEM PRIVATE "${LANESCOPE_PROTOZERO_INCLUDE_DIR}")
