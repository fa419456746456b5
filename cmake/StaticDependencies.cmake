# Links the small libraries statically. Then the command line runs on a machine that has none of them, and a
# preloaded library cannot displace the copies that the recorded program brings.

set(static_by_default OFF)
if(EXISTS /etc/debian_version)
    # Debian's archives can be linked into shared libraries; not every distribution's can.
    set(static_by_default ON)
endif()
option(LANESCOPE_STATIC_DEPENDENCIES "Link zstd, zlib, xxHash, SQLite, yaml-cpp and libedit statically"
       ${static_by_default})
if(NOT LANESCOPE_STATIC_DEPENDENCIES)
    return()
endif()

foreach(name zstd z xxhash sqlite3 yaml-cpp edit tinfo bsd md)
    find_library(LANESCOPE_ARCHIVE_${name} lib${name}.a REQUIRED)
    mark_as_advanced(LANESCOPE_ARCHIVE_${name})
endforeach()

set_property(TARGET PkgConfig::Zstd PROPERTY INTERFACE_LINK_LIBRARIES ${LANESCOPE_ARCHIVE_zstd})
set_property(TARGET PkgConfig::XxHash PROPERTY INTERFACE_LINK_LIBRARIES ${LANESCOPE_ARCHIVE_xxhash})
set_property(TARGET PkgConfig::Sqlite PROPERTY INTERFACE_LINK_LIBRARIES ${LANESCOPE_ARCHIVE_sqlite3} m ${CMAKE_DL_LIBS})
set_property(TARGET PkgConfig::Yaml PROPERTY INTERFACE_LINK_LIBRARIES ${LANESCOPE_ARCHIVE_yaml-cpp})
set_property(TARGET PkgConfig::Edit PROPERTY INTERFACE_LINK_LIBRARIES
             ${LANESCOPE_ARCHIVE_edit} ${LANESCOPE_ARCHIVE_tinfo} ${LANESCOPE_ARCHIVE_bsd} ${LANESCOPE_ARCHIVE_md})
set_target_properties(ZLIB::ZLIB PROPERTIES IMPORTED_LOCATION ${LANESCOPE_ARCHIVE_z}
                      IMPORTED_LOCATION_RELEASE ${LANESCOPE_ARCHIVE_z})
# LLVM reaches zstd through this target.
if(TARGET zstd::libzstd_shared)
    set_property(TARGET zstd::libzstd_shared PROPERTY IMPORTED_LOCATION ${LANESCOPE_ARCHIVE_zstd})
endif()
# Otherwise a program would offer its copies to the shared libraries that it loads. A sanitiser must offer its own.
if(NOT LANESCOPE_SANITIZE)
    add_link_options(LINKER:--exclude-libs,ALL)
endif()
