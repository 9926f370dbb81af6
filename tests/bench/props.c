/* Small meshes, for the groups that need many. */
#include <stdlib.h>

#include "groups.h"
#include "measure.h"

rtu_mesh *bench_make_props(size_t count, uint64_t triangles)
{
    static const rtu_shape SHAPES[] = {RTU_SHAPE_SPHERE, RTU_SHAPE_CITY, RTU_SHAPE_GRID,
                                       RTU_SHAPE_SOUP};
    rtu_mesh *props = bench_allocate(count, sizeof *props);
    for (size_t i = 0; i < count; i++) {
        rtu_error error;
        if (!rtu_mesh_generate(&props[i], SHAPES[i % RTU_COUNT_OF(SHAPES)], triangles, i, &error))
            bench_fail("%s", error.text);
    }
    return props;
}

void bench_free_props(rtu_mesh *props, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rtu_mesh_free(&props[i]);
    free(props);
}
