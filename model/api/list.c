/* Records work into a command list. Nothing is checked until a device executes it. */
#include "api/recorded.h"

void rtu_list_build(rtu_list *list, const rtu_build_desc *desc, uint32_t postbuild_count,
                    const rtu_postbuild_desc *postbuilds)
{
    rtu_build_command build = {
        .desc = *desc, .postbuild_count = postbuild_count, .postbuilds = postbuilds};
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_BUILD, .build = build});
}

void rtu_list_copy(rtu_list *list, rtu_address dest, rtu_address source, uint32_t mode)
{
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_COPY, .copy = {dest, source, mode}});
}

void rtu_list_emit(rtu_list *list, const rtu_postbuild_desc *desc, uint32_t source_count,
                   const rtu_address *sources)
{
    rtu_emit_command emit = {*desc, source_count, sources};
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
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_SHADER, .shader = *shader});
}

void rtu_list_begin_marker(rtu_list *list, const char *text)
{
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_MARKER, .marker = {text}});
}

void rtu_list_end_marker(rtu_list *list)
{
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_END_MARKER});
}
