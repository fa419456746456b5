add_custom_target(sample_code)
function(sample_build name version)
    lanescope_clang_code(sample_${name} SOURCE sample.hip
                         OPTIONS -O2 -nogpuinc -nogpulib -fno-offload-uniform-block
                                 -mcode-object-version=${version} -DVERSION=${version} ${ARGN})
    add_dependencies(sample_code code_sample_${name})
endfunction()

foreach(version 4 5 6)
    sample_build(v${version}.co ${version} -g --offload-arch=gfx90a --no-gpu-bundle-output)
endforeach()
sample_build(bare.co 5 --offload-arch=gfx90a --no-gpu-bundle-output)
sample_build(rdna.co 5 --offload-arch=gfx1010 --no-gpu-bundle-output)
set(targets --offload-arch=gfx90a:xnack- --offload-arch=gfx90a:xnack+ --offload-arch=gfx1030)
sample_build(bundle 5 ${targets})
sample_build(compressed 5 ${targets} --offload-compress)

lanescope_test(codeobject SOURCES codeobject_test.cpp LIBRARIES lanescope_codeobject_unpack DEPENDS sample_code)
