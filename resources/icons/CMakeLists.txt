# Line icons are drawn in currentColor, which the window replaces with the colour of its theme.
# The style sheet cannot recolour its images, so style-*.svg are in a grey that suits both themes.
qt_add_resources(icon_sources icons.qrc)
lanescope_library(icons SOURCES ${icon_sources} PRIVATE Qt6::Core)
