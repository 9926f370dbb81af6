/* Microbenchmarks: the latencies and rates from which the h100 preset is set. CSV on stdout. */
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "twin/check.cuh"

constexpr int RUNS = 11;
constexpr uint32_t STEPS = 1024;
constexpr uint32_t GROUP = 256;
constexpr uint64_t KIB = 1024;
constexpr uint64_t MIB = 1024 * KIB;
constexpr uint64_t BUFFER_BYTES = 2048 * MIB;

__device__ uint32_t thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ uint32_t scramble(uint32_t bits)
{
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

enum class Chain {
    LOAD,
    ATOMIC,
    FENCE_AND_ATOMIC,
    ALU,
    LDS,
    GROUP_BARRIER,
    GRID_SYNC
};

template <Chain chain>
__device__ uint32_t chain_step(uint32_t *words, uint32_t *lds, uint32_t value)
{
    if (chain == Chain::LOAD)
        return __ldca(words + 32 * (uint64_t)value);
    if (chain == Chain::ALU)
        return __funnelshift_l(value, value, value);
    if (chain == Chain::LDS)
        return ((volatile uint32_t *)lds)[value];
    if (chain == Chain::FENCE_AND_ATOMIC) {
        words[4096] = value;
        asm volatile("fence.release.gpu;" ::: "memory");
    }
    if (chain == Chain::ATOMIC || chain == Chain::FENCE_AND_ATOMIC)
        return atomicExch(words + value, 0);

    __syncthreads();
    if (chain == Chain::GRID_SYNC) {
        if (threadIdx.x == 0) {
            words[4096 + 32 * blockIdx.x] = value;
            asm volatile("fence.release.gpu;" ::: "memory");
            atomicAdd(words, 1);
            while (*(volatile uint32_t *)words < (value + 1) * gridDim.x)
                ;
        }
        __syncthreads();
    }
    return value + 1;
}

/* Each step needs the one before it. results gets the cycles, and the value, to keep it alive. */
template <Chain chain>
__global__ void run_chain(uint32_t *words, uint32_t warm_up_steps, uint64_t *results)
{
    __shared__ uint32_t lds[GROUP];
    lds[threadIdx.x] = 0;
    uint32_t value = warm_up_steps >> 31;
    for (uint32_t i = 0; i < warm_up_steps; i++)
        value = chain_step<chain>(words, lds, value);

    uint64_t start = clock64();
#pragma unroll 16
    for (uint32_t i = 0; i < STEPS; i++)
        value = chain_step<chain>(words, lds, value);
    results[1] = value;
    if (thread_index() == 0)
        results[0] = clock64() - start;
}

enum class Access {
    LOAD,
    STORE,
    COPY,
    ATOMIC
};

/* Runs of run_lanes lanes lie side by side, at random places if scattered. Four items to a thread.
 */
template <Access access, typename Item>
__global__ void move_items(Item *items, uint32_t mask, uint32_t run_lanes, bool scattered,
                           Item *sink)
{
    Item loaded[4] = {};
#pragma unroll
    for (uint32_t k = 0; k < 4; k++) {
        uint32_t own = (4 * blockIdx.x + k) * GROUP + threadIdx.x;
        uint32_t place =
            (scattered ? scramble(own / run_lanes) * run_lanes + own % run_lanes : own) & mask;
        if constexpr (access == Access::ATOMIC)
            loaded[k] = atomicAdd(items + place, own | 1);
        else if (access == Access::STORE)
            items[place] = Item{scramble(own)};
        else
            loaded[k] = __ldcg(items + place);
    }
#pragma unroll
    for (uint32_t k = 0; k < 4; k++) {
        if (access == Access::COPY)
            items[mask + 1 + (((4 * blockIdx.x + k) * GROUP + threadIdx.x) & mask)] = loaded[k];
        else if (*(uint32_t *)&loaded[k] == 0x12345678)
            *sink = loaded[k];
    }
}

__global__ void do_nothing()
{
}

struct Bench {
    uint32_t *buffer;
    uint64_t *results;
    cudaStream_t stream;
};

template <typename Measure>
static void report(const char *name, uint64_t size, const char *unit, Measure measure)
{
    std::vector<double> values(RUNS);
    measure();
    std::generate(values.begin(), values.end(), measure);
    std::sort(values.begin(), values.end());
    printf("%s,%llu,%s,%.5g,%.5g,%.5g\n", name, (unsigned long long)size, unit, values[RUNS / 2],
           values.front(), values.back());
}

template <typename Work> static double time_ns(const Bench &bench, Work work)
{
    cudaEvent_t events[2];
    for (cudaEvent_t &event : events)
        CHECK(cudaEventCreate(&event));
    work(); /* Keeps the GPU busy while the rest is queued. */
    CHECK(cudaEventRecord(events[0], bench.stream));
    work();
    CHECK(cudaEventRecord(events[1], bench.stream));
    CHECK(cudaEventSynchronize(events[1]));

    float time_ms = 0;
    CHECK(cudaEventElapsedTime(&time_ms, events[0], events[1]));
    for (cudaEvent_t event : events)
        CHECK(cudaEventDestroy(event));
    return 1e6 * time_ms;
}

template <Chain chain>
static void report_chain(const Bench &bench, const char *name, uint64_t size, uint32_t groups,
                         uint32_t threads, uint32_t warm_up_steps)
{
    report(name, size, "cycles", [&] {
        if (chain != Chain::LOAD)
            CHECK(cudaMemset(bench.buffer, 0, sizeof(uint32_t)));
        run_chain<chain><<<groups, threads>>>(bench.buffer, warm_up_steps, bench.results);
        uint64_t cycles = 0;
        CHECK(cudaMemcpy(&cycles, bench.results, sizeof cycles, cudaMemcpyDeviceToHost));
        return (double)cycles / STEPS;
    });
}

/* The lines form one random cycle, and each run goes round it once before it is timed. */
static void report_load_latency(const Bench &bench, uint64_t footprint_bytes)
{
    uint32_t lines = (uint32_t)(footprint_bytes / 128);
    std::vector<uint32_t> next(lines);
    std::iota(next.begin(), next.end(), 0);
    std::mt19937 random(1);
    for (uint32_t i = lines - 1; i > 0; i--)
        std::swap(next[i], next[random() % i]);

    CHECK(cudaMemcpy2D(bench.buffer, 128, next.data(), 4, 4, lines, cudaMemcpyHostToDevice));
    report_chain<Chain::LOAD>(bench, "load_latency", footprint_bytes, 1, 1, lines);
}

template <Access access, typename Item>
static void report_rate(const Bench &bench, const char *name, uint64_t footprint_bytes,
                        uint32_t run_lanes, bool scattered)
{
    const uint32_t groups = footprint_bytes == sizeof(Item) ? 1024 : 65536;
    uint32_t mask =
        (uint32_t)(footprint_bytes / sizeof(Item) / (access == Access::COPY ? 2 : 1)) - 1;
    report(name, footprint_bytes, "G lanes/s", [&] {
        return 4.0 * groups * GROUP / time_ns(bench, [&] {
                   move_items<access><<<groups, GROUP, 0, bench.stream>>>(
                       (Item *)bench.buffer, mask, run_lanes, scattered, (Item *)bench.results);
               });
    });
}

static void report_launch(const Bench &bench, uint32_t groups)
{
    const int launches = 200;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamBeginCapture(bench.stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < launches; i++)
        do_nothing<<<groups, 64, 0, bench.stream>>>();
    CHECK(cudaStreamEndCapture(bench.stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph));

    report("dependent_launch_of_groups", groups, "ns", [&] {
        return time_ns(bench, [&] { CHECK(cudaGraphLaunch(executable, bench.stream)); }) / launches;
    });
    CHECK(cudaGraphExecDestroy(executable));
    CHECK(cudaGraphDestroy(graph));
}

int main()
{
    Bench bench;
    CHECK(cudaMalloc(&bench.buffer, BUFFER_BYTES));
    CHECK(cudaMalloc(&bench.results, 16));
    CHECK(cudaStreamCreate(&bench.stream));
    puts("benchmark,size,unit,median,min,max");

    for (uint64_t kib : {64, 192, 256, 4096, 24576, 32768, 49152, 98304})
        report_load_latency(bench, kib * KIB);
    report_chain<Chain::ATOMIC>(bench, "atomic_latency", 1, 1, 1, 16);
    report_chain<Chain::FENCE_AND_ATOMIC>(bench, "store_fence_atomic_latency", 1, 1, 1, 16);
    report_chain<Chain::ALU>(bench, "alu_latency", 1, 1, 1, 16);
    report_chain<Chain::LDS>(bench, "lds_latency", 1, 1, 1, 16);
    report_chain<Chain::GROUP_BARRIER>(bench, "group_barrier", GROUP, 1, GROUP, 16);
    for (uint32_t groups : {2, 132, 660})
        report_chain<Chain::GRID_SYNC>(bench, "grid_sync_of_groups", groups, groups, GROUP, 16);
    for (uint32_t groups : {1, 132, 1056, 16384})
        report_launch(bench, groups);

    report_rate<Access::ATOMIC, uint32_t>(bench, "same_address_atomic", 4, 1, false);
    for (uint64_t mib : {16, 32, 64, 2048}) {
        uint64_t bytes = mib * MIB;
        report_rate<Access::LOAD, uint4>(bench, "stream_load_16B", bytes, 1, false);
        report_rate<Access::STORE, uint4>(bench, "stream_store_16B", bytes, 1, false);
        report_rate<Access::COPY, uint4>(bench, "stream_copy_16B", bytes, 1, false);
        report_rate<Access::LOAD, uint4>(bench, "scattered_load_16B", bytes, 1, true);
        report_rate<Access::LOAD, uint4>(bench, "scattered_load_4x16B", bytes, 4, true);
        report_rate<Access::LOAD, uint4>(bench, "scattered_load_8x16B", bytes, 8, true);
        report_rate<Access::STORE, uint32_t>(bench, "scattered_store_4B", bytes, 1, true);
        report_rate<Access::STORE, uint4>(bench, "scattered_store_16B", bytes, 1, true);
        report_rate<Access::STORE, uint4>(bench, "scattered_store_2x16B", bytes, 2, true);
        report_rate<Access::STORE, uint4>(bench, "scattered_store_4x16B", bytes, 4, true);
        report_rate<Access::ATOMIC, uint32_t>(bench, "stream_atomic", bytes, 1, false);
        report_rate<Access::ATOMIC, uint32_t>(bench, "scattered_atomic", bytes, 1, true);
    }
    return EXIT_SUCCESS;
}
