/*
 * Launch and wave plumbing: all that differs between NVIDIA's compiler and clang for gfx1030.
 *
 * The kernels run only on NVIDIA hardware. They are compiled for gfx1030 to count instructions.
 */
#pragma once

#include <stdint.h>

#ifdef __HIP__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#pragma clang force_cuda_host_device begin
#endif
#include "bvh/choice.h"
#include "bvh/instance.h"
#include "bvh/morton.h"
#include "bvh/vertex.h"
#ifdef __HIP__
#pragma clang force_cuda_host_device end
#endif

#define DEVICE static inline __device__ __attribute__((always_inline))

constexpr uint32_t WAVE = 32;

#ifdef __HIP__
typedef uint32_t uint4 __attribute__((ext_vector_type(4)));

DEVICE uint32_t thread_in_group()
{
    return __builtin_amdgcn_workitem_id_x();
}
DEVICE uint32_t group_index()
{
    return __builtin_amdgcn_workgroup_id_x();
}
DEVICE uint32_t group_threads()
{
    return __builtin_amdgcn_workgroup_size_x();
}
DEVICE uint32_t grid_threads()
{
    return __builtin_amdgcn_grid_size_x();
}
DEVICE uint32_t votes_for(bool vote)
{
    return (uint32_t)__builtin_amdgcn_uicmp(vote, 0, 33);
}
DEVICE uint32_t count_bits(uint32_t bits)
{
    return __builtin_popcount(bits);
}
DEVICE uint32_t lowest_bit(uint32_t bits)
{
    return __builtin_ctz(bits);
}
DEVICE uint32_t highest_bit(uint32_t bits)
{
    return 31 - __builtin_clz(bits);
}
DEVICE uint32_t from_lane(uint32_t value, uint32_t lane)
{
    return __builtin_amdgcn_ds_bpermute(4 * lane, value);
}
DEVICE void fence()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
}
DEVICE void group_barrier()
{
    __builtin_amdgcn_s_barrier();
}
DEVICE void back_off()
{
    __builtin_amdgcn_s_sleep(1);
}
DEVICE void stamp_time(uint64_t *)
{
}

DEVICE uint32_t wave_min(uint32_t value)
{
    for (uint32_t step = 1; step < WAVE; step *= 2)
        value = rtu_min32(value, from_lane(value, thread_in_group() ^ step));
    return value;
}

DEVICE uint32_t wave_sum(uint32_t value)
{
    for (uint32_t step = 1; step < WAVE; step *= 2)
        value += from_lane(value, thread_in_group() ^ step);
    return value;
}

DEVICE uint32_t atomic_add(uint32_t *word, uint32_t value)
{
    return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}
DEVICE uint32_t atomic_swap(uint32_t *word, uint32_t value)
{
    return __atomic_exchange_n(word, value, __ATOMIC_RELAXED);
}
DEVICE void atomic_min(uint32_t *word, uint32_t value)
{
    __atomic_fetch_min(word, value, __ATOMIC_RELAXED);
}
DEVICE uint4 load_coherent(const uint4 *from)
{
    return *(const volatile uint4 *)from;
}
#else
constexpr uint32_t ALL_LANES = 0xffffffffU;

DEVICE uint32_t thread_in_group()
{
    return threadIdx.x;
}
DEVICE uint32_t group_index()
{
    return blockIdx.x;
}
DEVICE uint32_t group_threads()
{
    return blockDim.x;
}
DEVICE uint32_t grid_threads()
{
    return gridDim.x * blockDim.x;
}
DEVICE uint32_t votes_for(bool vote)
{
    return __ballot_sync(ALL_LANES, vote);
}
DEVICE uint32_t count_bits(uint32_t bits)
{
    return __popc(bits);
}
DEVICE uint32_t lowest_bit(uint32_t bits)
{
    return __ffs(bits) - 1;
}
DEVICE uint32_t highest_bit(uint32_t bits)
{
    return 31 - __clz(bits);
}
DEVICE uint32_t from_lane(uint32_t value, uint32_t lane)
{
    return __shfl_sync(ALL_LANES, value, lane);
}
DEVICE void fence()
{
    asm volatile("fence.release.gpu;" ::: "memory");
}
DEVICE void group_barrier()
{
    __syncthreads();
}
DEVICE void back_off()
{
    __nanosleep(40);
}

/* The next kernel's stamp ends this one's time, so the gap between them counts too. */
DEVICE void stamp_time(uint64_t *stamp)
{
    if (threadIdx.x == 0 && blockIdx.x == 0)
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(*stamp));
}

DEVICE uint32_t wave_min(uint32_t value)
{
    return __reduce_min_sync(ALL_LANES, value);
}
DEVICE uint32_t wave_sum(uint32_t value)
{
    return __reduce_add_sync(ALL_LANES, value);
}
DEVICE uint32_t atomic_add(uint32_t *word, uint32_t value)
{
    return atomicAdd(word, value);
}
DEVICE uint32_t atomic_swap(uint32_t *word, uint32_t value)
{
    return atomicExch(word, value);
}
DEVICE void atomic_min(uint32_t *word, uint32_t value)
{
    atomicMin(word, value);
}
DEVICE uint4 load_coherent(const uint4 *from)
{
    return __ldcg(from);
}
#endif

DEVICE uint32_t lane_index()
{
    return thread_in_group() % WAVE;
}
DEVICE uint32_t wave_in_group()
{
    return thread_in_group() / WAVE;
}
DEVICE uint32_t thread_index()
{
    return group_index() * group_threads() + thread_in_group();
}
DEVICE uint32_t lanes_below(uint32_t votes)
{
    return count_bits(votes & ((1U << lane_index()) - 1));
}

template <typename Word> DEVICE Word poll(const Word *word)
{
    return *(const volatile Word *)word;
}
template <typename Word> DEVICE void publish(Word *word, Word value)
{
    *(volatile Word *)word = value;
}

/* The sum over the lanes below this one. */
DEVICE uint32_t wave_prefix(uint32_t value)
{
    uint32_t sum = value;
#pragma unroll
    for (uint32_t step = 1; step < WAVE; step *= 2) {
        uint32_t below = from_lane(sum, lane_index() - step);
        sum += lane_index() >= step ? below : 0;
    }
    return sum - value;
}

/* Takes a place in a list for each lane that wants one, with one atomic for the wave. */
DEVICE uint32_t wave_append(uint32_t *length, bool wants)
{
    uint32_t votes = votes_for(wants);
    uint32_t first = 0;
    if (lane_index() == 0 && votes)
        first = atomic_add(length, count_bits(votes));
    return from_lane(first, 0) + lanes_below(votes);
}

/* Whole records move 16 bytes at a time. */
template <typename Record, bool coherent = false> DEVICE Record load_record(const void *from)
{
    uint4 parts[sizeof(Record) / 16];
#pragma unroll
    for (uint32_t i = 0; i < sizeof(Record) / 16; i++)
        parts[i] = coherent ? load_coherent((const uint4 *)from + i) : ((const uint4 *)from)[i];
    Record record;
    __builtin_memcpy(&record, parts, sizeof record);
    return record;
}

template <typename Record> DEVICE void store_record(void *to, const Record &record)
{
    uint4 parts[sizeof(Record) / 16];
    __builtin_memcpy(parts, &record, sizeof record);
#pragma unroll
    for (uint32_t i = 0; i < sizeof(Record) / 16; i++)
        ((uint4 *)to)[i] = parts[i];
}
