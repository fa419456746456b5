lanescope_widgets(window
    SOURCES capture_loader.cpp command_palette.cpp dock_layouts.cpp export_bar.cpp main_window.cpp
            main_window_menus.cpp notices.cpp picture.cpp recording_controls.cpp screenshot.cpp screenshot_dialog.cpp
            workspace.cpp
    PUBLIC lanescope_lsc lanescope_widgets_allocations lanescope_widgets_analysis lanescope_widgets_arguments
           lanescope_widgets_bandwidth lanescope_widgets_bookmarks lanescope_widgets_buffers lanescope_widgets_capture
           lanescope_widgets_checks lanescope_widgets_collectives
           lanescope_widgets_events lanescope_widgets_info lanescope_widgets_lanes
           lanescope_widgets_replay lanescope_widgets_source lanescope_widgets_start lanescope_widgets_statistics
           lanescope_widgets_timeline
    PRIVATE lanescope_export lanescope_import Qt6::Svg)
