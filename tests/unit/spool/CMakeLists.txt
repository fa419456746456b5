lanescope_test(spool SOURCES call_sites_test.cpp collector_test.cpp decoder_test.cpp spool_test.cpp
               LIBRARIES lanescope_analysis lanescope_collector lanescope_lsc lanescope_spool_reader)
