lanescope_test(replay SOURCES launch_folder_test.cpp replay_test.cpp
    LIBRARIES lanescope_extract lanescope_lsc lanescope_replay DEPENDS sample_code)
