/* Opens an input as a text trace. A mesh file becomes a built-in trace around its mesh. */
#include "import/input_file.h"
#include "trace/formats.h"
#include "trace/reader.h"

typedef struct {
    rtu_reader reader;
    char *folder;
    char *mesh_path; /* NULL for a trace. */
} text_source;

static const char mesh_name[] = "mesh";
static const char mesh_trace[] =
    "inputs bottom type=bottom_level geometries=mesh flags=prefer_fast_trace|allow_compaction\n"
    "buffer blas size=bottom.result state=raytracing_acceleration_structure\n"
    "buffer scratch size=bottom.scratch state=unordered_access\n"
    "buffer info size=8 state=unordered_access\n"
    "build bottom dest=blas scratch=scratch compacted_size=info name=\"BLAS\"\n"
    "read compacted_bytes u64 info\n"
    "free scratch\n"
    "buffer compacted size=compacted_bytes state=raytracing_acceleration_structure\n"
    "copy compact dest=compacted source=blas name=\"compacted BLAS\"\n"
    "barrier uav compacted name=\"wait for the compaction\"\n"
    "free blas\n"
    "buffer instances size=64 state=non_pixel_shader_resource\n"
    "instance instances blas=compacted\n"
    "inputs top type=top_level instances=instances count=1 flags=prefer_fast_trace\n"
    "buffer tlas size=top.result state=raytracing_acceleration_structure\n"
    "buffer tlas_scratch size=top.scratch state=unordered_access\n"
    "build top dest=tlas scratch=tlas_scratch name=\"TLAS\"\n"
    "frame\n";

static const char *file_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A pipe such as /dev/fd/63 has no extension. */
static bool is_text_trace(const char *path)
{
    return !strchr(file_name_of(path), '.') || rtu_input_has_extension(path, ".trace") ||
           rtu_input_has_extension(path, ".txt");
}

static bool open_mesh_trace(text_source *source, const char *path)
{
    rtu_reader *reader = &source->reader;
    fclose(reader->lines.file);
    reader->file_bytes = sizeof mesh_trace - 1;
    reader->lines.file = fmemopen((void *)mesh_trace, reader->file_bytes, "r");
    reader->hides_lines = true;
    source->mesh_path = strdup(path);
    if (!reader->lines.file || !source->mesh_path)
        return rtu_fail_no_memory(reader->error);
    return rtu_defines_check_used(reader);
}

static bool set_up(text_source *source, const char *path, rtu_channel *channel)
{
    rtu_reader *reader = &source->reader;
    reader->channel = channel;
    reader->error = channel->error;
    reader->lines.hash = channel->hash;

    source->folder = strndup(path, (size_t)(file_name_of(path) - path));
    reader->binder.folder = source->folder;
    reader->binder.symbols = &reader->symbols;
    if (!source->folder)
        return rtu_fail_no_memory(reader->error);
    if (!rtu_syntax_index_init(&reader->index, reader->error) ||
        !rtu_defines_copy(reader, &channel->options))
        return false;

    reader->lines.file = strcmp(path, "-") == 0
                             ? stdin
                             : rtu_input_file_open(path, &reader->file_bytes, reader->error);
    return reader->lines.file && (is_text_trace(path) || open_mesh_trace(source, path));
}

static void close_text(void *state)
{
    text_source *source = state;
    rtu_reader *reader = &source->reader;
    if (reader->lines.file && reader->lines.file != stdin)
        fclose(reader->lines.file);
    for (size_t i = 0; i < reader->define_count; i++)
        free(reader->defines[i].name);
    free(reader->defines);
    free(reader->staging);
    rtu_line_reader_free(&reader->lines);
    rtu_words_free(&reader->words);
    rtu_syntax_index_free(&reader->index);
    rtu_binder_free(&reader->binder);
    rtu_symbols_free(&reader->symbols);
    rtu_repeat_body_free(&reader->body);
    free(source->folder);
    free(source->mesh_path);
    free(source);
}

static void *open_text(const char *path, rtu_channel *channel)
{
    text_source *source = calloc(1, sizeof *source);
    if (!source) {
        rtu_fail_no_memory(channel->error);
        return NULL;
    }
    if (set_up(source, path, channel))
        return source;

    close_text(source);
    return NULL;
}

static bool replay_text(void *state)
{
    text_source *source = state;
    rtu_reader *reader = &source->reader;
    reader->error = reader->channel->error;
    reader->symbols.device = reader->channel->device;

    const rtu_mesh_recipe recipe = {.path = source->mesh_path};
    return (!recipe.path || rtu_reader_add_mesh(reader, mesh_name, &recipe)) &&
           rtu_reader_run(reader);
}

static bool find_buffer(const void *state, const char *name, rtu_address *address,
                        uint64_t *size_bytes, rtu_error *error)
{
    const text_source *source = state;
    const rtu_symbol *buffer =
        rtu_symbols_require(&source->reader.symbols, name, strlen(name), RTU_SYMBOL_BUFFER, error);
    if (!buffer)
        return false;
    if (!buffer->is_live)
        return rtu_fail(error, "the buffer '%s' is freed before the trace ends", name);

    *address = (rtu_address)buffer->value.integer;
    *size_bytes = buffer->size_bytes;
    return true;
}

const rtu_source_format rtu_text_format = {is_text_trace, open_text, replay_text, close_text,
                                           find_buffer};

const rtu_source_format rtu_mesh_format = {NULL, open_text, replay_text, close_text, find_buffer};
