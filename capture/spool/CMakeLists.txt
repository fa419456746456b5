# The writing side goes into other people's programs, so it needs no other library.
lanescope_library(spool SOURCES blob_file.cpp control.cpp guest.cpp layout.cpp name_pattern.cpp writer.cpp PUBLIC Threads::Threads)
lanescope_library(spool_reader SOURCES reader.cpp schedule.cpp PUBLIC lanescope_spool lanescope_base)
