lanescope_library(babel
    SOURCES c_source.cpp device.cpp measurement.cpp module_device.cpp opencl_device.cpp ptx_source.cpp rvs_config.cpp
            test_plan.cpp validation.cpp
    PUBLIC lanescope_base PRIVATE lanescope_runtimes lanescope_trace PkgConfig::Yaml Threads::Threads ${CMAKE_DL_LIBS})
# The host's results must round as the devices' do.
set_source_files_properties(validation.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
