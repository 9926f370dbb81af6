/*
 * What the names of a trace stand for.
 *
 * A name has one meaning in expressions, as a variable or a buffer. Apart from that it may also
 * name a geometry, build inputs and a mesh, since no command takes one of them for another.
 */
#ifndef RTU_TRACE_SYMBOLS_H
#define RTU_TRACE_SYMBOLS_H

#include "import/mesh.h"
#include "trace/hash_map.h"
#include "trace/number.h"

typedef enum {
    RTU_SYMBOL_VARIABLE = 1,
    RTU_SYMBOL_BUFFER = 2,
    RTU_SYMBOL_GEOMETRY = 4,
    RTU_SYMBOL_INPUTS = 8,
    RTU_SYMBOL_MESH = 16
} rtu_symbol_kind;

typedef struct {
    rtu_build_inputs desc;
    rtu_geometry_desc *geometries;
    const rtu_geometry_desc **pointers;
    size_t geometry_capacity;
    size_t pointer_capacity;
    rtu_prebuild_info sizes;
    bool has_sizes;
} rtu_named_inputs;

/* Where a mesh comes from: a file, or else a shape. */
typedef struct {
    const char *path;
    uint32_t shape;
    uint64_t triangles;
    uint64_t seed;
} rtu_mesh_recipe;

/* Most meshes are never deformed, so the host keeps a copy only from the first deform on. */
typedef struct {
    rtu_mesh_recipe recipe; /* Owns its path. */
    rtu_mesh at_rest;
} rtu_named_mesh;

typedef struct {
    rtu_number value;    /* A buffer's is its address, even once it is freed. */
    unsigned kinds;      /* A set of rtu_symbol_kind. */
    bool is_live;        /* A buffer that is not freed. */
    bool has_let;        /* A variable that a define could override. */
    uint64_t size_bytes; /* Of a buffer. */
    rtu_geometry_desc geometry;
    rtu_named_inputs inputs;
    rtu_named_mesh mesh;

    UT_hash_handle hh;
    char name[];
} rtu_symbol;

/* Start with zeros, and set the device that answers prebuild queries. */
typedef struct {
    rtu_symbol *table;
    const rtu_device *device;
} rtu_symbols;

static inline bool rtu_is_name_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || rtu_is_digit(c) || c == '_' ||
           c == '.' || (unsigned char)c >= 0x80;
}

bool rtu_name_check(const char *name, size_t length, rtu_error *error);

/* NULL unless the name is of one of those kinds. */
rtu_symbol *rtu_symbols_find(const rtu_symbols *symbols, const char *name, size_t length,
                             unsigned kinds);

/* The same, with a message that gives the nearest name. */
rtu_symbol *rtu_symbols_require(const rtu_symbols *symbols, const char *name, size_t length,
                                unsigned kinds, rtu_error *error);

/* Gives a name that meaning too. NULL if it is no valid name, or has a meaning in the way. */
rtu_symbol *rtu_symbols_define(rtu_symbols *symbols, const char *name, rtu_symbol_kind kind,
                               rtu_error *error);

rtu_symbol *rtu_symbols_set_variable(rtu_symbols *symbols, const char *name, rtu_number value,
                                     rtu_error *error);

/* A name in an expression: a variable, a buffer, a constant, BUFFER.size or a prebuild size. */
bool rtu_symbols_value(const rtu_symbols *symbols, const char *name, size_t length,
                       rtu_number *value, rtu_error *error);

void rtu_named_mesh_free(rtu_named_mesh *mesh);
void rtu_symbols_free(rtu_symbols *symbols);

#endif
