# Small enough for a recorder: it needs only the C++ library at run time.
lanescope_library(codeobject SOURCES bundle.cpp cubin.cpp elf_file.cpp elf_tables.cpp image.cpp metadata.cpp target_id.cpp
                  PRIVATE nlohmann_json::nlohmann_json)
lanescope_library(codeobject_unpack SOURCES unpack.cpp
                  PUBLIC lanescope_codeobject PRIVATE PkgConfig::Zstd ZLIB::ZLIB)
