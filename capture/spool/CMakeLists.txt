# The writing side goes into other people's programs, so it needs no other library.
lanescope_library(spool SOURCES blob_file.cpp clock.cpp control.cpp guest.cpp layout.cpp name_pattern.cpp
                  process_file.cpp thread_writer.cpp writer.cpp PUBLIC Threads::Threads)
lanescope_library(spool_reader SOURCES reader.cpp record_decoder.cpp schedule.cpp PUBLIC lanescope_spool lanescope_base)
