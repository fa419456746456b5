# The model has no interpreter behind it, and so needs no LLVM.
lanescope_library(lane_model SOURCES lane_model.cpp lane_values.cpp launch_study.cpp source_files.cpp PUBLIC lanescope_base)
lanescope_library(lanes
    SOURCES
        access_cost.cpp breakpoint_list.cpp code_map.cpp dispatch_tables.cpp dwarf_location.cpp inspector.cpp
        interpreted_session.cpp lane_scope.cpp launch_builtins.cpp navigator.cpp replay_study.cpp
        reverse_search.cpp saved_pages.cpp step_goal.cpp stop_finder.cpp timeline.cpp wait_detector.cpp wave_driver.cpp
        wave_numbering.cpp wave_registers.cpp wave_table.cpp
    PUBLIC lanescope_lane_model PRIVATE lanescope_expression lanescope_replay)
