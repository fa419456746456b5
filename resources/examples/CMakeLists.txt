# Each source is named by a relative path and lies beside its program, where a recording finds it in any installation.
set(folder "${PROJECT_BINARY_DIR}/share/lanescope/examples")
add_custom_target(examples)

function(add_example name optimisation)
    configure_file(${name}.hip "${folder}/${name}.hip" COPYONLY)
    lanescope_hip_program(${name} SOURCE ${name}.hip FOLDER "${folder}"
        OPTIONS ${optimisation} -g -fdebug-compilation-dir=. "-ffile-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}/=")
    add_dependencies(examples hip_${name})
    install(TARGETS hip_${name} RUNTIME DESTINATION share/lanescope/examples)
    install(FILES ${name}.hip DESTINATION share/lanescope/examples)
endfunction()

add_example(collatz -O1)
add_example(softmax -O0)
