// Thread t converts number t of HALVES to each integer type, as a __half and as a __nv_bfloat16.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class Half> __device__ void convert(long long *&out, Half h, signed char low, unsigned char byte) {
    const int implicit = h;
    const long long all[] = {low,
                             byte,
                             (signed char)h,
                             (unsigned char)h,
                             short(h),
                             (unsigned short)h,
                             implicit,
                             unsigned(h),
                             long(h),
                             (long long)(unsigned long long)h,
                             h ? 1 : 0};
    for (long long each : all)
        *out++ = each;
}

__global__ void k(int *x) {
    const float numbers[] = {HALVES};
    const __half h = numbers[threadIdx.x];
    const __nv_bfloat16 b = numbers[threadIdx.x];
    long long *out = (long long *)x + 22 * threadIdx.x;
    convert(out, h, __half2char_rz(h), __half2uchar_rz(h));
    convert(out, b, __bfloat162char_rz(b), __bfloat162uchar_rz(b));
}
