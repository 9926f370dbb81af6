/* Generated meshes of any size: a wavy grid, a sphere, a soup of loose triangles and a city. */
#include <inttypes.h>

#include "import/mesh.h"
#include "import/portable_math.h"
#include "rtusim/support.h"

typedef struct {
    rtu_mesh *mesh;
    uint32_t triangles; /* Asked for; any more are dropped. */
    uint64_t random;
} shape_writer;

typedef struct {
    double x;
    double y;
    double z;
} point;

static bool is_full(const shape_writer *writer)
{
    return writer->mesh->index_count == 3 * writer->triangles;
}

static uint32_t add_vertex(shape_writer *writer, point position)
{
    float *vertex = &writer->mesh->vertices[3 * (size_t)writer->mesh->vertex_count];
    vertex[0] = (float)position.x;
    vertex[1] = (float)position.y;
    vertex[2] = (float)position.z;
    return writer->mesh->vertex_count++;
}

static void add_triangle(shape_writer *writer, uint32_t a, uint32_t b, uint32_t c)
{
    if (is_full(writer))
        return;
    uint32_t *triangle = &writer->mesh->indices[writer->mesh->index_count];
    triangle[0] = a;
    triangle[1] = b;
    triangle[2] = c;
    writer->mesh->index_count += 3;
}

static point moved_by(point from, point step, double times)
{
    return (point){from.x + step.x * times, from.y + step.y * times, from.z + step.z * times};
}

static double random_between(shape_writer *writer, double low, double high)
{
    return low + (high - low) * rtu_random_unit(&writer->random);
}

static point random_point(shape_writer *writer, double low, double high)
{
    point result;
    result.x = random_between(writer, low, high);
    result.y = random_between(writer, low, high);
    result.z = random_between(writer, low, high);
    return result;
}

static uint32_t grid_side_quads(uint32_t triangles)
{
    return (uint32_t)ceil(sqrt(triangles / 2.0));
}

static void write_grid(shape_writer *writer)
{
    uint32_t side = grid_side_quads(writer->triangles);
    for (uint32_t row = 0; row <= side; row++) {
        double z = (double)row / side;
        double row_wave = rtu_cos_turns(2 * z);
        for (uint32_t column = 0; column <= side; column++) {
            double x = (double)column / side;
            add_vertex(writer, (point){x, 0.1 * rtu_sin_turns(2 * x) * row_wave, z});
        }
    }
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++) {
            uint32_t corner = row * (side + 1) + column;
            add_triangle(writer, corner, corner + 1, corner + side + 1);
            add_triangle(writer, corner + 1, corner + side + 2, corner + side + 1);
        }
    }
}

static void write_soup(shape_writer *writer)
{
    double size = 1 / rtu_cube_root(writer->triangles);
    for (uint32_t first = 0; !is_full(writer); first += 3) {
        point centre = random_point(writer, 0, 1);
        for (int corner = 0; corner < 3; corner++)
            add_vertex(writer, moved_by(centre, random_point(writer, -0.5, 0.5), size));
        add_triangle(writer, first, first + 1, first + 2);
    }
}

/* A circle of latitude. A pole is a ring with one vertex and no edges. */
typedef struct {
    uint32_t first_vertex;
    uint32_t edges;
} ring;

static ring add_ring(shape_writer *writer, double turns_from_pole, uint32_t edges)
{
    ring added = {writer->mesh->vertex_count, edges};
    double radius = rtu_sin_turns(turns_from_pole);
    double y = rtu_cos_turns(turns_from_pole);

    add_vertex(writer, (point){radius, y, 0});
    for (uint32_t i = 1; i < edges; i++) {
        double turns = (double)i / edges;
        add_vertex(writer,
                   (point){radius * rtu_cos_turns(turns), y, radius * rtu_sin_turns(turns)});
    }
    return added;
}

static uint32_t ring_vertex(ring circle, uint64_t step)
{
    return circle.first_vertex + (step < circle.edges ? (uint32_t)step : 0);
}

/* One triangle for each edge of either ring, taken in order of longitude. */
static void join_rings(shape_writer *writer, ring upper, ring lower)
{
    uint64_t up = 0;
    uint64_t down = 0;
    while (up < upper.edges || down < lower.edges) {
        uint32_t a = ring_vertex(upper, up);
        uint32_t c = ring_vertex(lower, down);
        bool upper_is_behind = (2 * up + 1) * lower.edges <= (2 * down + 1) * upper.edges;
        if (up < upper.edges && upper_is_behind)
            add_triangle(writer, a, ring_vertex(upper, ++up), c);
        else
            add_triangle(writer, a, ring_vertex(lower, ++down), c);
    }
}

static void write_tetrahedron(shape_writer *writer)
{
    ring pole = add_ring(writer, 0, 0);
    ring base = add_ring(writer, 0.304, 3);
    join_rings(writer, pole, base);
    add_triangle(writer, ring_vertex(base, 0), ring_vertex(base, 1), ring_vertex(base, 2));
}

/*
 * Every edge of a ring carries two triangles, so any even count closes. Rings get edges in
 * proportion to their length, which keeps the triangles alike in size.
 */
static void write_sphere(shape_writer *writer)
{
    uint32_t edges = (writer->triangles + 1) / 2;
    if (edges < 3) {
        write_tetrahedron(writer);
        return;
    }

    uint32_t rings = (uint32_t)sqrt(edges * RTU_RADIANS_PER_TURN / 8);
    uint32_t spare_edges = edges - 3 * rings;
    uint32_t spent_edges = 0;
    ring upper = add_ring(writer, 0, 0);
    for (uint32_t i = 1; i <= rings; i++) {
        double area_share = (1 - rtu_cos_turns(0.5 * i / rings)) / 2;
        uint32_t due_edges = (uint32_t)floor(spare_edges * area_share + 0.5);
        ring lower = add_ring(writer, 0.5 * i / (rings + 1), 3 + due_edges - spent_edges);
        join_rings(writer, upper, lower);
        spent_edges = due_edges;
        upper = lower;
    }
    join_rings(writer, upper, add_ring(writer, 0.5, 0));
}

typedef struct {
    point corner;
    point along;
    point up;
} rectangle;

static void add_rectangle(shape_writer *writer, rectangle face)
{
    if (is_full(writer))
        return;
    point top = moved_by(face.corner, face.up, 1);
    uint32_t first = add_vertex(writer, face.corner);
    add_vertex(writer, moved_by(face.corner, face.along, 1));
    add_vertex(writer, top);
    add_vertex(writer, moved_by(top, face.along, 1));
    add_triangle(writer, first, first + 2, first + 1);
    add_triangle(writer, first + 1, first + 2, first + 3);
}

/* A tilted scrap on a wall, from a twentieth of the lot's size down to a thousandth. */
static void add_detail(shape_writer *writer, rectangle wall, double lot_size)
{
    double scale = random_between(writer, 0, 1);
    double size = lot_size * (0.001 + 0.049 * scale * scale * scale);
    point origin = {0, 0, 0};

    rectangle detail;
    detail.corner = moved_by(wall.corner, wall.along, random_between(writer, 0, 1));
    detail.corner = moved_by(detail.corner, wall.up, random_between(writer, 0, 1));
    detail.along = moved_by(origin, random_point(writer, -1, 1), size);
    detail.up = moved_by(origin, random_point(writer, -1, 1), size);
    add_rectangle(writer, detail);
}

enum {
    CITY_TRIANGLES_PER_BUILDING = 400
};

static void add_building(shape_writer *writer, point lot, double lot_size)
{
    point size = random_point(writer, 0.4, 0.8);
    point east = {size.x * lot_size, 0, 0};
    point north = {0, 0, size.z * lot_size};
    point up = {0, 8 * size.y * size.y * size.y * lot_size, 0};
    point near = moved_by(lot, (point){1, 0, 1}, 0.1 * lot_size);
    point far = moved_by(moved_by(near, east, 1), north, 1);
    const rectangle faces[] = {
        {near, east, up},
        {moved_by(near, east, 1), north, up},
        {far, {-east.x, 0, 0}, up},
        {moved_by(near, north, 1), {0, 0, -north.z}, up},
        {moved_by(near, up, 1), east, north},
    };

    for (size_t i = 0; i < CITY_TRIANGLES_PER_BUILDING / 2; i++) {
        if (i < RTU_COUNT_OF(faces))
            add_rectangle(writer, faces[i]);
        else
            add_detail(writer, faces[i % RTU_COUNT_OF(faces)], lot_size);
    }
}

static void write_city(shape_writer *writer)
{
    uint32_t side_lots =
        (uint32_t)ceil(sqrt((double)writer->triangles / CITY_TRIANGLES_PER_BUILDING));
    double lot_size = 1.0 / side_lots;

    add_rectangle(writer, (rectangle){{0, 0, 0}, {1, 0, 0}, {0, 0, 1}});
    for (uint32_t lot = 0; !is_full(writer); lot++) {
        uint32_t row = lot / side_lots;
        add_building(writer, (point){lot % side_lots * lot_size, 0, row * lot_size}, lot_size);
    }
}

static uint64_t most_vertices(rtu_shape shape, uint64_t triangles)
{
    uint64_t grid_side = grid_side_quads((uint32_t)triangles) + 1;
    const uint64_t counts[] = {
        [RTU_SHAPE_GRID] = grid_side * grid_side,
        [RTU_SHAPE_SPHERE] = triangles / 2 + 4,
        [RTU_SHAPE_SOUP] = 3 * triangles,
        [RTU_SHAPE_CITY] = 2 * triangles + 2,
    };
    return counts[shape];
}

bool rtu_mesh_generate(rtu_mesh *mesh, rtu_shape shape, uint64_t triangles, uint64_t seed,
                       rtu_error *error)
{
    static void (*const writers[])(shape_writer *) = {
        [RTU_SHAPE_GRID] = write_grid,
        [RTU_SHAPE_SPHERE] = write_sphere,
        [RTU_SHAPE_SOUP] = write_soup,
        [RTU_SHAPE_CITY] = write_city,
    };

    *mesh = (rtu_mesh){0};
    if ((size_t)shape >= RTU_COUNT_OF(writers))
        return rtu_fail(error, "there is no shape number %u", (unsigned)shape);
    if (triangles < 1 || triangles > RTU_MESH_MAX_TRIANGLES)
        return rtu_fail(error, "a shape has 1 to %d triangles, not %" PRIu64,
                        RTU_MESH_MAX_TRIANGLES, triangles);
    if (!rtu_mesh_allocate(mesh, most_vertices(shape, triangles), triangles, error))
        return false;

    shape_writer writer = {mesh, (uint32_t)triangles, seed};
    writers[shape](&writer);
    return true;
}
