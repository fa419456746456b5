lanescope_library(lanes
    SOURCES
        code_map.cpp interpreted_session.cpp lane_model.cpp saved_sources.cpp wait_detector.cpp wave_driver.cpp
        wave_numbering.cpp wave_registers.cpp wave_table.cpp
    PUBLIC lanescope_base PRIVATE lanescope_replay)
