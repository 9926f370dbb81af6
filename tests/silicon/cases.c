#include "cases.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "bvh/half.h"
#include "bvh/layout.h"
#include "import/portable_math.h"
#include "rtusim/support.h"

bool case_read(case_input *input)
{
    return scanf(" %15[^,],%" SCNu32 ",%" SCNu32, input->input, &input->count, &input->seed) == 3;
}

bool case_has_instances(const case_input *input)
{
    return strcmp(input->input, "instances") == 0;
}

bool case_generate_mesh(const case_input *input, rtu_mesh *mesh)
{
    static const char *const shapes[] = {[RTU_SHAPE_GRID] = "grid",
                                         [RTU_SHAPE_SPHERE] = "sphere",
                                         [RTU_SHAPE_SOUP] = "soup",
                                         [RTU_SHAPE_CITY] = "city"};
    if (case_has_instances(input))
        return rtu_mesh_generate(mesh, RTU_SHAPE_GRID, CASE_INSTANCED_TRIANGLES, 0, NULL);

    for (size_t shape = 0; shape < RTU_COUNT_OF(shapes); shape++) {
        if (strcmp(input->input, shapes[shape]) == 0)
            return rtu_mesh_generate(mesh, (rtu_shape)shape, input->count, input->seed, NULL);
    }
    return false;
}

void case_place_instances(const case_input *input, rtu_address blas, rtu_instance_desc *instances)
{
    double side = 2 * rtu_cube_root(input->count);
    uint64_t state = input->seed;

    for (uint32_t i = 0; i < input->count; i++) {
        instances[i] = (rtu_instance_desc){.id_and_mask = 0xff000000U, .blas = blas};
        for (size_t axis = 0; axis < 3; axis++) {
            instances[i].transform[axis][axis] = 1;
            instances[i].transform[axis][3] = (float)(side * rtu_random_unit(&state));
        }
    }
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

static double child_area(const uint8_t *node, uint32_t type, uint32_t slot)
{
    if (type == RTU_NODE_BOX32)
        return rtu_box_area(((const rtu_box32_node *)node)->boxes[slot], 1);

    const uint16_t *halves = ((const rtu_box16_node *)node)->boxes[slot];
    rtu_box box;
    for (size_t axis = 0; axis < 3; axis++) {
        box.min[axis] = rtu_half_to_float(halves[axis]);
        box.max[axis] = rtu_half_to_float(halves[3 + axis]);
    }
    return rtu_box_area(box, 1);
}

/* Returns the subtree's hash, and adds its cost. */
static uint64_t walk(const uint8_t *nodes, uint32_t pointer, double area, double *cost)
{
    const uint8_t *node = nodes + rtu_pointer_offset(pointer);
    uint32_t type = rtu_pointer_type(pointer);
    if (!rtu_pointer_is_box(pointer)) {
        *cost += area * RTU_SAH_PRIMITIVE_COST * (type == RTU_NODE_TRIANGLE_PAIR ? 2 : 1);
        if (type == RTU_NODE_INSTANCE)
            return mix(type, ((const rtu_instance_node *)node)->instance_index);
        const rtu_triangle_node *leaf = (const rtu_triangle_node *)node;
        return mix(mix(mix(type, leaf->primitives[0]), leaf->primitives[1]), leaf->id);
    }

    *cost += area * RTU_SAH_BOX_COST;
    const uint32_t *children = (const uint32_t *)node;
    uint64_t hash = type;
    for (uint32_t slot = 0; slot < RTU_BOX_CHILDREN && children[slot] != RTU_NO_NODE; slot++)
        hash = mix(hash, walk(nodes, children[slot], child_area(node, type, slot), cost));
    return hash;
}

case_tree case_tree_of(const uint8_t *structure)
{
    const rtu_header *header = rtu_header_of(structure);
    double root_area = rtu_box_area(header->root_box, 1);
    double cost = 0;
    uint64_t topology = walk((const uint8_t *)header, RTU_ROOT_POINTER, root_area, &cost);
    return (case_tree){topology, cost / root_area};
}
