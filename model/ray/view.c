#include "ray/view.h"

#include <math.h>

#define DEFAULT_FOV_DEGREES 45.0
#define RADIANS_PER_DEGREE 0.017453292519943295

typedef struct {
    double x, y, z;
} vector;

static vector vector_of(const float point[3])
{
    return (vector){point[0], point[1], point[2]};
}

static vector add_scaled(vector a, vector b, double scale)
{
    return (vector){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static double dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vector cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static vector unit_or(vector a, vector fallback)
{
    return dot(a, a) > 0 ? add_scaled((vector){0}, a, 1 / sqrt(dot(a, a))) : fallback;
}

static void store(float to[4], vector a, double scale)
{
    to[0] = (float)(a.x * scale);
    to[1] = (float)(a.y * scale);
    to[2] = (float)(a.z * scale);
}

/* Lambert's continued fraction, which unlike libm has the same bits everywhere. */
static double tangent(double radians)
{
    double tail = 25;
    for (int odd = 23; odd > 0; odd -= 2)
        tail = odd - radians * radians / tail;
    return radians / tail;
}

typedef struct {
    vector forward;
    vector right;
    vector up;
    double half_width; /* Of the picture, at a distance of 1. */
    double half_height;
} frustum;

/* How far behind the target the eye must be to see every corner of the scene. */
static double framing_distance(const frustum *sight, vector target, rtu_box scene)
{
    double distance = 0;
    for (uint32_t corner = 0; corner < 8; corner++) {
        vector point = {corner & 1 ? scene.max[0] : scene.min[0],
                        corner & 2 ? scene.max[1] : scene.min[1],
                        corner & 4 ? scene.max[2] : scene.min[2]};
        point = add_scaled(point, target, -1);
        double needed = fmax(fabs(dot(point, sight->right)) / sight->half_width,
                             fabs(dot(point, sight->up)) / sight->half_height);
        distance = fmax(distance, needed - dot(point, sight->forward));
    }
    return distance;
}

rtu_view rtu_view_of(const rtu_camera *camera, rtu_box scene, uint32_t width, uint32_t height)
{
    /* From the front, a little to the right and above, so that flat scenes show too. */
    const vector default_forward = {-2.0 / 7, -3.0 / 7, -6.0 / 7};
    if (rtu_box_is_empty(scene))
        scene = (rtu_box){{0}, {0}};

    vector diagonal = add_scaled(vector_of(scene.max), vector_of(scene.min), -1);
    vector target = camera->has_target ? vector_of(camera->target)
                                       : add_scaled(vector_of(scene.min), diagonal, 0.5);
    vector eye = vector_of(camera->eye);
    double fov_degrees = camera->fov_degrees > 0 ? camera->fov_degrees : DEFAULT_FOV_DEGREES;

    frustum sight = {.forward = default_forward};
    if (camera->has_eye)
        sight.forward = unit_or(add_scaled(target, eye, -1), default_forward);
    sight.right = unit_or(cross(sight.forward, (vector){0, 1, 0}), (vector){1, 0, 0});
    sight.up = cross(sight.right, sight.forward);
    sight.half_height = tangent(fov_degrees * RADIANS_PER_DEGREE / 2);
    sight.half_width = sight.half_height * width / height;
    if (!camera->has_eye)
        eye = add_scaled(target, sight.forward, -framing_distance(&sight, target, scene));

    vector left_edge = add_scaled(sight.forward, sight.right, -sight.half_width);
    double pixel_size = 2 * sight.half_height / height;
    rtu_view view = {.scene_size = (float)sqrt(dot(diagonal, diagonal))};
    store(view.eye, eye, 1);
    store(view.corner, add_scaled(left_edge, sight.up, sight.half_height), 1);
    store(view.right, sight.right, pixel_size);
    store(view.down, sight.up, -pixel_size);
    return view;
}
