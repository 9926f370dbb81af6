/*
 * The tuned builders against the textbook algorithms, written here as plainly as can be, in
 * doubles. Equal trees have equal SAH, box count and depth.
 */
#include <math.h>
#include <stdlib.h>

#include "builds.h"

enum {
    COUNT = 3000,
    RADIUS = 10
};

typedef struct node {
    double min[3];
    double max[3];
    uint64_t key; /* Morton key << 32 | index */
    struct node *children[2];
} node;

typedef struct {
    node nodes[2 * COUNT];
    uint32_t used;
    double cost;
    uint32_t boxes;
    uint32_t depth;
} tree;

static node joined(const node *a, const node *b)
{
    node parent = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        parent.min[axis] = fmin(a->min[axis], b->min[axis]);
        parent.max[axis] = fmax(a->max[axis], b->max[axis]);
    }
    return parent;
}

static double area(const node *box)
{
    double x = box->max[0] - box->min[0];
    double y = box->max[1] - box->min[1];
    double z = box->max[2] - box->min[2];
    return x * y + y * z + z * x;
}

static node *add_parent(tree *made, node *left, node *right)
{
    node *parent = &made->nodes[made->used++];
    *parent = joined(left, right);
    parent->children[0] = left;
    parent->children[1] = right;
    return parent;
}

static int by_key(const void *a, const void *b)
{
    return ((const node *)a)->key < ((const node *)b)->key ? -1 : 1;
}

static void make_sorted_leaves(tree *made, const float *soup)
{
    node scene = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, 0, {NULL}};
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            const float *first = soup + 9 * i + axis;
            made->nodes[i].min[axis] = fminf(first[0], fminf(first[3], first[6]));
            made->nodes[i].max[axis] = fmaxf(first[0], fmaxf(first[3], first[6]));
        }
        scene = joined(&scene, &made->nodes[i]);
    }

    for (size_t i = 0; i < COUNT; i++) {
        node *leaf = &made->nodes[i];
        leaf->key = i;
        for (size_t axis = 0; axis < 3; axis++) {
            double centre = (leaf->min[axis] + leaf->max[axis]) / 2;
            uint64_t cell =
                (uint64_t)(1024 * (centre - scene.min[axis]) / (scene.max[axis] - scene.min[axis]));
            for (size_t bit = 0; bit < 10; bit++)
                leaf->key |= (cell >> bit & 1) << (32 + 3 * bit + 2 - axis);
        }
    }
    qsort(made->nodes, COUNT, sizeof(node), by_key);
    made->used = COUNT;
}

/* Top-down: split where the highest differing bit changes. */
static node *lbvh(tree *made, node *first, node *last)
{
    if (first == last)
        return first;

    uint64_t bit = (uint64_t)1 << (63 - __builtin_clzll(first->key ^ last->key));
    node *split = first;
    while (!(split[1].key & bit))
        split++;
    node *left = lbvh(made, first, split);
    return add_parent(made, left, lbvh(made, split + 1, last));
}

static int nearest(node *const *clusters, int count, int own)
{
    int best = -1;
    double best_area = INFINITY;
    for (int other = own < RADIUS ? 0 : own - RADIUS; other <= own + RADIUS && other < count;
         other++) {
        node both = joined(clusters[own], clusters[other]);
        if (other != own && area(&both) < best_area) {
            best_area = area(&both);
            best = other;
        }
    }
    return best;
}

static node *ploc(tree *made)
{
    node *clusters[COUNT];
    int choices[COUNT];
    for (int i = 0; i < COUNT; i++)
        clusters[i] = &made->nodes[i];

    for (int count = COUNT; count > 1;) {
        for (int i = 0; i < count; i++)
            choices[i] = nearest(clusters, count, i);
        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (choices[choices[i]] != i)
                clusters[kept++] = clusters[i];
            else if (i < choices[i])
                clusters[kept++] = add_parent(made, clusters[i], clusters[choices[i]]);
        }
        count = kept;
    }
    return clusters[0];
}

static void collapse(tree *made, const node *box, uint32_t depth)
{
    node *children[4] = {box->children[0], box->children[1]};
    size_t count = 2;
    for (; count < 4; count++) {
        node **largest = NULL;
        for (size_t i = 0; i < count; i++) {
            if (children[i]->children[0] && (!largest || area(children[i]) > area(*largest)))
                largest = &children[i];
        }
        if (!largest)
            break;
        children[count] = (*largest)->children[1];
        *largest = (*largest)->children[0];
    }

    made->boxes++;
    made->cost += area(box);
    made->depth = depth > made->depth ? depth : made->depth;
    for (size_t i = 0; i < count; i++) {
        if (children[i]->children[0])
            collapse(made, children[i], depth + 1);
        else
            made->cost += 1.5 * area(children[i]);
    }
}

static void expect_textbook_tree(uint32_t flags)
{
    test_rig *rig = test_rig_create((test_rig_options){.settings = {"bvh.triangle_pairs", "off"}});
    rtu_geometry_source soup = geometry_of_shape(rig, RTU_SHAPE_SOUP, COUNT);
    rtu_structure_info info = build_blas(rig, soup, flags)->descriptor.info;

    tree *made = calloc(1, sizeof *made);
    cr_assert_not_null(made);
    make_sorted_leaves(made, (const float *)soup.data.bytes);
    node *root = flags == PLOC ? ploc(made) : lbvh(made, made->nodes, made->nodes + COUNT - 1);
    collapse(made, root, 1);

    cr_expect_float_eq(info.sah, made->cost / area(root), 1e-4);
    cr_expect_eq(info.box_nodes, made->boxes);
    cr_expect_eq(info.depth, made->depth);
    free(made);
    test_rig_destroy(rig);
}

Test(oracle, lbvh_is_the_radix_tree_of_the_keys)
{
    expect_textbook_tree(LBVH);
}

Test(oracle, ploc_merges_mutual_nearest_neighbours)
{
    expect_textbook_tree(PLOC);
}
