/* The public structures have the layouts of D3D12's. The compiler checks all but the bit fields. */
#include "d3d12_headers.h"

#ifdef RTU_HAVE_D3D12
#include <assert.h>
#include <stdalign.h>
#include <string.h>

#define SAME_SIZE(ours, theirs)                                                                    \
    static_assert(sizeof(ours) == sizeof(theirs) && alignof(ours) <= alignof(theirs), #ours)
#define SAME_FIELD(ours, our_field, theirs, their_field)                                           \
    static_assert(offsetof(ours, our_field) == offsetof(theirs, their_field) &&                    \
                      sizeof(__typeof__(((ours *)0)->our_field)) ==                                \
                          sizeof(__typeof__(((theirs *)0)->their_field)),                          \
                  #ours "." #our_field)

typedef D3D12_GPU_VIRTUAL_ADDRESS_AND_STRIDE d3d12_strided_address;
SAME_SIZE(rtu_strided_address, d3d12_strided_address);
SAME_FIELD(rtu_strided_address, address, d3d12_strided_address, StartAddress);
SAME_FIELD(rtu_strided_address, stride_bytes, d3d12_strided_address, StrideInBytes);

typedef D3D12_RAYTRACING_GEOMETRY_TRIANGLES_DESC d3d12_triangles_desc;
SAME_SIZE(rtu_triangles_desc, d3d12_triangles_desc);
SAME_FIELD(rtu_triangles_desc, transform, d3d12_triangles_desc, Transform3x4);
SAME_FIELD(rtu_triangles_desc, index_format, d3d12_triangles_desc, IndexFormat);
SAME_FIELD(rtu_triangles_desc, vertex_format, d3d12_triangles_desc, VertexFormat);
SAME_FIELD(rtu_triangles_desc, index_count, d3d12_triangles_desc, IndexCount);
SAME_FIELD(rtu_triangles_desc, vertex_count, d3d12_triangles_desc, VertexCount);
SAME_FIELD(rtu_triangles_desc, indices, d3d12_triangles_desc, IndexBuffer);
SAME_FIELD(rtu_triangles_desc, vertices, d3d12_triangles_desc, VertexBuffer);

typedef D3D12_RAYTRACING_GEOMETRY_AABBS_DESC d3d12_aabbs_desc;
SAME_SIZE(rtu_aabbs_desc, d3d12_aabbs_desc);
SAME_FIELD(rtu_aabbs_desc, count, d3d12_aabbs_desc, AABBCount);
SAME_FIELD(rtu_aabbs_desc, boxes, d3d12_aabbs_desc, AABBs);

typedef D3D12_RAYTRACING_GEOMETRY_DESC d3d12_geometry_desc;
SAME_SIZE(rtu_geometry_desc, d3d12_geometry_desc);
SAME_FIELD(rtu_geometry_desc, type, d3d12_geometry_desc, Type);
SAME_FIELD(rtu_geometry_desc, flags, d3d12_geometry_desc, Flags);
SAME_FIELD(rtu_geometry_desc, triangles, d3d12_geometry_desc, Triangles);
SAME_FIELD(rtu_geometry_desc, aabbs, d3d12_geometry_desc, AABBs);

typedef D3D12_RAYTRACING_AABB d3d12_aabb;
SAME_SIZE(rtu_aabb, d3d12_aabb);
SAME_FIELD(rtu_aabb, min[0], d3d12_aabb, MinX);
SAME_FIELD(rtu_aabb, min[1], d3d12_aabb, MinY);
SAME_FIELD(rtu_aabb, min[2], d3d12_aabb, MinZ);
SAME_FIELD(rtu_aabb, max[0], d3d12_aabb, MaxX);
SAME_FIELD(rtu_aabb, max[1], d3d12_aabb, MaxY);
SAME_FIELD(rtu_aabb, max[2], d3d12_aabb, MaxZ);

typedef D3D12_RAYTRACING_INSTANCE_DESC d3d12_instance_desc;
SAME_SIZE(rtu_instance_desc, d3d12_instance_desc);
SAME_FIELD(rtu_instance_desc, transform, d3d12_instance_desc, Transform);
SAME_FIELD(rtu_instance_desc, blas, d3d12_instance_desc, AccelerationStructure);

typedef D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS d3d12_build_inputs;
SAME_SIZE(rtu_build_inputs, d3d12_build_inputs);
SAME_FIELD(rtu_build_inputs, type, d3d12_build_inputs, Type);
SAME_FIELD(rtu_build_inputs, flags, d3d12_build_inputs, Flags);
SAME_FIELD(rtu_build_inputs, count, d3d12_build_inputs, NumDescs);
SAME_FIELD(rtu_build_inputs, layout, d3d12_build_inputs, DescsLayout);
SAME_FIELD(rtu_build_inputs, instances, d3d12_build_inputs, InstanceDescs);
SAME_FIELD(rtu_build_inputs, geometries, d3d12_build_inputs, pGeometryDescs);
SAME_FIELD(rtu_build_inputs, geometry_pointers, d3d12_build_inputs, ppGeometryDescs);

typedef D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC d3d12_build_desc;
SAME_SIZE(rtu_build_desc, d3d12_build_desc);
SAME_FIELD(rtu_build_desc, dest, d3d12_build_desc, DestAccelerationStructureData);
SAME_FIELD(rtu_build_desc, inputs, d3d12_build_desc, Inputs);
SAME_FIELD(rtu_build_desc, source, d3d12_build_desc, SourceAccelerationStructureData);
SAME_FIELD(rtu_build_desc, scratch, d3d12_build_desc, ScratchAccelerationStructureData);

typedef D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO d3d12_prebuild_info;
SAME_SIZE(rtu_prebuild_info, d3d12_prebuild_info);
SAME_FIELD(rtu_prebuild_info, result_bytes, d3d12_prebuild_info, ResultDataMaxSizeInBytes);
SAME_FIELD(rtu_prebuild_info, scratch_bytes, d3d12_prebuild_info, ScratchDataSizeInBytes);
SAME_FIELD(rtu_prebuild_info, update_scratch_bytes, d3d12_prebuild_info,
           UpdateScratchDataSizeInBytes);

typedef D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC d3d12_postbuild_desc;
SAME_SIZE(rtu_postbuild_desc, d3d12_postbuild_desc);
SAME_FIELD(rtu_postbuild_desc, dest, d3d12_postbuild_desc, DestBuffer);
SAME_FIELD(rtu_postbuild_desc, type, d3d12_postbuild_desc, InfoType);

typedef D3D12_SERIALIZED_DATA_DRIVER_MATCHING_IDENTIFIER d3d12_driver_identifier;
SAME_SIZE(rtu_driver_identifier, d3d12_driver_identifier);
SAME_FIELD(rtu_driver_identifier, guid, d3d12_driver_identifier, DriverOpaqueGUID);
SAME_FIELD(rtu_driver_identifier, version, d3d12_driver_identifier, DriverOpaqueVersioningData);

typedef D3D12_SERIALIZED_RAYTRACING_ACCELERATION_STRUCTURE_HEADER d3d12_serialized_header;
SAME_SIZE(rtu_serialized_header, d3d12_serialized_header);
SAME_FIELD(rtu_serialized_header, identifier, d3d12_serialized_header, DriverMatchingIdentifier);
SAME_FIELD(rtu_serialized_header, serialized_bytes, d3d12_serialized_header,
           SerializedSizeInBytesIncludingHeader);
SAME_FIELD(rtu_serialized_header, deserialized_bytes, d3d12_serialized_header,
           DeserializedSizeInBytes);
SAME_FIELD(rtu_serialized_header, pointer_count, d3d12_serialized_header,
           NumBottomLevelAccelerationStructurePointersAfterHeader);

typedef D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_TOOLS_VISUALIZATION_HEADER
    d3d12_visualization_header;
SAME_SIZE(rtu_visualization_header, d3d12_visualization_header);
SAME_FIELD(rtu_visualization_header, type, d3d12_visualization_header, Type);
SAME_FIELD(rtu_visualization_header, count, d3d12_visualization_header, NumDescs);

typedef D3D12_RESOURCE_BARRIER d3d12_resource_barrier;
SAME_SIZE(rtu_resource_barrier, d3d12_resource_barrier);
SAME_FIELD(rtu_resource_barrier, type, d3d12_resource_barrier, Type);
SAME_FIELD(rtu_resource_barrier, split, d3d12_resource_barrier, Flags);
SAME_FIELD(rtu_resource_barrier, transition.resource, d3d12_resource_barrier, Transition.pResource);
SAME_FIELD(rtu_resource_barrier, transition.subresource, d3d12_resource_barrier,
           Transition.Subresource);
SAME_FIELD(rtu_resource_barrier, transition.before, d3d12_resource_barrier, Transition.StateBefore);
SAME_FIELD(rtu_resource_barrier, transition.after, d3d12_resource_barrier, Transition.StateAfter);
SAME_FIELD(rtu_resource_barrier, aliasing.before, d3d12_resource_barrier, Aliasing.pResourceBefore);
SAME_FIELD(rtu_resource_barrier, aliasing.after, d3d12_resource_barrier, Aliasing.pResourceAfter);
SAME_FIELD(rtu_resource_barrier, uav.resource, d3d12_resource_barrier, UAV.pResource);

typedef D3D12_GLOBAL_BARRIER d3d12_global_barrier;
SAME_SIZE(rtu_global_barrier, d3d12_global_barrier);
SAME_FIELD(rtu_global_barrier, sync_before, d3d12_global_barrier, SyncBefore);
SAME_FIELD(rtu_global_barrier, sync_after, d3d12_global_barrier, SyncAfter);
SAME_FIELD(rtu_global_barrier, access_before, d3d12_global_barrier, AccessBefore);
SAME_FIELD(rtu_global_barrier, access_after, d3d12_global_barrier, AccessAfter);

typedef D3D12_BUFFER_BARRIER d3d12_buffer_barrier;
SAME_SIZE(rtu_buffer_barrier, d3d12_buffer_barrier);
SAME_FIELD(rtu_buffer_barrier, scope.sync_before, d3d12_buffer_barrier, SyncBefore);
SAME_FIELD(rtu_buffer_barrier, scope.sync_after, d3d12_buffer_barrier, SyncAfter);
SAME_FIELD(rtu_buffer_barrier, scope.access_before, d3d12_buffer_barrier, AccessBefore);
SAME_FIELD(rtu_buffer_barrier, scope.access_after, d3d12_buffer_barrier, AccessAfter);
SAME_FIELD(rtu_buffer_barrier, resource, d3d12_buffer_barrier, pResource);
SAME_FIELD(rtu_buffer_barrier, offset_bytes, d3d12_buffer_barrier, Offset);
SAME_FIELD(rtu_buffer_barrier, size_bytes, d3d12_buffer_barrier, Size);

typedef D3D12_BARRIER_GROUP d3d12_barrier_group;
SAME_SIZE(rtu_barrier_group, d3d12_barrier_group);
SAME_FIELD(rtu_barrier_group, type, d3d12_barrier_group, Type);
SAME_FIELD(rtu_barrier_group, count, d3d12_barrier_group, NumBarriers);
SAME_FIELD(rtu_barrier_group, globals, d3d12_barrier_group, pGlobalBarriers);
SAME_FIELD(rtu_barrier_group, textures, d3d12_barrier_group, pTextureBarriers);
SAME_FIELD(rtu_barrier_group, buffers, d3d12_barrier_group, pBufferBarriers);

Test(d3d12, an_instances_bit_fields_pack_into_our_two_words)
{
    D3D12_RAYTRACING_INSTANCE_DESC theirs = {
        .InstanceID = 0x123456,
        .InstanceMask = 0xab,
        .InstanceContributionToHitGroupIndex = 0x654321,
        .Flags = D3D12_RAYTRACING_INSTANCE_FLAG_FORCE_OPAQUE,
    };
    rtu_instance_desc ours;
    memcpy(&ours, &theirs, sizeof ours);
    cr_expect_eq(ours.id_and_mask, 0xab123456);
    cr_expect_eq(ours.hit_group_and_flags, 0x04654321);
}
#else
Test(d3d12, layouts_values_and_calls)
{
    cr_skip_test("the DirectX headers (directx-headers-dev 1.606 or later) are absent");
}
#endif
