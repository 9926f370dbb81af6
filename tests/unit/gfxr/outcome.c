#include "outcome.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "bvh/vertex.h"

typedef struct {
    rtu_device *device;
    FILE *commands;
    FILE *operations;
    FILE *places;
    FILE *rules;
    FILE *messages;
    uint64_t written_bytes;
} observer;

typedef struct {
    rtu_device *device;
    uLong crc;
    uint64_t primitives;
    FILE *details;
} input_summary;

static void read_input(input_summary *summary, rtu_address address, void *data, size_t size_bytes)
{
    if (!rtu_device_peek(summary->device, address, data, size_bytes))
        memset(data, 0, size_bytes);
    summary->crc = crc32(summary->crc, data, (uInt)size_bytes);
}

static void grow(rtu_aabb *bounds, const float point[3])
{
    for (int axis = 0; axis < 3; axis++) {
        bounds->min[axis] = fminf(bounds->min[axis], point[axis]);
        bounds->max[axis] = fmaxf(bounds->max[axis], point[axis]);
    }
}

static void describe_triangles(input_summary *summary, const rtu_geometry_desc *geometry,
                               rtu_aabb *bounds)
{
    const rtu_triangles_desc *desc = &geometry->triangles;
    float transform[12];
    if (desc->transform)
        read_input(summary, desc->transform, transform, sizeof transform);

    rtu_vertex_format format = rtu_vertex_format_of(desc->vertex_format);
    uint32_t index_bytes = rtu_index_bytes(desc->index_format);
    uint32_t corners = desc->indices ? desc->index_count : desc->vertex_count;
    for (uint32_t corner = 0; corner < corners; corner++) {
        uint32_t index = desc->indices ? 0 : corner;
        if (desc->indices)
            rtu_device_peek(summary->device, desc->indices + corner * index_bytes, &index,
                            index_bytes);
        uint8_t vertex[12];
        float point[3];
        read_input(summary, desc->vertices.address + index * desc->vertices.stride_bytes, vertex,
                   format.used_bytes);
        rtu_vertex_decode(vertex, format, point);
        if (desc->transform)
            rtu_point_transform(transform, point);
        grow(bounds, point);
    }
    summary->primitives += corners / 3;
    fprintf(summary->details,
            "  triangles=%u gflags=%x vformat=%u stride=%" PRIu64
            " vertices=%u iformat=%u transform=%d",
            corners / 3, geometry->flags, desc->vertex_format, desc->vertices.stride_bytes,
            desc->vertex_count, desc->index_format, desc->transform != 0);
}

static void describe_geometry(input_summary *summary, const rtu_geometry_desc *geometry)
{
    rtu_aabb bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    if (geometry->type == RTU_GEOMETRY_TRIANGLES) {
        describe_triangles(summary, geometry, &bounds);
    } else {
        const rtu_aabbs_desc *desc = &geometry->aabbs;
        for (uint64_t i = 0; i < desc->count; i++) {
            rtu_aabb box;
            read_input(summary, desc->boxes.address + i * desc->boxes.stride_bytes, &box,
                       sizeof box);
            grow(&bounds, box.min);
            grow(&bounds, box.max);
        }
        summary->primitives += desc->count;
        fprintf(summary->details, "  boxes=%" PRIu64 " gflags=%x stride=%" PRIu64, desc->count,
                geometry->flags, desc->boxes.stride_bytes);
    }
    fprintf(summary->details, " min=%.3f,%.3f,%.3f max=%.3f,%.3f,%.3f\n", (double)bounds.min[0],
            (double)bounds.min[1], (double)bounds.min[2], (double)bounds.max[0],
            (double)bounds.max[1], (double)bounds.max[2]);
}

static void describe_instances(input_summary *summary, const rtu_build_inputs *inputs)
{
    fputs("  blas", summary->details);
    for (uint64_t i = 0; i < inputs->count; i++) {
        rtu_instance_desc desc;
        rtu_address address = inputs->instances + i * sizeof desc;
        if (inputs->layout == RTU_LAYOUT_ARRAY_OF_POINTERS)
            rtu_device_peek(summary->device, inputs->instances + i * 8, &address, 8);
        read_input(summary, address, &desc, sizeof desc);
        fprintf(summary->details, " %" PRIx64, desc.blas);
    }
    fputc('\n', summary->details);
    summary->primitives = inputs->count;
}

static void describe_postbuild(const observer *self, rtu_postbuild_desc desc, rtu_address source)
{
    fprintf(self->commands, "postbuild kind=%u src=%" PRIx64 " dst=%" PRIx64 "\n", desc.type,
            source, desc.dest);
}

static void describe_build(const observer *self, const rtu_build_command *build)
{
    const rtu_build_desc *desc = &build->desc;
    bool is_tlas = desc->inputs.type == RTU_TOP_LEVEL;
    char *details;
    size_t size_bytes;
    input_summary summary = {self->device, .details = open_memstream(&details, &size_bytes)};
    if (is_tlas)
        describe_instances(&summary, &desc->inputs);
    for (uint32_t i = 0; !is_tlas && i < desc->inputs.count; i++)
        describe_geometry(&summary, &desc->inputs.geometries[i]);
    fclose(summary.details);

    fprintf(self->commands,
            "%s %s dst=%" PRIx64 " src=%" PRIx64 " scratch=%" PRIx64
            " flags=%x geoms=%u prims=%" PRIu64 " crc=%08lx\n%s",
            desc->inputs.flags & RTU_BUILD_PERFORM_UPDATE ? "update" : "build",
            is_tlas ? "TLAS" : "BLAS", desc->dest, desc->source, desc->scratch, desc->inputs.flags,
            is_tlas ? 0 : desc->inputs.count, summary.primitives, summary.crc, details);
    free(details);
    for (uint32_t i = 0; i < build->postbuild_count; i++)
        describe_postbuild(self, build->postbuilds[i], desc->dest);
}

static void describe_barrier(FILE *log, const rtu_command *command)
{
    const rtu_enhanced_command *enhanced = &command->enhanced;
    if (command->type == RTU_CMD_BARRIER_UAV)
        fprintf(log, "barrier uav res=%" PRIx64 "\n", command->uav.address);
    else if (command->type == RTU_CMD_BARRIER_TRANSITION)
        fprintf(log, "barrier transition res=%" PRIx64 " before=%x after=%x\n",
                command->transition.buffer, command->transition.before, command->transition.after);
    else if (command->type == RTU_CMD_BARRIER_ALIASING)
        fprintf(log, "barrier aliasing res=%" PRIx64 " res=%" PRIx64 "\n", command->aliasing.before,
                command->aliasing.after);
    else if (command->type == RTU_CMD_BARRIER_ENHANCED)
        fprintf(log, "barrier enhanced sync=%x,%x access=%x,%x res=%" PRIx64 "\n",
                enhanced->sync_before, enhanced->sync_after, enhanced->access_before,
                enhanced->access_after, enhanced->buffer);
}

static bool on_command(void *context, const rtu_command *command, uint64_t answer, rtu_error *error)
{
    static const char *const modes[] = {"clone", "compact", "decode", "serialize", "deserialize"};
    observer *self = context;
    FILE *log = self->commands;
    (void)answer;
    (void)error;
    if (command->type == RTU_CMD_WRITE)
        self->written_bytes += command->write.size_bytes;
    else if (command->type == RTU_CMD_BUILD)
        describe_build(self, &command->build);
    else if (command->type == RTU_CMD_COPY && command->copy.mode < RTU_COUNT_OF(modes))
        fprintf(log, "%s dst=%" PRIx64 " src=%" PRIx64 "\n", modes[command->copy.mode],
                command->copy.dest, command->copy.source);
    else if (command->type == RTU_CMD_COPY_BUFFER)
        fprintf(log, "copybuffer dst=%" PRIx64 " src=%" PRIx64 " bytes=%" PRIu64 "\n",
                command->copy_buffer.dest, command->copy_buffer.source,
                command->copy_buffer.size_bytes);
    else if (command->type == RTU_CMD_DISPATCH_RAYS)
        fprintf(log, "bind va=%" PRIx64 "\ndispatchrays %ux%ux%u\n", command->dispatch_rays.tlas,
                command->dispatch_rays.width, command->dispatch_rays.height,
                command->dispatch_rays.depth);
    else if (command->type == RTU_CMD_SHADER)
        fputs("dispatch\n", log);
    else if (command->type == RTU_CMD_FRAME)
        fputs("end of frame\n", log);
    else if (command->type == RTU_CMD_SUBMIT)
        fputs("submit\n", log);
    else
        describe_barrier(log, command);

    for (uint32_t i = 0; command->type == RTU_CMD_EMIT && i < command->emit.source_count; i++) {
        rtu_postbuild_desc desc = command->emit.desc;
        desc.dest += i * (desc.type == RTU_POSTBUILD_SERIALIZATION ? 16 : 8);
        describe_postbuild(self, desc, command->emit.sources[i]);
    }
    return true;
}

static void on_operation(void *context, const rtu_operation *operation)
{
    const observer *self = context;
    if (operation->kind == RTU_OP_BARRIER)
        return;
    fputs(rtu_operation_kind_name(operation->kind), self->operations);
    if (operation->structure)
        fprintf(self->operations, "=%" PRIu64, operation->structure->primitives);
    if (operation->caveat)
        fprintf(self->operations, "!%s", operation->caveat);
    fputc(' ', self->operations);
    fprintf(self->places, "%s/%s/%s\n", operation->queue, operation->marker, operation->name);
}

static void on_diagnostic(void *context, const rtu_diagnostic *diagnostic)
{
    const observer *self = context;
    fprintf(self->rules, "%s ", diagnostic->rule->id);
    fprintf(self->messages, "%s\n", diagnostic->message);
}

capture_outcome capture_outcome_of(const char *path)
{
    capture_outcome outcome = {0};
    observer self = {0};
    char **texts[] = {&outcome.commands, &outcome.operations, &outcome.places, &outcome.rules,
                      &outcome.messages};
    FILE **streams[] = {&self.commands, &self.operations, &self.places, &self.rules,
                        &self.messages};
    size_t sizes[RTU_COUNT_OF(texts)];
    for (size_t i = 0; i < RTU_COUNT_OF(texts); i++)
        *streams[i] = open_memstream(texts[i], &sizes[i]);

    rtu_device_desc desc = {
        .callbacks = {&self, on_operation, NULL, on_diagnostic}, .timing_off = true, .threads = 1};
    self.device = rtu_device_create(&desc, NULL);
    cr_assert_not_null(self.device);
    rtu_source_options options = {.context = &self, .on_command = on_command};
    rtu_source *source = rtu_source_open(path, &options, &outcome.error);
    outcome.is_replayed = source && rtu_source_replay(source, self.device, &outcome.error);
    rtu_device_finish(self.device, &outcome.totals);
    rtu_source_close(source);
    rtu_device_destroy(self.device);

    for (size_t i = 0; i < RTU_COUNT_OF(texts); i++)
        fclose(*streams[i]);
    outcome.written_bytes = self.written_bytes;
    return outcome;
}

void capture_outcome_free(capture_outcome *outcome)
{
    free(outcome->commands);
    free(outcome->operations);
    free(outcome->places);
    free(outcome->rules);
    free(outcome->messages);
}
