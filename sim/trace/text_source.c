/* Opens an input as a text trace. */
#include "import/input_file.h"
#include "rtusim/support.h"
#include "trace/formats.h"
#include "trace/reader.h"

typedef struct {
    rtu_reader reader;
    char *folder;
} text_source;

/* A pipe such as /dev/fd/63 has no extension. */
static bool is_text_trace(const char *path)
{
    return !strchr(rtu_file_name(path), '.') || rtu_input_has_extension(path, ".trace") ||
           rtu_input_has_extension(path, ".txt");
}

static bool set_up(text_source *source, const char *path, rtu_channel *channel)
{
    rtu_reader *reader = &source->reader;
    reader->channel = channel;
    reader->error = channel->error;
    reader->lines.hash = channel->hash;

    source->folder = strndup(path, (size_t)(rtu_file_name(path) - path));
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
    return reader->lines.file != NULL;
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
    return rtu_reader_run(reader);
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
