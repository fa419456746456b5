lanescope_test(isa SOURCES decoder_test.cpp LIBRARIES lanescope_isa)
