/*
 * DXR 1.1's values and structures, in D3D12's exact layouts, so that an engine can pass its own.
 *
 * Fields that hold an enum are uint32_t: they come from outside and may hold any value.
 */
#ifndef RTUSIM_DXR_H
#define RTUSIM_DXR_H

#include <stdint.h>

/* A GPU virtual address; 0 is null. */
typedef uint64_t rtu_address;

enum {
    RTU_STRUCTURE_ALIGNMENT = 256
};

enum rtu_structure_type {
    RTU_TOP_LEVEL = 0,
    RTU_BOTTOM_LEVEL = 1
};

enum rtu_layout {
    RTU_LAYOUT_ARRAY = 0,
    RTU_LAYOUT_ARRAY_OF_POINTERS = 1
};

enum rtu_build_flag {
    RTU_BUILD_ALLOW_UPDATE = 0x1,
    RTU_BUILD_ALLOW_COMPACTION = 0x2,
    RTU_BUILD_PREFER_FAST_TRACE = 0x4,
    RTU_BUILD_PREFER_FAST_BUILD = 0x8,
    RTU_BUILD_MINIMIZE_MEMORY = 0x10,
    RTU_BUILD_PERFORM_UPDATE = 0x20
};

enum rtu_geometry_type {
    RTU_GEOMETRY_TRIANGLES = 0,
    RTU_GEOMETRY_AABBS = 1
};

enum rtu_geometry_flag {
    RTU_GEOMETRY_OPAQUE = 0x1,
    RTU_GEOMETRY_NO_DUPLICATE_ANYHIT_INVOCATION = 0x2
};

enum rtu_instance_flag {
    RTU_INSTANCE_TRIANGLE_CULL_DISABLE = 0x1,
    RTU_INSTANCE_TRIANGLE_FRONT_COUNTERCLOCKWISE = 0x2,
    RTU_INSTANCE_FORCE_OPAQUE = 0x4,
    RTU_INSTANCE_FORCE_NON_OPAQUE = 0x8
};

enum rtu_copy_mode {
    RTU_COPY_CLONE = 0,
    RTU_COPY_COMPACT = 1,
    RTU_COPY_DECODE = 2,
    RTU_COPY_SERIALIZE = 3,
    RTU_COPY_DESERIALIZE = 4
};

enum rtu_postbuild_type {
    RTU_POSTBUILD_COMPACTED_SIZE = 0,
    RTU_POSTBUILD_TOOLS_VISUALIZATION = 1,
    RTU_POSTBUILD_SERIALIZATION = 2,
    RTU_POSTBUILD_CURRENT_SIZE = 3
};

/* DXGI_FORMAT, as far as builds take it. */
enum rtu_format {
    RTU_FORMAT_UNKNOWN = 0,
    RTU_FORMAT_R32G32B32_FLOAT = 6,
    RTU_FORMAT_R16G16B16A16_FLOAT = 10,
    RTU_FORMAT_R16G16B16A16_UNORM = 11,
    RTU_FORMAT_R16G16B16A16_SNORM = 13,
    RTU_FORMAT_R32G32_FLOAT = 16,
    RTU_FORMAT_R10G10B10A2_UNORM = 24,
    RTU_FORMAT_R8G8B8A8_UNORM = 28,
    RTU_FORMAT_R8G8B8A8_SNORM = 31,
    RTU_FORMAT_R16G16_FLOAT = 34,
    RTU_FORMAT_R16G16_UNORM = 35,
    RTU_FORMAT_R16G16_SNORM = 37,
    RTU_FORMAT_R32_UINT = 42,
    RTU_FORMAT_R8G8_UNORM = 49,
    RTU_FORMAT_R8G8_SNORM = 51,
    RTU_FORMAT_R16_UINT = 57
};

enum rtu_list_type {
    RTU_LIST_DIRECT = 0,
    RTU_LIST_BUNDLE = 1,
    RTU_LIST_COMPUTE = 2,
    RTU_LIST_COPY = 3
};

enum rtu_heap {
    RTU_HEAP_DEFAULT = 1,
    RTU_HEAP_UPLOAD = 2,
    RTU_HEAP_READBACK = 3,
    RTU_HEAP_CUSTOM = 4,
    RTU_HEAP_GPU_UPLOAD = 5
};

enum rtu_resource_flag {
    RTU_RESOURCE_ALLOW_UNORDERED_ACCESS = 0x4,
    RTU_RESOURCE_ACCELERATION_STRUCTURE = 0x100
};

enum rtu_state {
    RTU_STATE_COMMON = 0,
    RTU_STATE_VERTEX_AND_CONSTANT_BUFFER = 0x1,
    RTU_STATE_INDEX_BUFFER = 0x2,
    RTU_STATE_UNORDERED_ACCESS = 0x8,
    RTU_STATE_NON_PIXEL_SHADER_RESOURCE = 0x40,
    RTU_STATE_PIXEL_SHADER_RESOURCE = 0x80,
    RTU_STATE_INDIRECT_ARGUMENT = 0x200,
    RTU_STATE_COPY_DEST = 0x400,
    RTU_STATE_COPY_SOURCE = 0x800,
    RTU_STATE_GENERIC_READ = 0xac3,
    RTU_STATE_ACCELERATION_STRUCTURE = 0x400000
};

enum rtu_split {
    RTU_SPLIT_NONE = 0,
    RTU_SPLIT_BEGIN = 1,
    RTU_SPLIT_END = 2
};

/* Enhanced barriers. Macros, because the top bit does not fit a C11 enum. */
#define RTU_SYNC_NONE 0x0U
#define RTU_SYNC_ALL 0x1U
#define RTU_SYNC_COMPUTE_SHADING 0x80U
#define RTU_SYNC_RAYTRACING 0x100U
#define RTU_SYNC_COPY 0x200U
#define RTU_SYNC_ALL_SHADING 0x1000U
#define RTU_SYNC_NON_PIXEL_SHADING 0x2000U
#define RTU_SYNC_EMIT_POSTBUILD 0x4000U
#define RTU_SYNC_BUILD_STRUCTURE 0x800000U
#define RTU_SYNC_COPY_STRUCTURE 0x1000000U
#define RTU_SYNC_SPLIT 0x80000000U

#define RTU_ACCESS_COMMON 0x0U
#define RTU_ACCESS_UNORDERED_ACCESS 0x10U
#define RTU_ACCESS_SHADER_RESOURCE 0x80U
#define RTU_ACCESS_COPY_DEST 0x400U
#define RTU_ACCESS_COPY_SOURCE 0x800U
#define RTU_ACCESS_STRUCTURE_READ 0x4000U
#define RTU_ACCESS_STRUCTURE_WRITE 0x8000U
#define RTU_ACCESS_NO_ACCESS 0x80000000U

/* D3D12_DRIVER_MATCHING_IDENTIFIER_STATUS */
enum rtu_identifier_status {
    RTU_IDENTIFIER_COMPATIBLE = 0,
    RTU_IDENTIFIER_UNSUPPORTED_TYPE = 1,
    RTU_IDENTIFIER_UNRECOGNIZED = 2,
    RTU_IDENTIFIER_INCOMPATIBLE_VERSION = 3,
    RTU_IDENTIFIER_INCOMPATIBLE_TYPE = 4
};

/* D3D12_GPU_VIRTUAL_ADDRESS_AND_STRIDE */
typedef struct {
    rtu_address address;
    uint64_t stride_bytes;
} rtu_strided_address;

/* D3D12_RAYTRACING_GEOMETRY_TRIANGLES_DESC */
typedef struct {
    rtu_address transform;
    uint32_t index_format;
    uint32_t vertex_format;
    uint32_t index_count;
    uint32_t vertex_count;
    rtu_address indices;
    rtu_strided_address vertices;
} rtu_triangles_desc;

/* D3D12_RAYTRACING_GEOMETRY_AABBS_DESC */
typedef struct {
    uint64_t count;
    rtu_strided_address boxes;
} rtu_aabbs_desc;

/* D3D12_RAYTRACING_GEOMETRY_DESC */
typedef struct {
    uint32_t type;
    uint32_t flags;
    union {
        rtu_triangles_desc triangles;
        rtu_aabbs_desc aabbs;
    };
} rtu_geometry_desc;

/* D3D12_RAYTRACING_AABB */
typedef struct {
    float min[3];
    float max[3];
} rtu_aabb;

/* D3D12_RAYTRACING_INSTANCE_DESC. Each word packs 24 low bits and 8 high ones. */
typedef struct {
    float transform[3][4];
    uint32_t id_and_mask;
    uint32_t hit_group_and_flags;
    rtu_address blas;
} rtu_instance_desc;

/* D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS */
typedef struct {
    uint32_t type;
    uint32_t flags;
    uint32_t count;
    uint32_t layout;
    union {
        rtu_address instances;
        const rtu_geometry_desc *geometries;
        const rtu_geometry_desc *const *geometry_pointers;
    };
} rtu_build_inputs;

/* D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC */
typedef struct {
    rtu_address dest;
    rtu_build_inputs inputs;
    rtu_address source;
    rtu_address scratch;
} rtu_build_desc;

/* D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO */
typedef struct {
    uint64_t result_bytes;
    uint64_t scratch_bytes;
    uint64_t update_scratch_bytes;
} rtu_prebuild_info;

/* D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC */
typedef struct {
    rtu_address dest;
    uint32_t type;
} rtu_postbuild_desc;

/* D3D12_SERIALIZED_DATA_DRIVER_MATCHING_IDENTIFIER */
typedef struct {
    uint8_t guid[16];
    uint8_t version[16];
} rtu_driver_identifier;

/* D3D12_SERIALIZED_RAYTRACING_ACCELERATION_STRUCTURE_HEADER */
typedef struct {
    rtu_driver_identifier identifier;
    uint64_t serialized_bytes;
    uint64_t deserialized_bytes;
    uint64_t pointer_count;
} rtu_serialized_header;

/* D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_TOOLS_VISUALIZATION_HEADER */
typedef struct {
    uint32_t type;
    uint32_t count;
} rtu_visualization_header;

#endif
