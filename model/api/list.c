/* Records work into a command list. Nothing is checked until a device executes it. */
#include "api/recorded.h"
#include "rules/inputs.h"

static const rtu_geometry_desc *const *keep_pointers(rtu_list *list, const rtu_build_inputs *inputs)
{
    const rtu_geometry_desc **pointers =
        rtu_list_keep(list, inputs->geometry_pointers, inputs->count, sizeof(void *));
    for (uint32_t i = 0; pointers && i < inputs->count; i++)
        pointers[i] = rtu_list_keep(list, pointers[i], 1, sizeof(rtu_geometry_desc));
    return pointers;
}

/* Inputs that the rules will refuse unread may point anywhere, so they are not followed. */
static void keep_geometries(rtu_list *list, rtu_build_inputs *inputs)
{
    if (inputs->type != RTU_BOTTOM_LEVEL)
        return;

    bool within_limit = inputs->count <= RTU_MAX_DESCS;
    if (within_limit && inputs->layout == RTU_LAYOUT_ARRAY)
        inputs->geometries =
            rtu_list_keep(list, inputs->geometries, inputs->count, sizeof(rtu_geometry_desc));
    else if (within_limit && inputs->layout == RTU_LAYOUT_ARRAY_OF_POINTERS)
        inputs->geometry_pointers = keep_pointers(list, inputs);
    else
        inputs->geometries = NULL;
}

void rtu_list_build(rtu_list *list, const rtu_build_desc *desc, uint32_t postbuild_count,
                    const rtu_postbuild_desc *postbuilds)
{
    rtu_build_command build = {
        .desc = *desc,
        .postbuild_count = postbuild_count,
        .postbuilds = rtu_list_keep(list, postbuilds, postbuild_count, sizeof *postbuilds),
    };
    keep_geometries(list, &build.desc.inputs);
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_BUILD, .build = build});
}

void rtu_list_copy(rtu_list *list, rtu_address dest, rtu_address source, uint32_t mode)
{
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_COPY, .copy = {dest, source, mode}});
}

void rtu_list_emit(rtu_list *list, const rtu_postbuild_desc *desc, uint32_t source_count,
                   const rtu_address *sources)
{
    rtu_emit_command emit = {
        .desc = *desc,
        .source_count = source_count,
        .sources = rtu_list_keep(list, sources, source_count, sizeof *sources),
    };
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_EMIT, .emit = emit});
}

void rtu_list_copy_buffer(rtu_list *list, rtu_address dest, rtu_address source, uint64_t size_bytes)
{
    rtu_copy_buffer_command copy = {dest, source, size_bytes};
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_COPY_BUFFER, .copy_buffer = copy});
}

void rtu_list_dispatch_rays(rtu_list *list, const rtu_dispatch_rays_command *dispatch)
{
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_DISPATCH_RAYS, .dispatch_rays = *dispatch});
}

void rtu_list_shader(rtu_list *list, const rtu_shader_command *shader)
{
    rtu_shader_command kept = *shader;
    kept.reads = rtu_list_keep(list, shader->reads, shader->read_count, sizeof(rtu_address));
    kept.writes = rtu_list_keep(list, shader->writes, shader->write_count, sizeof(rtu_address));
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_SHADER, .shader = kept});
}

void rtu_list_begin_marker(rtu_list *list, const char *text)
{
    rtu_marker_command marker = {rtu_list_keep_text(list, text ? text : "")};
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_MARKER, .marker = marker});
}

void rtu_list_end_marker(rtu_list *list)
{
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_END_MARKER});
}
