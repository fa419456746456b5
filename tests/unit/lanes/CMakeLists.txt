lanescope_test(lanes SOURCES lane_session_test.cpp LIBRARIES lanescope_lanes DEPENDS sample_code)
