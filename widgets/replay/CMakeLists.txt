lanescope_widgets(replay SOURCES replay_view.cpp
                  PUBLIC lanescope_widgets_common
                  PRIVATE lanescope_extract lanescope_names lanescope_replay lanescope_widgets_code)
