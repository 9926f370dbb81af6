/* The commands that describe a build: geometries, instances, inputs, and the build itself. */
#include "import/vertex_format.h"
#include "trace/reader.h"

static bool define_geometry(rtu_reader *reader, const rtu_statement *statement)
{
    rtu_symbol *symbol =
        rtu_symbols_define(&reader->symbols, statement->name, RTU_SYMBOL_GEOMETRY, reader->error);
    if (symbol)
        symbol->geometry = statement->geometry;
    return symbol != NULL;
}

bool rtu_reader_run_triangles(rtu_reader *reader, rtu_statement *statement)
{
    rtu_triangles_desc *desc = &statement->geometry.triangles;
    if (desc->indices && !rtu_statement_has(statement, &desc->index_count))
        return rtu_fail(reader->error, "indices= needs index_count=");
    if (!rtu_statement_has(statement, &desc->vertices.stride_bytes))
        desc->vertices.stride_bytes = rtu_vertex_bytes(desc->vertex_format);

    statement->geometry.type = RTU_GEOMETRY_TRIANGLES;
    return define_geometry(reader, statement);
}

bool rtu_reader_run_aabbs(rtu_reader *reader, rtu_statement *statement)
{
    statement->geometry.type = RTU_GEOMETRY_AABBS;
    return define_geometry(reader, statement);
}

static bool check_bits(const char *key, uint32_t value, unsigned bits, rtu_error *error)
{
    return value >> bits == 0 ||
           rtu_fail(error, "%s=%u does not fit the %u bits that an instance has for it", key, value,
                    bits);
}

bool rtu_reader_run_instance(rtu_reader *reader, rtu_statement *statement)
{
    rtu_instance_desc *desc = &statement->instance.desc;
    if (!rtu_statement_has(statement, desc->transform)) {
        for (int row = 0; row < 3; row++) {
            desc->transform[row][row] = 1;
            desc->transform[row][3] = statement->instance.translation[row];
        }
    } else if (rtu_statement_has(statement, statement->instance.translation)) {
        return rtu_fail(reader->error, "an instance takes transform= or translate=, not both");
    }

    if (!check_bits("id", statement->instance.id, 24, reader->error) ||
        !check_bits("mask", statement->instance.mask, 8, reader->error) ||
        !check_bits("hit_group", statement->instance.hit_group, 24, reader->error) ||
        !check_bits("flags", statement->instance.flags, 8, reader->error))
        return false;
    desc->id_and_mask = statement->instance.id | statement->instance.mask << 24;
    desc->hit_group_and_flags = statement->instance.hit_group | statement->instance.flags << 24;
    return rtu_channel_write(reader->channel, statement->address, desc, sizeof *desc);
}

static bool copy_geometries(rtu_reader *reader, const char *names, rtu_named_inputs *inputs)
{
    size_t count = 0;
    for (bool more = *names != '\0'; more; more = *names++ == ',') {
        names += strspn(names, " ");
        size_t length = strcspn(names, ",");
        if (length == 0)
            return rtu_fail(reader->error, "geometries= has a comma with no name beside it");
        const rtu_symbol *geometry = rtu_symbols_require(&reader->symbols, names, length,
                                                         RTU_SYMBOL_GEOMETRY, reader->error);
        if (!geometry)
            return false;
        if (!RTU_RESERVE(inputs->geometries, inputs->geometry_capacity, count + 1))
            return rtu_fail_no_memory(reader->error);
        inputs->geometries[count++] = geometry->geometry;
        names += length;
    }

    inputs->desc.count = (uint32_t)count;
    inputs->desc.geometries = inputs->geometries;
    if (inputs->desc.layout != RTU_LAYOUT_ARRAY_OF_POINTERS)
        return true;

    if (!rtu_reserve(&inputs->pointers, &inputs->pointer_capacity, count, sizeof(void *)))
        return rtu_fail_no_memory(reader->error);
    for (size_t i = 0; i < count; i++)
        inputs->pointers[i] = &inputs->geometries[i];
    inputs->desc.geometry_pointers = inputs->pointers;
    return true;
}

static bool check_input_keys(const rtu_statement *statement, rtu_error *error)
{
    const rtu_build_inputs *desc = &statement->inputs.desc;
    bool has_instances = rtu_statement_has(statement, &desc->instances);
    bool has_count = rtu_statement_has(statement, &desc->count);

    if (statement->inputs.geometries && desc->type == RTU_TOP_LEVEL)
        return rtu_fail(error, "top_level inputs take instances= and count=, not geometries=");
    if (has_instances && desc->type == RTU_BOTTOM_LEVEL)
        return rtu_fail(error, "bottom_level inputs take geometries=, not instances=");
    if (statement->inputs.geometries && has_count)
        return rtu_fail(error, "geometries= gives the count by itself; leave out count=");
    return !desc->instances || has_count || rtu_fail(error, "instances= needs count=");
}

bool rtu_reader_run_inputs(rtu_reader *reader, rtu_statement *statement)
{
    if (!check_input_keys(statement, reader->error))
        return false;
    rtu_symbol *symbol =
        rtu_symbols_define(&reader->symbols, statement->name, RTU_SYMBOL_INPUTS, reader->error);
    if (!symbol)
        return false;

    rtu_named_inputs *inputs = &symbol->inputs;
    inputs->desc = statement->inputs.desc;
    inputs->has_sizes = false;
    /* Under an unknown type, a GPU address must not be taken for a host pointer. */
    if (inputs->desc.type != RTU_TOP_LEVEL)
        inputs->desc.geometries = NULL;
    return !statement->inputs.geometries ||
           copy_geometries(reader, statement->inputs.geometries, inputs);
}

bool rtu_reader_run_build(rtu_reader *reader, rtu_statement *statement)
{
    const rtu_symbol *symbol =
        rtu_symbols_require(&reader->symbols, statement->name, strlen(statement->name),
                            RTU_SYMBOL_INPUTS, reader->error);
    if (!symbol)
        return false;

    rtu_postbuild_desc postbuilds[RTU_POSTBUILD_TYPE_COUNT];
    rtu_command command = statement->command;
    command.build.desc.inputs = symbol->inputs.desc;
    command.build.desc.inputs.flags |= statement->build.flags;
    command.build.postbuilds = postbuilds;
    for (uint32_t type = 0; type < RTU_POSTBUILD_TYPE_COUNT; type++) {
        const rtu_address *dest = &statement->build.postbuilds[type];
        if (rtu_statement_has(statement, dest))
            postbuilds[command.build.postbuild_count++] = (rtu_postbuild_desc){*dest, type};
    }
    return rtu_reader_send(reader, &command, NULL);
}
