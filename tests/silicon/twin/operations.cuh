/* The host's side of the twin: each operation as a list of launches. */
#pragma once

#include <functional>
#include <vector>

#include "check.cuh"
#include "kernels.cu"

constexpr uint32_t COMPUTE_UNITS = 132;
constexpr uint32_t COPY_GROUPS = 4 * COMPUTE_UNITS; /* Eight waves on each scheduler. */
constexpr uint32_t REFIT_GROUPS = 16 * COMPUTE_UNITS;

struct Launch {
    const char *phase;
    std::function<void(cudaStream_t, uint64_t *stamp)> run;
};

using Operation = std::vector<Launch>;

static uint32_t groups_for(uint64_t threads, uint32_t group_threads)
{
    return (uint32_t)rtu_div_up(threads, group_threads);
}

/* A kernel whose groups wait for each other must fit on the GPU all at once. */
template <typename Kernel>
static uint32_t resident_groups(Kernel kernel, uint64_t threads, uint32_t group_threads)
{
    int per_unit = 0;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_unit, kernel, group_threads, 0));
    return rtu_min32(groups_for(threads, group_threads), per_unit * COMPUTE_UNITS);
}

template <typename Kernel, typename Arguments, typename... More>
static Launch launch(const char *phase, Kernel kernel, uint32_t groups, uint32_t group_threads,
                     Arguments arguments, More... more)
{
    return {phase, [=](cudaStream_t stream, uint64_t *stamp) {
                Arguments stamped = arguments;
                stamped.stamp = stamp;
                kernel<<<groups, group_threads, 0, stream>>>(stamped, more...);
            }};
}

/* Returns where the sorted keys end up. */
static const uint32_t *add_sort(Operation *operation, const Job &job)
{
    uint32_t count = job.input.count;
    uint32_t *keys[2] = {job.work, job.work + count};
    uint32_t *indices[2] = {job.sorted, job.work + 2 * count};
    SortPass pass = {};
    pass.count = count;

    if (count <= RUN_KEYS) {
        pass.run_keys = 1U << rtu_max32(rtu_bit_width(count - 1), 6);
        pass.keys = keys[0];
        pass.sorted_keys = keys[1];
        pass.sorted_indices = indices[0];
        operation->push_back(launch("sort", local_sort_kernel, 1, pass.run_keys / 2, pass));
        return keys[1];
    }

    pass.blocks = groups_for(count, WIDE_GROUP);
    pass.histograms = job.work + rtu_align_up(3 * (uint64_t)count, 4);
    pass.scan_states = (uint64_t *)(pass.histograms + pass.blocks * DIGITS);
    for (uint32_t index = 0; index < 32 / DIGIT_BITS; index++) {
        pass.shift = index * DIGIT_BITS;
        pass.keys = keys[index % 2];
        pass.indices = index == 0 ? nullptr : indices[index % 2];
        pass.sorted_keys = keys[1 - index % 2];
        pass.sorted_indices = indices[1 - index % 2];
        uint32_t scan_groups = groups_for(pass.blocks * DIGITS, SCAN_GROUP_COUNTERS);
        operation->push_back(launch("sort", histogram_kernel, pass.blocks, WIDE_GROUP, pass));
        operation->push_back(launch("sort", scan_kernel, scan_groups, WIDE_GROUP, pass));
        operation->push_back(launch("sort", scatter_kernel, pass.blocks, WIDE_GROUP, pass));
    }
    return keys[0];
}

/* A PLOC build of triangles also pairs them and takes fp16 boxes. */
static Operation build_operation(Job job, bool use_ploc)
{
    uint32_t count = job.input.count;
    bool instances = job.input.instances != nullptr;
    uint32_t wide_groups = groups_for(count, WIDE_GROUP);
    job.pairs = use_ploc && !instances;

    Operation operation = {launch("init", init_kernel, 1, WAVE, job),
                           launch("encode", instances ? encode_kernel<true> : encode_kernel<false>,
                                  wide_groups, WIDE_GROUP, job),
                           launch("morton", morton_kernel, wide_groups, WIDE_GROUP, job)};
    const uint32_t *keys = add_sort(&operation, job);

    if (use_ploc) {
        uint64_t tiles = rtu_div_up(count, WIDE_GROUP - 4 * job.radius);
        uint32_t groups = resident_groups(ploc_kernel, tiles * WIDE_GROUP, WIDE_GROUP);
        operation.push_back(launch("ploc", ploc_kernel, groups, WIDE_GROUP, job));
    } else {
        operation.push_back(
            launch("lbvh", lbvh_kernel, groups_for(count, GROUP), GROUP, job, keys));
    }
    if (job.pairs)
        operation.push_back(launch("pair", pair_kernel,
                                   resident_groups(pair_kernel, count / 2, GROUP), GROUP, job));

    auto collapse = instances   ? collapse_kernel<true, false>
                    : job.pairs ? collapse_kernel<false, true>
                                : collapse_kernel<false, false>;
    operation.push_back(launch("collapse", collapse,
                               resident_groups(collapse, 2 * count / 3 + 1, GROUP), GROUP, job));
    operation.push_back(launch("finish", finish_kernel, 1, WAVE, job));
    return operation;
}

static Operation update_operation(const Job &job)
{
    uint32_t count = job.input.count;
    auto encode = job.input.instances ? update_encode_kernel<true> : update_encode_kernel<false>;
    return {launch("encode", encode, groups_for(count, GROUP), GROUP, job),
            launch("refit", refit_kernel, rtu_min32(groups_for(count / 2, GROUP), REFIT_GROUPS),
                   GROUP, job)};
}

/* The host does not know a structure's size, so the launch always has its full width. */
static Operation copy_operation(const uint8_t *source, uint8_t *dest, bool compacts)
{
    return {launch("copy", compacts ? compact_kernel : clone_kernel, COPY_GROUPS, WIDE_GROUP,
                   CopyJob{source, dest, nullptr})};
}
