/* Init, encode, Morton keys and finish. */
#pragma once

#include "job.cuh"

DEVICE const rtu_header *header_of(uint64_t blas_address)
{
    return (const rtu_header *)(blas_address +
                                ((const rtu_metadata *)blas_address)->metadata_bytes);
}

DEVICE rtu_instance_desc load_instance(const Input &input, uint32_t index)
{
    const rtu_instance_desc *desc = &input.instances[index];
    if (input.instance_pointers) {
        // path: fetch_instance_pointer
        desc = input.instance_pointers[index];
        // path ends
    }
    return load_record<rtu_instance_desc>(desc);
}

DEVICE void fetch_triangle(const Input &input, uint32_t index, rtu_primitive *triangle)
{
    // path: fetch_indices
    for (uint32_t corner = 0; corner < 3; corner++)
        triangle->vertices[corner] = input.indices[3 * index + corner];

    // path: fetch_vertices
    for (uint32_t corner = 0; corner < 3; corner++) {
        const uint8_t *vertex = (const uint8_t *)__builtin_assume_aligned(
            input.vertices + (uint64_t)triangle->vertices[corner] * input.vertex_stride_bytes, 4);
        if (input.vertex_format == RTU_FORMAT_R32G32B32_FLOAT) {
            for (uint32_t axis = 0; axis < 3; axis++)
                triangle->points[corner][axis] = ((const float *)vertex)[axis];
        } else {
            // path: convert_vertices
            rtu_vertex_decode(vertex, rtu_vertex_format_of(RTU_FORMAT_R16G16B16A16_SNORM),
                              triangle->points[corner]);
        }
    }
    if (input.transform) {
        // path: transform_vertices
        for (uint32_t corner = 0; corner < 3; corner++)
            rtu_point_transform(input.transform, triangle->points[corner]);
    }

    // path: fetch_vertices
    triangle->is_active = true;
    for (uint32_t corner = 0; corner < 3; corner++)
        triangle->is_active &= !rtu_is_nan(triangle->points[corner][0]);
    // path ends
}

template <bool instances> DEVICE rtu_primitive fetch_primitive(const Input &input, uint32_t index)
{
    rtu_primitive primitive = {};
    primitive.index = index;
    primitive.geometry_word = rtu_geometry_word(0, RTU_GEOMETRY_OPAQUE);

    if (instances) {
        // path: fetch_instance
        rtu_instance_desc desc = load_instance(input, index);
        primitive.is_active = desc.blas != 0;
        if (primitive.is_active)
            rtu_primitive_set_box(&primitive,
                                  rtu_instance_bounds(&desc, header_of(desc.blas)->root_box));
    } else if (input.aabbs) {
        // path: fetch_aabb
        rtu_box aabb = input.aabbs[index];
        primitive.is_active = !rtu_is_nan(aabb.min[0]);
        rtu_primitive_set_box(&primitive, rtu_aabb_bounds(aabb));
        // path ends
    } else {
        fetch_triangle(input, index, &primitive);
    }
    return primitive;
}

__global__ void __launch_bounds__(WAVE) init_kernel(Job job)
{
    stamp_time(job.stamp);
    // path: write_header
    uint32_t lane = lane_index();
    ((uint32_t *)job.counters)[lane] = lane < 6 ? NOBODY : 0;
    job.counters->collapse_ended[lane][0] = 0;
    if (lane == 0) {
        store_record(job.dest.nodes, job.header);
        *(rtu_metadata *)job.dest.start = {(uint64_t)job.dest.nodes, job.header.metadata_bytes, {}};
    }
    // path ends
}

/* A group merges its bounds in LDS first, because atomics on one line run in series. */
template <bool instances> __global__ void __launch_bounds__(WIDE_GROUP) encode_kernel(Job job)
{
    __shared__ uint32_t partial[WIDE_GROUP / WAVE][8];
    stamp_time(job.stamp);

    // path: encode_leaf
    uint32_t index = thread_index();
    rtu_box box = rtu_box_empty();
    bool is_active = false;
    if (index < job.input.count) {
        rtu_primitive primitive = fetch_primitive<instances>(job.input, index);
        store_record(&job.nodes[job.input.count + index], primitive);
        is_active = primitive.is_active;
        box = is_active ? box_of_points(primitive.points) : box;
    }

    uint32_t own = count_bits(votes_for(is_active));
#pragma unroll
    for (uint32_t k = 0; k < 6; k++) {
        uint32_t least = wave_min(ordered_bits(k < 3 ? box.min[k] : -box.max[k - 3]));
        own = lane_index() == k ? least : own;
    }
    if (lane_index() <= 6)
        partial[wave_in_group()][lane_index()] = own;
    group_barrier();

    // path: encode_bounds
    uint32_t word = thread_in_group();
    if (word > 6)
        return;
#pragma unroll
    for (uint32_t wave = 1; wave < WIDE_GROUP / WAVE; wave++)
        own = word < 6 ? rtu_min32(own, partial[wave][word]) : own + partial[wave][word];
    if (word < 6)
        atomic_min(&job.counters->bounds[word], own);
    else
        atomic_add(&job.counters->active, own);
    // path ends
}

__global__ void __launch_bounds__(WIDE_GROUP) morton_kernel(Job job)
{
    stamp_time(job.stamp);
    // path: morton_key
    uint32_t index = thread_index();
    if (index >= job.input.count)
        return;

    rtu_primitive leaf = load_record<rtu_primitive>(&job.nodes[job.input.count + index]);
    rtu_morton_grid grid = rtu_morton_grid_of(scene_bounds(job.counters));
    rtu_box box = box_of_points(leaf.points);
    float centre[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        centre[axis] = box.min[axis] * 0.5F + box.max[axis] * 0.5F;

    job.work[index] = leaf.is_active ? rtu_morton_key(&grid, centre[0], centre[1], centre[2])
                                     : (uint32_t)RTU_INACTIVE_KEY;
    job.arrival_flags[index] = 0;
    // path ends
}

__global__ void __launch_bounds__(WAVE) finish_kernel(Job job)
{
    stamp_time(job.stamp);
    if (lane_index() > 0)
        return;

    const Counters *counters = job.counters;
    uint32_t boxes = counters->queue_length + 1;
    rtu_header header = job.header;
    header.active_primitives = counters->active;
    header.root_box = scene_bounds(counters);
    header.box32_count = counters->box_units + 2 - boxes;
    header.box16_count = boxes - header.box32_count;
    header.leaf_count = counters->leaves;
    store_record(job.dest.nodes, header);
}
