lanescope_library(collector
    SOURCES allocation_map.cpp blob_importer.cpp call_sites.cpp call_values.cpp calls.cpp checkpoint_store.cpp
            collector.cpp definitions.cpp device_work.cpp earlier_spools.cpp graphs.cpp harvester.cpp launch_geometry.cpp
            marker_names.cpp markers.cpp pauses.cpp pending_dump.cpp process_decoder.cpp sink.cpp
            running_capture.cpp spool_folder.cpp tracks.cpp type_answers.cpp wrapped_symbols.cpp
    PUBLIC lanescope_base
    PRIVATE lanescope_buffers lanescope_debuginfo lanescope_llvm lanescope_names lanescope_lsc lanescope_spool_reader
            lanescope_hip_table)
