/*
 * The shaders for generated rays: a thread for each pixel, which loops over its samples.
 *
 * Shadow, AO and diffuse rays start from a G-buffer. The host fills it by tracing primary rays,
 * which are neither counted nor timed. A path counts its primary ray and every bounce.
 *
 * Not modelled: the bytes of the G-buffer and of the output picture.
 */
#include "ray/dispatch.h"
#include "ray/surface.h"

#define SUN_DIRECTION ((rtu_f32x4){4.0F / 9, 8.0F / 9, 1.0F / 9, 0})
#define SUN_RADIUS 0.005F /* In radians. */
#define AO_REACH 0.1F     /* Of the scene's size. */

typedef struct {
    const rtu_dispatch *dispatch;
    const rtu_dispatch_rays_command *command;
    rtu_tracer *tracer;
    uint32_t in_picture[RTU_TRACER_WAVES];
    uint32_t x[RTU_TRACER_LANES];
    uint32_t y[RTU_TRACER_LANES];
    uint32_t random[RTU_TRACER_LANES];
    uint32_t on_surface[RTU_TRACER_WAVES];
    rtu_surface surfaces[RTU_TRACER_LANES];
} pixel_threads;

static void place_wave(pixel_threads *threads, uint32_t wave, uint64_t index)
{
    const rtu_grid *grid = &threads->dispatch->grid;
    uint32_t shift = grid->tile_width_shift;
    uint32_t left = (uint32_t)(index % grid->columns) << shift;
    uint32_t top = (uint32_t)(index / grid->columns % grid->rows) * (RTU_WAVE_LANES >> shift);
    uint32_t seed = threads->command->seed;
    uint32_t stream = rtu_next_random(&seed) + (uint32_t)index * RTU_WAVE_LANES;

    for (uint32_t first = 0; first < RTU_WAVE_LANES; first += RTU_LANES) {
        uint32_t lane = RTU_WAVE_LANES * wave + first;
        rtu_u32x8 lanes = first + RTU_LANE_INDICES;
        rtu_u32x8 x = left + (lanes & ((1U << shift) - 1));
        rtu_u32x8 y = top + (lanes >> shift);
        rtu_u32x8 random = (stream + lanes) * RTU_GROUP_HASH;
        rtu_store_u32x8(threads->x + lane, x);
        rtu_store_u32x8(threads->y + lane, y);
        rtu_store_u32x8(threads->random + lane, (random ^ random >> 15) * RTU_GROUP_HASH);
        threads->in_picture[wave] |= rtu_lane_bits((x < grid->width) & (y < grid->height)) << first;
    }
    rtu_tracer_note(threads->tracer, wave, RTU_RAY_PATH_PIXEL,
                    rtu_lane_count(threads->in_picture[wave]));
}

RTU_INLINE void set_ray(rtu_ray *ray, rtu_f32x4 origin, rtu_f32x4 direction, float t_max)
{
    origin[3] = 0;
    direction[3] = t_max;
    rtu_store_f32x4(ray->origin, origin);
    rtu_store_f32x4(ray->direction, direction);
}

static void trace_from_camera(pixel_threads *threads, bool jitters)
{
    const rtu_view *view = &threads->dispatch->view;
    rtu_f32x4 eye = rtu_load_f32x4(view->eye);
    rtu_f32x4 corner = rtu_load_f32x4(view->corner);
    rtu_f32x4 right = rtu_load_f32x4(view->right);
    rtu_f32x4 down = rtu_load_f32x4(view->down);

    for (uint32_t wave = 0; wave < RTU_TRACER_WAVES; wave++) {
        RTU_EACH_LANE(lane, wave, threads->in_picture[wave]) {
            uint32_t bits = jitters ? rtu_next_random(&threads->random[lane]) : 0;
            float x = (float)threads->x[lane] + (jitters ? rtu_fraction(bits) : 0.5F);
            float y = (float)threads->y[lane] + (jitters ? rtu_fraction(bits >> 16) : 0.5F);
            set_ray(&threads->tracer->rays[lane], eye, corner + right * x + down * y, RTU_INFINITY);
        }
        rtu_tracer_note(threads->tracer, wave, RTU_RAY_PATH_CAMERA_RAY,
                        rtu_lane_count(threads->in_picture[wave]));
    }
    rtu_trace(threads->tracer, threads->in_picture);
}

static void move_to_hits(pixel_threads *threads)
{
    for (uint32_t wave = 0; wave < RTU_TRACER_WAVES; wave++) {
        threads->on_surface[wave] = threads->tracer->waves[wave].hit;
        RTU_EACH_LANE(lane, wave, threads->on_surface[wave])
            threads->surfaces[lane] = rtu_surface_at_hit(threads->tracer, lane);
    }
}

/* A unit normal plus a random unit vector is distributed by the cosine. */
static void trace_from_surfaces(pixel_threads *threads)
{
    uint32_t pattern = threads->command->pattern;
    float reach =
        pattern == RTU_PATTERN_AO ? AO_REACH * threads->dispatch->view.scene_size : RTU_INFINITY;
    uint32_t casting[RTU_TRACER_WAVES] = {0};

    for (uint32_t wave = 0; wave < RTU_TRACER_WAVES; wave++) {
        RTU_EACH_LANE(lane, wave, threads->on_surface[wave]) {
            rtu_surface surface = threads->surfaces[lane];
            rtu_f32x4 random = rtu_random_direction(&threads->random[lane]);
            rtu_f32x4 direction = pattern == RTU_PATTERN_SHADOW
                                      ? SUN_DIRECTION + random * SUN_RADIUS
                                      : rtu_unit_or(surface.normal + random, surface.normal);
            bool casts = pattern != RTU_PATTERN_SHADOW || rtu_dot(direction, surface.normal) > 0;
            casting[wave] |= (uint32_t)casts << lane % RTU_WAVE_LANES;
            set_ray(&threads->tracer->rays[lane], surface.point, direction, reach);
        }
        rtu_tracer_note(threads->tracer, wave, RTU_RAY_PATH_SURFACE_RAY,
                        rtu_lane_count(threads->on_surface[wave]));
    }
    rtu_trace(threads->tracer, casting);
}

/* Stands for the rasteriser, so it sees every surface, and leaves no mark on any count. */
static void fill_g_buffer(pixel_threads *threads)
{
    rtu_tracer *tracer = threads->tracer;
    uint64_t stack_overflows = tracer->tally.stack_overflows;
    uint64_t lane_runs[RTU_RAY_PATH_COUNT];
    memcpy(lane_runs, tracer->tally.lane_runs, sizeof lane_runs);
    rtu_wave waves[RTU_TRACER_WAVES];
    memcpy(waves, tracer->waves, sizeof waves);
    rtu_tracer_settings settings = tracer->settings;

    tracer->settings = (rtu_tracer_settings){.flags = RTU_RAY_FORCE_OPAQUE, .mask = 0xff};
    trace_from_camera(threads, false);
    move_to_hits(threads);

    tracer->settings = settings;
    tracer->tally.stack_overflows = stack_overflows;
    memcpy(tracer->tally.lane_runs, lane_runs, sizeof lane_runs);
    memcpy(tracer->waves, waves, sizeof waves);
}

static rtu_pixel *pixel_of(const pixel_threads *threads, uint32_t lane)
{
    const rtu_dispatch *dispatch = threads->dispatch;
    return &dispatch->pixels[(size_t)threads->y[lane] * dispatch->grid.width + threads->x[lane]];
}

/* Lit from the camera, and never quite black. */
static void draw_surfaces(const pixel_threads *threads)
{
    const float least = 0.1F;
    for (uint32_t wave = 0; wave < RTU_TRACER_WAVES; wave++) {
        RTU_EACH_LANE(lane, wave, threads->on_surface[wave]) {
            rtu_f32x4 normal = threads->surfaces[lane].normal;
            rtu_f32x4 sight = rtu_load_xyz(threads->tracer->rays[lane].direction);
            float facing = -rtu_dot(rtu_unit_or(sight, -normal), normal);
            pixel_of(threads, lane)->shade = least + (1 - least) * rtu_min_float(facing, 1);
        }
    }
}

static void trace_path(pixel_threads *threads, uint32_t bounces)
{
    trace_from_camera(threads, threads->command->samples > 1);
    for (uint32_t bounce = 0; bounce < bounces; bounce++) {
        move_to_hits(threads);
        trace_from_surfaces(threads);
    }
}

void RTU_VEC(rtu_shade_generated)(const rtu_dispatch *dispatch, const rtu_wave_list *waves,
                                  rtu_tracer *tracer)
{
    const rtu_dispatch_rays_command *command = &dispatch->job->dispatch;
    uint32_t pattern = command->pattern;
    bool starts_at_camera = pattern == RTU_PATTERN_PRIMARY || pattern == RTU_PATTERN_PATH;

    pixel_threads threads;
    threads.dispatch = dispatch;
    threads.command = command;
    threads.tracer = tracer;
    memset(threads.in_picture, 0, sizeof threads.in_picture);
    for (uint32_t wave = 0; wave < waves->count; wave++)
        place_wave(&threads, wave, waves->indices[wave]);

    if (!starts_at_camera || dispatch->pixels)
        fill_g_buffer(&threads);
    if (dispatch->pixels) {
        draw_surfaces(&threads);
        memset(tracer->steps, 0, sizeof tracer->steps);
    }
    if (pattern == RTU_PATTERN_SHADOW || pattern == RTU_PATTERN_AO)
        tracer->settings.flags |=
            RTU_RAY_ACCEPT_FIRST_HIT_AND_END_SEARCH | RTU_RAY_SKIP_CLOSEST_HIT_SHADER;

    for (uint32_t sample = 0; sample < rtu_max32(command->samples, 1); sample++) {
        if (starts_at_camera)
            trace_path(&threads, pattern == RTU_PATTERN_PATH ? command->bounces : 0);
        else
            trace_from_surfaces(&threads);
    }

    for (uint32_t wave = 0; dispatch->pixels && wave < waves->count; wave++) {
        RTU_EACH_LANE(lane, wave, threads.in_picture[wave])
            pixel_of(&threads, lane)->steps = tracer->steps[lane];
    }
}
