# Links against an older C library than this machine's, so that the result runs on cluster nodes. Compiling stays as it
# is, and so do Debian's static libraries: whatever they use that the older one lacks fails to link, unless
# capture/old_libc has it.

set(LANESCOPE_OLD_LIBC "" CACHE PATH "A conda-forge prefix with sysroot_linux-64, and GCC's static libraries for it")

function(link_to_old_libc target)
    if(NOT LANESCOPE_OLD_LIBC)
        return()
    endif()
    set(sysroot "${LANESCOPE_OLD_LIBC}/x86_64-conda-linux-gnu/sysroot")
    file(GLOB gcc_libraries "${LANESCOPE_OLD_LIBC}/lib/gcc/x86_64-conda-linux-gnu/*")
    if(NOT EXISTS "${sysroot}/lib64/libc.so.6" OR NOT EXISTS "${gcc_libraries}/libstdc++.a")
        message(FATAL_ERROR "${LANESCOPE_OLD_LIBC} lacks a sysroot or libstdc++.a; packaging/capture-only.sh makes one.")
    endif()
    target_link_options(${target} PRIVATE "--sysroot=${sysroot}" "-B${sysroot}/usr/lib64" "-L${gcc_libraries}"
                        "-L${sysroot}/usr/lib64" "-L${sysroot}/lib64")
    # Before 2.34, these were libraries of their own.
    target_link_libraries(${target} PRIVATE lanescope_old_libc -lpthread -ldl -lrt -lutil)
endfunction()
