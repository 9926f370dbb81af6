/* A small stand-in for an engine: a device, a list, and a log of what the device reports. */
#ifndef RTU_TESTS_API_ENGINE_H
#define RTU_TESTS_API_ENGINE_H

#include "rtusim/rtusim.h"

enum {
    MAX_LOGGED = 32
};

typedef struct {
    char name[32];
    char marker[32];
    char queue[32];
    rtu_operation result; /* Its pointers are stale. */
    rtu_structure_info structure;
} logged_operation;

typedef struct {
    const char *rule;
    uint64_t line;
    char message[512];
} logged_diagnostic;

typedef struct {
    rtu_device *device;
    rtu_list *list;
    size_t operation_count;
    logged_operation operations[MAX_LOGGED];
    size_t diagnostic_count;
    logged_diagnostic diagnostics[MAX_LOGGED];
    rtu_totals totals;
} engine;

/* A row of separate triangles, with buffers to build it in. desc points at geometry. */
typedef struct {
    rtu_geometry_desc geometry;
    rtu_build_desc desc;
} engine_blas;

void engine_open(engine *game, const char *preset);

/* Delivers the last results and destroys the device. The log stays. */
void engine_close(engine *game);

rtu_address engine_buffer(engine *game, const char *name, uint64_t size_bytes, uint32_t state);
void engine_prepare_blas(engine *game, engine_blas *blas, uint32_t triangles, uint32_t flags);

/* Submits the engine's list and empties it. */
void engine_submit(engine *game, const rtu_queue *queue);

const logged_operation *engine_operation(const engine *game, const char *name);
void engine_expect_clean(const engine *game);
void engine_expect_only(const engine *game, const char *rule, uint64_t line);

#endif
