/* Every kernel of the twin, in the variants that it launches and that the counting script reads. */
#include "collapse.cuh"
#include "copy.cuh"
#include "lbvh.cuh"
#include "pair.cuh"
#include "ploc.cuh"
#include "sort.cuh"
#include "update.cuh"

template __global__ void encode_kernel<false>(Job);
template __global__ void encode_kernel<true>(Job);
template __global__ void collapse_kernel<false, false>(Job);
template __global__ void collapse_kernel<false, true>(Job);
template __global__ void collapse_kernel<true, false>(Job);
template __global__ void update_encode_kernel<false>(Job);
template __global__ void update_encode_kernel<true>(Job);
