/* Opens an input as a text trace. A mesh file becomes a built-in trace around its mesh. */
#include "trace/source.h"

#include "import/input_file.h"
#include "trace/reader.h"

struct rtu_source {
    rtu_reader reader;
    char *folder;
    char *mesh_path; /* NULL for a trace. */
};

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

static bool open_mesh_trace(rtu_source *source, const char *path, rtu_error *error)
{
    rtu_reader *reader = &source->reader;
    fclose(reader->lines.file);
    reader->file_bytes = sizeof mesh_trace - 1;
    reader->lines.file = fmemopen((void *)mesh_trace, reader->file_bytes, "r");
    reader->hides_lines = true;
    source->mesh_path = strdup(path);
    return (reader->lines.file && source->mesh_path) || rtu_fail_no_memory(error);
}

static bool open_text(rtu_source *source, const char *path, rtu_error *error)
{
    static const char *const unsupported[] = {".rtb", ".gfxr"};
    for (size_t i = 0; i < RTU_COUNT_OF(unsupported); i++) {
        if (rtu_input_has_extension(path, unsupported[i]))
            return rtu_fail(error, "%s files are not supported by this version of rtusim",
                            unsupported[i]);
    }

    rtu_reader *reader = &source->reader;
    reader->lines.file =
        strcmp(path, "-") == 0 ? stdin : rtu_input_file_open(path, &reader->file_bytes, error);
    return reader->lines.file && (is_text_trace(path) || open_mesh_trace(source, path, error));
}

static bool set_up(rtu_source *source, const char *path, const rtu_source_options *options,
                   rtu_error *error)
{
    rtu_reader *reader = &source->reader;
    reader->error = error;
    reader->options = *options;
    reader->options.defines = NULL;
    reader->options.define_count = 0;

    source->folder = strndup(path, (size_t)(file_name_of(path) - path));
    reader->binder.folder = source->folder;
    reader->binder.symbols = &reader->symbols;
    reader->lines.hash = XXH3_createState();
    if (!source->folder || !reader->lines.hash)
        return rtu_fail_no_memory(error);
    XXH3_64bits_reset(reader->lines.hash);

    return rtu_syntax_index_init(&reader->index, error) && rtu_defines_copy(reader, options) &&
           open_text(source, path, error) && (!source->mesh_path || rtu_defines_check_used(reader));
}

rtu_source *rtu_source_open(const char *path, const rtu_source_options *options,
                            rtu_source_error *error)
{
    const rtu_source_options defaults = {0};
    *error = (rtu_source_error){0};
    rtu_source *source = calloc(1, sizeof *source);
    if (!source) {
        rtu_fail_no_memory(&error->cause);
        return NULL;
    }
    if (set_up(source, path, options ? options : &defaults, &error->cause))
        return source;

    rtu_source_close(source);
    return NULL;
}

void rtu_source_close(rtu_source *source)
{
    if (!source)
        return;

    rtu_reader *reader = &source->reader;
    if (reader->lines.file && reader->lines.file != stdin)
        fclose(reader->lines.file);
    for (size_t i = 0; i < reader->define_count; i++)
        free(reader->defines[i].name);
    free(reader->defines);
    free(reader->staging);
    XXH3_freeState(reader->lines.hash);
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

bool rtu_source_replay(rtu_source *source, rtu_device *device, rtu_source_error *error)
{
    rtu_reader *reader = &source->reader;
    *error = (rtu_source_error){0};
    reader->error = &error->cause;
    reader->device = device;
    reader->symbols.device = device;

    const rtu_mesh_recipe recipe = {.path = source->mesh_path};
    if ((!recipe.path || rtu_reader_add_mesh(reader, mesh_name, &recipe)) && rtu_reader_run(reader))
        return true;
    error->line = reader->line;
    return false;
}

uint64_t rtu_source_hash(const rtu_source *source)
{
    return XXH3_64bits_digest(source->reader.lines.hash);
}

bool rtu_source_find_buffer(const rtu_source *source, const char *name, rtu_address *address,
                            uint64_t *size_bytes, rtu_error *error)
{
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
