/* Real meshes keep the triangle counts that they are known by. */
#include <criterion/criterion.h>

#include "import/mesh.h"
#include "support/data.h"

static void expect_triangles(const char *name, uint32_t triangles)
{
    const char *path;
    TEST_MESH_OR_SKIP(path, name);

    rtu_mesh mesh;
    rtu_error error = {0};
    cr_assert(rtu_mesh_load(&mesh, path, &error), "%s", error.text);
    cr_expect_eq(mesh.index_count / 3, triangles, "%s has %u", name, mesh.index_count / 3);
    rtu_mesh_free(&mesh);
}

Test(real_meshes, spider)
{
    expect_triangles("spider", 1368);
}

Test(real_meshes, house)
{
    expect_triangles("house", 35906);
}

Test(real_meshes, bunny)
{
    expect_triangles("bunny", 69666);
}

Test(real_meshes, engine)
{
    expect_triangles("engine", 121496);
}

Test(real_meshes, apartment)
{
    expect_triangles("apartment", 177934);
}

Test(real_meshes, dragon)
{
    expect_triangles("dragon", 871414);
}
