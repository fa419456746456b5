lanescope_library(import
    SOURCES assembler.cpp gpu_words.cpp input.cpp launch_joiner.cpp mapping_guard.cpp merger.cpp
            open_files.cpp own_records.cpp signature_table.cpp slice_pairer.cpp sources.cpp track_tree.cpp
            atp/atp.cpp atp/calls.cpp atp/contents.cpp atp/device_work.cpp atp/file_names.cpp
            chrome/chrome_json.cpp chrome/dialect.cpp chrome/event_reader.cpp chrome/flow_linker.cpp
            chrome/intercept_layer.cpp chrome/kineto.cpp chrome/own.cpp chrome/rocprof.cpp chrome/rpd.cpp
            chrome/survey.cpp chrome/tau.cpp chrome/tensorflow.cpp
            collectives/debug_line.cpp collectives/debug_log.cpp collectives/debug_survey.cpp
            collectives/log_calls.cpp collectives/replay_log.cpp
            csv/csv_table.cpp csv/own_csv.cpp csv/spreadsheet_number.cpp
            perfetto/descriptors.cpp perfetto/gpu_packets.cpp perfetto/packets.cpp perfetto/perfetto.cpp
            perfetto/sequence.cpp perfetto/slice_meaning.cpp
            rocprof/columns.cpp rocprof/rocprof_csv.cpp rocprof/rocprof_json.cpp rocprof/run.cpp
            sqlite/database.cpp sqlite/nsight.cpp sqlite/own_database.cpp sqlite/rocpd.cpp
            sqlite/rocprof_database.cpp sqlite/rpd.cpp
    PUBLIC lanescope_lsc
    PRIVATE lanescope_collectives lanescope_exchange lanescope_extract lanescope_names
            PkgConfig::Sqlite PkgConfig::Zstd ZLIB::ZLIB Threads::Threads)
target_include_directories(lanescope_import SYSTEM PRIVATE "${LANESCOPE_PROTOZERO_INCLUDE_DIR}")
