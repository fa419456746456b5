// Each kernel works on a square of floats, in work-groups of 16 x 16.

kernel void product(global const float* in, global float* out, int size) {
    const int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < size; ++k) sum += in[y * size + k] * in[k * size + x];
    out[y * size + x] = sum;
}

kernel void reduction(global const float* in, global float* out, int size) {
    local float partial[256];
    const int item = get_local_id(1) * 16 + get_local_id(0);
    const int at = get_global_id(1) * size + get_global_id(0);
    partial[item] = in[at];
    for (int rest = 128; rest > 0; rest /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < rest) partial[item] += partial[item + rest];
    }
    out[at] = item == 0 ? partial[0] : 0;
}

kernel void stencil(global const float* in, global float* out, int size) {
    const int x = get_global_id(0), y = get_global_id(1), at = y * size + x;
    const bool isInside = x > 0 && y > 0 && x < size - 1 && y < size - 1;
    out[at] = isInside ? in[at - size] + in[at - 1] + in[at + 1] + in[at + size] - 3 * in[at] : 0;
}

kernel void mandelbrot(global const float* in, global float* out, int size) {
    const int x = get_global_id(0), y = get_global_id(1);
    const float cr = 3.f * x / size - 2, ci = 3.f * y / size - 1.5f;
    float r = 0, i = 0;
    int steps = 0;
    for (; steps < 200 && r * r + i * i < 4; ++steps) {
        const float next = r * r - i * i + cr;
        i = 2 * r * i + ci;
        r = next;
    }
    out[y * size + x] = steps;
}
