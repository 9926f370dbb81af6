/* One command of a trace with its words evaluated: what the command lists' fields fill. */
#ifndef RTU_TRACE_STATEMENT_H
#define RTU_TRACE_STATEMENT_H

#include "trace/symbols.h"
#include "trace/syntax.h"

typedef struct {
    const rtu_number *numbers;
    size_t count;
} rtu_number_list;

enum {
    RTU_POSTBUILD_TYPE_COUNT = RTU_POSTBUILD_CURRENT_SIZE + 1
};

/* What it points at lasts until the next statement. */
typedef struct {
    const rtu_syntax *syntax;
    uint32_t given; /* A bit for each of the syntax's fields that the line had. */
    rtu_command command;

    const char *name; /* That the command defines or looks up. */
    rtu_address address;
    union {
        uint64_t version;
        const char *expression;
        uint32_t passes;
        rtu_geometry_desc geometry;
        rtu_mesh_recipe mesh;
        struct {
            const char *path;
            uint64_t offset_bytes;
            uint64_t size_bytes;
        } file;
        struct {
            uint32_t type;
            rtu_number_list values;
        } data;
        struct {
            const char *left;
            const char *right;
            uint32_t outcomes; /* A set of rtu_order. */
            double within;
        } expect;
        struct {
            uint32_t flags;
            rtu_address postbuilds[RTU_POSTBUILD_TYPE_COUNT];
        } build;
        struct {
            rtu_instance_desc desc;
            float translation[3];
            uint32_t id;
            uint32_t mask;
            uint32_t hit_group;
            uint32_t flags;
        } instance;
        struct {
            double amount;
            double phase;
            uint64_t seed;
        } deform;
        struct {
            rtu_build_inputs desc;
            const char *geometries;
        } inputs;
    };
} rtu_statement;

/* The field that fills that member of the statement, or else the one that ends the list. */
static inline const rtu_field *rtu_statement_field(const rtu_statement *statement,
                                                   const void *member)
{
    const rtu_field *field = statement->syntax->fields;
    while (field->key && (const char *)statement + field->offset != member)
        field++;
    return field;
}

/* Whether the line had that field. */
static inline bool rtu_statement_has(const rtu_statement *statement, const void *member)
{
    const rtu_field *field = rtu_statement_field(statement, member);
    return field->key && statement->given >> (field - statement->syntax->fields) & 1U;
}

/* Turns lines into statements. Start with symbols and folder set and the rest zero. */
typedef struct {
    const rtu_symbols *symbols;
    const char *folder; /* Of the trace: empty, or ending with a slash. */

    /* Reused by every statement. Texts and addresses never move, since it points into them. */
    char *texts;
    size_t text_bytes;
    rtu_address *addresses;
    size_t address_count;
    rtu_number *numbers;
    size_t number_capacity;
} rtu_binder;

bool rtu_statement_bind(rtu_binder *binder, const rtu_line *line, rtu_statement *statement,
                        rtu_error *error);
void rtu_binder_free(rtu_binder *binder);

#endif
