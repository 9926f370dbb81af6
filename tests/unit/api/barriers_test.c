/* Each way of giving a barrier, on a build whose scratch or vertices need it. */
#include "d3d12_headers.h"
#include "engine.h"

typedef struct {
    engine game;
    engine_blas blas;
    rtu_address vertices;
} scene;

/* Records a first build, and points the desc at another dest with the same scratch. */
static void begin(scene *test)
{
    engine_open(&test->game, "xbox-series-x");
    engine_prepare_blas(&test->game, &test->blas, 4, 0);
    test->vertices = test->blas.geometry.triangles.vertices.address;
    rtu_list_build(test->game.list, &test->blas.desc, 0, NULL);
    test->blas.desc.dest =
        engine_buffer(&test->game, "second", 4096, RTU_STATE_ACCELERATION_STRUCTURE);
}

/* Adds the second build, on line 50, and runs it all. */
static void end(scene *test)
{
    rtu_list_label(test->game.list, NULL, 50);
    rtu_list_build(test->game.list, &test->blas.desc, 0, NULL);
    engine_submit(&test->game, NULL);
    engine_close(&test->game);
}

static rtu_address address_of(void *context, void *resource)
{
    cr_expect_null(context);
    return *(rtu_address *)resource;
}

/* Here a resource is a pointer to its address. */
static const rtu_resolver RESOLVER = {address_of, NULL};

Test(barriers, a_transition_by_address_changes_the_state)
{
    scene test;
    begin(&test);
    rtu_list_barrier_uav(test.game.list, test.blas.desc.scratch);
    for (uint32_t split = RTU_SPLIT_BEGIN; split <= RTU_SPLIT_END; split++)
        rtu_list_barrier_transition(test.game.list, test.vertices,
                                    RTU_STATE_NON_PIXEL_SHADER_RESOURCE, RTU_STATE_COPY_DEST,
                                    split);
    end(&test);
    engine_expect_only(&test.game, "input-state", 50);
}

Test(barriers, an_enhanced_barrier_by_address_orders_the_scratch)
{
    const rtu_global_barrier scope = {RTU_SYNC_BUILD_STRUCTURE, RTU_SYNC_BUILD_STRUCTURE,
                                      RTU_ACCESS_UNORDERED_ACCESS, RTU_ACCESS_UNORDERED_ACCESS};
    scene test;
    begin(&test);
    rtu_list_barrier_enhanced(test.game.list, test.blas.desc.scratch, &scope);
    end(&test);
    engine_expect_clean(&test.game);
}

Test(barriers, an_aliasing_barrier_hands_memory_to_another_buffer)
{
    for (int way = 0; way < 3; way++) {
        scene test;
        begin(&test);
        rtu_address first = test.blas.desc.scratch;
        rtu_buffer_command desc = {.state = RTU_STATE_UNORDERED_ACCESS, .alias = first};
        desc.size_bytes =
            rtu_device_prebuild_info(test.game.device, &test.blas.desc.inputs).scratch_bytes;
        rtu_buffer_create(test.game.device, "alias", &desc, &test.blas.desc.scratch);

        rtu_resource_barrier barrier = {RTU_BARRIER_ALIASING,
                                        .aliasing = {&first, &test.blas.desc.scratch}};
        if (way == 1)
            rtu_list_barrier_aliasing(test.game.list, first, test.blas.desc.scratch);
        else if (way == 2)
            rtu_list_resource_barriers(test.game.list, 1, &barrier, &RESOLVER);
        end(&test);
        cr_expect_eq(test.game.totals.errors > 0, way == 0, "way %d: %s", way,
                     test.game.diagnostics[0].message);
    }
}

Test(barriers, an_unknown_type_is_an_error)
{
    for (int grouped = 0; grouped < 2; grouped++) {
        scene test;
        begin(&test);
        rtu_list_barrier_uav(test.game.list, 0);
        if (grouped)
            rtu_list_barrier_groups(test.game.list, 1, &(rtu_barrier_group){.type = 3}, &RESOLVER);
        else
            rtu_list_resource_barriers(test.game.list, 1, &(rtu_resource_barrier){.type = 3},
                                       &RESOLVER);
        end(&test);
        engine_expect_only(&test.game, "expect", 3);
    }
}

#ifdef RTU_HAVE_D3D12
Test(d3d12, a_uav_barrier_covers_its_buffer_or_all_but_a_textures_covers_none)
{
    rtu_address texture = 0;
    scene test;
    void *resources[] = {&test.blas.desc.scratch, NULL, &texture};
    for (int i = 0; i < 3; i++) {
        begin(&test);
        D3D12_RESOURCE_BARRIER barrier = {D3D12_RESOURCE_BARRIER_TYPE_UAV, .UAV = {resources[i]}};
        rtu_list_resource_barriers(test.game.list, 1, (const rtu_resource_barrier *)&barrier,
                                   &RESOLVER);
        end(&test);

        if (resources[i] == &texture)
            engine_expect_only(&test.game, "hazard-scratch", 50);
        else
            engine_expect_clean(&test.game);
    }
}

Test(d3d12, every_barrier_of_an_array_is_recorded)
{
    scene test;
    begin(&test);
    D3D12_RESOURCE_BARRIER barriers[] = {
        {.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV},
        {D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
         .Transition = {(void *)&test.vertices, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES,
                        D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE,
                        D3D12_RESOURCE_STATE_COPY_DEST}},
    };
    rtu_list_resource_barriers(test.game.list, 2, (const rtu_resource_barrier *)barriers,
                               &RESOLVER);
    end(&test);
    engine_expect_only(&test.game, "input-state", 50);
}

Test(d3d12, global_and_buffer_groups_order_the_scratch_and_a_texture_group_does_not)
{
    const D3D12_BARRIER_SYNC sync = D3D12_BARRIER_SYNC_BUILD_RAYTRACING_ACCELERATION_STRUCTURE;
    const D3D12_BARRIER_ACCESS access = D3D12_BARRIER_ACCESS_UNORDERED_ACCESS;
    scene test;
    D3D12_GLOBAL_BARRIER global = {sync, sync, access, access};
    D3D12_BUFFER_BARRIER buffer = {sync, sync,      access, access, (void *)&test.blas.desc.scratch,
                                   0,    UINT64_MAX};
    D3D12_TEXTURE_BARRIER texture = {sync, sync, access, .AccessAfter = access};
    D3D12_BARRIER_GROUP groups[] = {
        {D3D12_BARRIER_TYPE_GLOBAL, 1, .pGlobalBarriers = &global},
        {D3D12_BARRIER_TYPE_BUFFER, 1, .pBufferBarriers = &buffer},
        {D3D12_BARRIER_TYPE_TEXTURE, 1, .pTextureBarriers = &texture},
    };
    for (int i = 0; i < 3; i++) {
        begin(&test);
        rtu_list_barrier_groups(test.game.list, 1, (const rtu_barrier_group *)&groups[i],
                                &RESOLVER);
        end(&test);

        if (groups[i].Type == D3D12_BARRIER_TYPE_TEXTURE)
            engine_expect_only(&test.game, "hazard-scratch", 50);
        else
            engine_expect_clean(&test.game);
    }
}

Test(d3d12, an_engines_own_build_desc_gives_the_same_structure)
{
    scene test;
    begin(&test);
    D3D12_RAYTRACING_GEOMETRY_DESC geometry = {
        .Type = D3D12_RAYTRACING_GEOMETRY_TYPE_TRIANGLES,
        .Triangles = {.VertexFormat = DXGI_FORMAT_R32G32B32_FLOAT,
                      .VertexCount = 12,
                      .VertexBuffer = {test.vertices, 12}},
    };
    D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC desc = {
        .DestAccelerationStructureData = test.blas.desc.dest,
        .Inputs = {.Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL,
                   .NumDescs = 1,
                   .pGeometryDescs = &geometry},
        .ScratchAccelerationStructureData = test.blas.desc.scratch,
    };
    rtu_list_barrier_uav(test.game.list, 0);
    rtu_list_build(test.game.list, (const rtu_build_desc *)&desc, 0, NULL);
    engine_submit(&test.game, NULL);
    engine_close(&test.game);

    engine_expect_clean(&test.game);
    const rtu_structure_info *theirs =
        &engine_operation(&test.game, "build_blas:second")->structure;
    cr_expect_eq(theirs->primitives, 4);
    cr_expect_eq(theirs->xxh3, engine_operation(&test.game, "build_blas:blas")->structure.xxh3);
}
#endif
