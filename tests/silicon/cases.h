/* The cases on which the model is held against the twin, and the facts that identify a tree. */
#ifndef RTU_SILICON_CASES_H
#define RTU_SILICON_CASES_H

#include "import/mesh.h"

enum {
    CASE_INSTANCED_TRIANGLES = 100
};

/* input is a shape, "instances", or the name of a real mesh. */
typedef struct {
    char input[16];
    uint32_t count;
    uint32_t seed;
} case_input;

/* Reads a line of "input,count,seed" from standard input. False at its end. */
bool case_read(case_input *input);

bool case_has_instances(const case_input *input);

/* For instances, the grid that they all show. False if the input is a real mesh. */
bool case_generate_mesh(const case_input *input, rtu_mesh *mesh);

/* Translated at random within a cube that gives each a volume of 8. */
void case_place_instances(const case_input *input, rtu_address blas, rtu_instance_desc *instances);

typedef struct {
    uint64_t topology; /* A hash of which primitive is in which slot, wherever the nodes lie. */
    double sah;
} case_tree;

case_tree case_tree_of(const uint8_t *structure);

#endif
