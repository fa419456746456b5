lanescope_widgets(lanes
    SOURCES access_table.cpp call_list.cpp cell_look.cpp code_pane.cpp console_view.cpp divergence_slider.cpp grid_map.cpp
            lane_commands.cpp lane_debugger.cpp lane_outcome.cpp lane_engine.cpp lane_pages.cpp lane_strip.cpp lane_studies.cpp lanes_view.cpp
            live_dialog.cpp memory_model.cpp register_models.cpp variable_model.cpp
    PUBLIC lanescope_lanes lanescope_live lanescope_widgets_common
    PRIVATE lanescope_console lanescope_names lanescope_widgets_code)
