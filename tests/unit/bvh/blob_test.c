/* Serialize and deserialize: the format, round trips, pointers, and blobs of earlier releases. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "bvh/exchange.h"
#include "support/samples.h"

static uint64_t u64_at(rtu_span blob, uint64_t offset)
{
    uint64_t value;
    memcpy(&value, blob.bytes + offset, sizeof value);
    return value;
}

static rtu_span serialize(test_rig *rig, const rtu_job *structure)
{
    return test_copy(rig, RTU_COPY_SERIALIZE, structure)->dest;
}

Test(blob, a_round_trip_keeps_the_structure_and_all_that_is_known_of_it)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    for (size_t i = 0; i < 2 * test_sample_count; i++) {
        const rtu_job *built = test_run(rig, test_sample_job(rig, &test_samples[i / 2], 0, 0));
        const rtu_job *source = i % 2 ? test_copy(rig, RTU_COPY_COMPACT, built) : built;
        rtu_span blob = serialize(rig, source);
        const rtu_job *loaded = test_deserialize(rig, blob);

        test_contents contents = test_contents_of(rig, built);
        test_expect_structure(loaded, &contents);
        cr_expect_eq(loaded->descriptor.is_compacted, i % 2);
        cr_expect_eq(loaded->descriptor.info.xxh3, source->descriptor.info.xxh3);
        cr_expect_eq(loaded->descriptor.info.flags, test_samples[i / 2].flags);
        cr_expect_arr_eq(serialize(rig, loaded).bytes, blob.bytes, blob.size_bytes);
    }
    test_rig_destroy(rig);
}

Test(blob, has_the_documented_layout)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_geometry_source quad = test_sample_grid(rig, 1, 0);
    rtu_address blas = test_run(rig, test_blas_job(rig, &quad, 1, 0))->dest_address;
    const rtu_instance_desc instances[2] = {{.id_and_mask = 77}, {.blas = blas}};
    rtu_span blob = serialize(rig, test_run(rig, test_tlas_job(rig, instances, 2, 0)));

    const uint64_t summary = 56 + 16 + 1032;
    const uint64_t checksum = summary + 32 + 72;
    cr_assert_eq(blob.size_bytes, checksum + 8);
    cr_expect_arr_eq(blob.bytes, "rtusim", 6);
    cr_expect_eq(u64_at(blob, 16), 1 | (uint64_t)1 << 32);
    cr_expect_eq(u64_at(blob, 24), 0);
    cr_expect_eq(u64_at(blob, 32), blob.size_bytes);
    cr_expect_eq(u64_at(blob, 40), 1032);
    cr_expect_eq(u64_at(blob, 48), 2);
    cr_expect_eq(u64_at(blob, 56), 0);
    cr_expect_eq(u64_at(blob, 64), blas);
    cr_expect_eq(u64_at(blob, summary + 16), 1); /* Depth 1, and no geometries. */
    cr_expect_eq(u64_at(blob, summary + 24), 1); /* One inactive instance, */
    cr_expect_eq(u64_at(blob, summary + 32), 0); /* the first. */
    cr_expect_eq(u64_at(blob, summary + 40 + 48), 77);
    cr_expect_eq(u64_at(blob, checksum),
                 XXH3_64bits_withSeed(blob.bytes + 72, checksum - 72, XXH3_64bits(blob.bytes, 56)));
    test_rig_destroy(rig);
}

Test(blob, deserialize_takes_the_patched_pointers_of_active_instances)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    const test_sample sample = {"", TEST_INSTANCES, 1100, 0, TEST_SOME_INACTIVE};
    const rtu_job *built = test_run(rig, test_sample_job(rig, &sample, 0, 0));
    rtu_span blob = serialize(rig, built);
    test_contents contents = test_contents_of(rig, built);

    /* Instance 0 is patched to null, and the null ones to an address. */
    for (uint64_t i = 0; i < sample.size; i++) {
        ((rtu_address *)(blob.bytes + 56))[i] = 256 * i;
        contents.primitives[i].instance.blas = 256 * i;
    }
    const rtu_job *loaded = test_deserialize(rig, blob);
    test_expect_structure(loaded, &contents);
    for (uint32_t i = 0; i < sample.size; i++)
        cr_assert_eq(rtu_tlas_blas_address(loaded->dest.bytes, i), i % 7 == 3 ? 0 : 256 * i);

    rtu_span again = serialize(rig, loaded);
    cr_expect_eq(u64_at(again, 56 + 8 * 5), 256 * 5);
    cr_assert_eq(loaded->recording.kernel_count, 2);
    cr_expect_eq(loaded->recording.kernels[1].launch, RTU_LAUNCH_DATAFLOW);
    cr_expect_eq(test_swept_bytes(loaded, RTU_STORE, loaded->dest), loaded->dest.size_bytes);
    test_rig_destroy(rig);
}

Test(blob, the_identifier_tells_another_driver_from_another_format)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    test_rig *other = test_rig_create((test_rig_options){
        .settings = {"bvh.fp16_boxes", "on", "bvh.triangle_pairs", "off", "gpu.clock_mhz", "900"}});
    rtu_span blob = serialize(rig, test_run(rig, test_blas_job(rig, NULL, 0, 0)));
    const rtu_driver_identifier *identifier = (const rtu_driver_identifier *)blob.bytes;
    cr_expect_eq(rtu_identifier_check(test_rig_config(other), identifier),
                 RTU_IDENTIFIER_COMPATIBLE);

    for (size_t i = 0; i < 32; i++) {
        blob.bytes[i] ^= 2;
        cr_expect_eq(rtu_identifier_check(test_rig_config(rig), identifier),
                     i < 16 ? RTU_IDENTIFIER_UNRECOGNIZED : RTU_IDENTIFIER_INCOMPATIBLE_VERSION);
        blob.bytes[i] ^= 2;
    }
    test_rig_destroy(rig);
    test_rig_destroy(other);
}

static const rtu_job *load_fixture(test_rig *rig, const char *path)
{
    uint8_t bytes[4096];
    FILE *file = fopen(path, "rb");
    cr_assert(file, "%s", path);
    rtu_span blob = test_span(rig, bytes, fread(bytes, 1, sizeof bytes, file));
    fclose(file);

    cr_assert_eq(
        rtu_identifier_check(test_rig_config(rig), (const rtu_driver_identifier *)blob.bytes),
        RTU_IDENTIFIER_COMPATIBLE);
    return test_deserialize(rig, blob);
}

/* The fixtures stand for blobs that users have stored: never regenerate them. */
Test(blob, blobs_of_format_1_still_open)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    const uint32_t flags =
        RTU_BUILD_ALLOW_UPDATE | RTU_BUILD_ALLOW_COMPACTION | RTU_BUILD_MINIMIZE_MEMORY;

    /* A strip of 12 triangles, whose last vertex switches the last one off. */
    float vertices[14][3];
    uint32_t indices[12][3];
    for (uint32_t i = 0; i < 14; i++) {
        uint32_t column = i / 2;
        memcpy(vertices[i], (float[3]){i < 13 ? (float)column : NAN, (float)(i % 2), 1}, 12);
        if (i < 12)
            memcpy(indices[i], (uint32_t[3]){i + i % 2, i + 1 - i % 2, i + 2}, 12);
    }
    rtu_geometry_source strip = test_triangles(rig, vertices[0], 14, indices[0], 36);
    rtu_job *blas_inputs = test_blas_job(rig, &strip, 1, flags);
    const rtu_job *blas = load_fixture(rig, RTU_SOURCE_DIR "/tests/unit/bvh/blas_format_1.blob");
    test_contents contents = test_contents_of(rig, blas_inputs);
    test_verdict verdict = test_expect_structure(blas, &contents);
    cr_expect(verdict.pairs > 0 && verdict.fp16_boxes > 0);
    test_expect_structure(test_run(rig, test_as_update(rig, blas_inputs, blas, false)), &contents);
    cr_expect_eq(blas_inputs->findings[RTU_FOUND_INDICES_CHANGED].count, 0);

    const rtu_instance_desc instances[] = {
        {{{1, 0, 0, 10}, {0, 1, 0, 0}, {0, 0, 1, 0}}, 0xff000001, 2, blas->dest_address},
        {{{1, 0, 0, 20}, {0, 1, 0, 0}, {0, 0, 1, 0}}, 0xff000003, 4, 0}};
    const rtu_job *tlas = load_fixture(rig, RTU_SOURCE_DIR "/tests/unit/bvh/tlas_format_1.blob");
    ((rtu_address *)(tlas->source.bytes.bytes + 56))[0] = blas->dest_address;
    tlas = test_deserialize(rig, tlas->source.bytes);
    contents = test_contents_of(rig, test_tlas_job(rig, instances, 2, 0));
    test_expect_structure(tlas, &contents);
    cr_expect_arr_eq(test_copy(rig, RTU_COPY_DECODE, tlas)->dest.bytes + 8,
                     (const uint8_t *)instances, sizeof instances);
    test_rig_destroy(rig);
}
