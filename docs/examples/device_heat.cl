/* One step of heat diffusion, on a square of cells inside a halo one cell wide. */
__kernel void diffuse(__global const float *from, __global float *to)
{
    const size_t pitch = get_global_size(0) + 2;
    const size_t i = (get_global_id(1) + 1) * pitch + get_global_id(0) + 1;
    to[i] = 0.2F * (from[i] + from[i - 1] + from[i + 1] + from[i - pitch] + from[i + pitch]);
}
