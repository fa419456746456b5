lanescope_widgets(analysis
    SOURCES analysis_source.cpp analysis_views.cpp compare_view.cpp data_section.cpp pdf_report.cpp report_table.cpp
            section_view.cpp
    PUBLIC lanescope_report lanescope_widgets_plots
    PRIVATE lanescope_export lanescope_import Qt6::Svg)
