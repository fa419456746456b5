// A kernel that keeps more values alive than its work-group's size leaves it registers for.

extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 1024))) void pressure(volatile float* data) {
    float kept[200];
#pragma unroll
    for (float& value : kept) value = *data;
#pragma unroll
    for (const float value : kept) *data = value;
}
