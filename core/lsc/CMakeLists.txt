lanescope_library(lsc
    SOURCES blob_encoder.cpp block.cpp block_directory.cpp block_encoder.cpp block_merge.cpp block_writer.cpp
            cache.cpp catalog_codec.cpp catalog_writer.cpp code_codec.cpp file_store.cpp first_info.cpp
            index_codec.cpp indexer.cpp live_index.cpp
            live_reader.cpp open.cpp partial_file.cpp reader.cpp salvage.cpp section_file.cpp table_records.cpp
            trace_builder.cpp tree_writer.cpp wire.cpp
    PUBLIC lanescope_content_hash lanescope_trace
    PRIVATE PkgConfig::Zstd PkgConfig::XxHash Threads::Threads)
target_include_directories(lanescope_lsc SYSTEM PRIVATE "${LANESCOPE_PROTOZERO_INCLUDE_DIR}")
