/* The commands that put whole meshes into buffers. */
#include <inttypes.h>

#include "trace/reader.h"

rtu_part_name rtu_name_mesh_part(const char *mesh, const char *suffix)
{
    rtu_part_name name;
    snprintf(name.text, sizeof name.text, "%s%s", mesh, suffix);
    return name;
}

static bool make_mesh(rtu_mesh *mesh, const rtu_mesh_recipe *recipe, rtu_error *error)
{
    if (recipe->path)
        return rtu_mesh_load(mesh, recipe->path, error);
    return rtu_mesh_generate(mesh, (rtu_shape)recipe->shape, recipe->triangles, recipe->seed,
                             error);
}

/* Where a profile starts buffers in the common state instead, a build promotes them. */
static bool add_part_buffer(rtu_reader *reader, const char *mesh, const char *suffix,
                            const void *data, size_t size_bytes, rtu_address *address)
{
    rtu_part_name name = rtu_name_mesh_part(mesh, suffix);
    rtu_command command = {
        .type = RTU_CMD_BUFFER,
        .buffer = {.size_bytes = size_bytes, .state = RTU_STATE_NON_PIXEL_SHADER_RESOURCE}};
    return rtu_reader_add_buffer(reader, name.text, &command, address) &&
           (*address == 0 || rtu_channel_write(reader->channel, *address, data, size_bytes));
}

static bool set_part_count(rtu_reader *reader, const char *mesh, const char *suffix, uint32_t count)
{
    rtu_part_name name = rtu_name_mesh_part(mesh, suffix);
    return rtu_symbols_set_variable(&reader->symbols, name.text, rtu_number_from_integer(count),
                                    reader->error);
}

static bool upload(rtu_reader *reader, rtu_symbol *symbol, const rtu_mesh *mesh)
{
    size_t vertex_bytes = mesh->vertex_count * sizeof(float[3]);
    size_t index_bytes = mesh->index_count * sizeof(uint32_t);
    if (symbol->mesh.recipe.path) {
        XXH3_64bits_update(reader->lines.hash, mesh->vertices, vertex_bytes);
        XXH3_64bits_update(reader->lines.hash, mesh->indices, index_bytes);
    }
    if (mesh->skipped_faces > 0)
        rtu_channel_note(reader->channel, "points and lines left out of '%s': %" PRIu64,
                         symbol->mesh.recipe.path, mesh->skipped_faces);

    symbol->kinds |= RTU_SYMBOL_GEOMETRY;
    symbol->geometry = rtu_mesh_geometry(mesh);
    rtu_triangles_desc *desc = &symbol->geometry.triangles;
    return add_part_buffer(reader, symbol->name, RTU_MESH_VERTICES, mesh->vertices, vertex_bytes,
                           &desc->vertices.address) &&
           add_part_buffer(reader, symbol->name, RTU_MESH_INDICES, mesh->indices, index_bytes,
                           &desc->indices) &&
           set_part_count(reader, symbol->name, ".vertex_count", mesh->vertex_count) &&
           set_part_count(reader, symbol->name, ".index_count", mesh->index_count);
}

static bool add_mesh(rtu_reader *reader, const char *name, const rtu_mesh_recipe *recipe)
{
    rtu_symbol *symbol = rtu_symbols_define(&reader->symbols, name, RTU_SYMBOL_MESH, reader->error);
    if (!symbol)
        return false;

    rtu_named_mesh_free(&symbol->mesh);
    symbol->mesh.recipe = *recipe;
    if (recipe->path) {
        symbol->mesh.recipe.path = strdup(recipe->path);
        if (!symbol->mesh.recipe.path)
            return rtu_fail_no_memory(reader->error);
    }

    rtu_mesh mesh;
    bool added = make_mesh(&mesh, recipe, reader->error) && upload(reader, symbol, &mesh);
    rtu_mesh_free(&mesh);
    return added;
}

bool rtu_reader_run_mesh(rtu_reader *reader, rtu_statement *statement)
{
    const rtu_mesh_recipe *recipe = &statement->mesh;
    bool has_shape = rtu_statement_has(statement, &recipe->shape);
    bool has_triangles = rtu_statement_has(statement, &recipe->triangles);
    bool has_seed = rtu_statement_has(statement, &recipe->seed);

    if (recipe->path && (has_shape || has_triangles || has_seed))
        return rtu_fail(reader->error, "a mesh with file= takes no shape=, triangles= or seed=");
    if (!recipe->path && !(has_shape && has_triangles))
        return rtu_fail(reader->error, "mesh needs file=, or shape= and triangles=");
    return add_mesh(reader, statement->name, recipe);
}

bool rtu_reader_run_deform(rtu_reader *reader, rtu_statement *statement)
{
    rtu_symbol *symbol = rtu_symbols_require(
        &reader->symbols, statement->name, strlen(statement->name), RTU_SYMBOL_MESH, reader->error);
    if (!symbol)
        return false;

    rtu_mesh *at_rest = &symbol->mesh.at_rest;
    if (!at_rest->vertices && !make_mesh(at_rest, &symbol->mesh.recipe, reader->error))
        return false;

    size_t size_bytes = at_rest->vertex_count * sizeof(float[3]);
    float *moved = rtu_reader_stage(reader, size_bytes);
    if (!moved)
        return false;
    rtu_mesh_deform(at_rest, statement->deform.amount, statement->deform.phase,
                    statement->deform.seed, moved);
    reader->progress_is_due = true;
    return rtu_channel_write(reader->channel, statement->address, moved, size_bytes);
}
