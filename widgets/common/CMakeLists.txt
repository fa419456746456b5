lanescope_widgets(common
    SOURCES background_job.cpp copying.cpp detail_tree.cpp file_set.cpp panel.cpp plain_text.cpp refresher.cpp
            selection.cpp shell_words.cpp sliding_table.cpp theme.cpp trace_context.cpp
    PUBLIC lanescope_analysis Qt6::Widgets
    PRIVATE lanescope_collectives lanescope_names lanescope_icons Qt6::Svg)
