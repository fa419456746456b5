lanescope_test(replay SOURCES replay_test.cpp LIBRARIES lanescope_replay DEPENDS sample_code)
