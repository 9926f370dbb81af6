/* The view through a dispatch's camera: a pinhole, which by default frames the scene. */
#ifndef RTU_RAY_VIEW_H
#define RTU_RAY_VIEW_H

#include "bvh/box.h"
#include "rtusim/ray.h"

/* The ray through the point (x, y), in pixels from the top left: corner + x * right + y * down. */
typedef struct {
    float eye[4]; /* The fourth of each is 0. */
    float corner[4];
    float right[4];
    float down[4];
    float scene_size; /* The diagonal of its box. */
} rtu_view;

/* The camera must be valid, and the picture not empty. The scene may be. */
rtu_view rtu_view_of(const rtu_camera *camera, rtu_box scene, uint32_t width, uint32_t height);

#endif
