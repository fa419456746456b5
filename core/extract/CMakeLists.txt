lanescope_library(extract SOURCES folder_reader.cpp folder_writer.cpp
                  PUBLIC lanescope_trace
                  PRIVATE lanescope_buffers lanescope_clsource lanescope_debuginfo lanescope_lsc nlohmann_json::nlohmann_json)
# It reads and writes one small file of JSON, whose templates take long to optimise.
target_compile_options(lanescope_extract PRIVATE -O0)
