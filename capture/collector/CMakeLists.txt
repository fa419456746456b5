lanescope_library(collector
    SOURCES allocation_map.cpp blob_importer.cpp call_values.cpp collector.cpp device_work.cpp harvester.cpp
            process_decoder.cpp sink.cpp spool_folder.cpp wrapped_symbols.cpp
    PUBLIC lanescope_base
    PRIVATE lanescope_debuginfo lanescope_names lanescope_lsc lanescope_spool_reader lanescope_hip_table)
