/* The commands that create, fill and free buffers. */
#include <inttypes.h>

#include "import/input_file.h"
#include "trace/expression.h"
#include "trace/reader.h"

/* A larger file goes to the device in pieces, so that the host never holds it twice. */
enum {
    LOAD_PIECE_BYTES = 64 << 20
};

bool rtu_reader_add_buffer(rtu_reader *reader, const char *name, rtu_command *command,
                           rtu_address *address)
{
    *address = 0;
    if (!command->name)
        command->name = name;
    rtu_symbol *buffer =
        rtu_symbols_define(&reader->symbols, name, RTU_SYMBOL_BUFFER, reader->error);
    if (!buffer || !rtu_reader_send(reader, command, address))
        return false;

    buffer->value = rtu_number_from_integer(*address);
    buffer->size_bytes = command->buffer.size_bytes;
    buffer->is_live = true;
    return true;
}

static bool copy_from_file(rtu_reader *reader, const rtu_statement *statement, FILE *file,
                           rtu_address address, uint64_t size_bytes)
{
    bool is_placed = fseeko(file, (off_t)statement->file.offset_bytes, SEEK_SET) == 0;
    for (uint64_t done = 0; done < size_bytes; done += LOAD_PIECE_BYTES) {
        size_t piece_bytes =
            size_bytes - done < LOAD_PIECE_BYTES ? size_bytes - done : LOAD_PIECE_BYTES;
        void *piece = rtu_reader_stage(reader, piece_bytes);
        if (!piece)
            return false;
        if (!is_placed || fread(piece, 1, piece_bytes, file) != piece_bytes)
            return rtu_fail(reader->error, "cannot read '%s' to its end", statement->file.path);

        XXH3_64bits_update(reader->lines.hash, piece, piece_bytes);
        if (!rtu_channel_write(reader->channel, address + done, piece, piece_bytes))
            return false;
    }
    return true;
}

typedef bool file_user(rtu_reader *reader, rtu_statement *statement, FILE *file,
                       uint64_t file_bytes);

static bool with_file(rtu_reader *reader, rtu_statement *statement, file_user *use)
{
    uint64_t file_bytes = 0;
    FILE *file = rtu_input_file_open(statement->file.path, &file_bytes, reader->error);
    if (!file)
        return false;

    bool used = file_bytes > 0 ? use(reader, statement, file, file_bytes)
                               : rtu_fail(reader->error, "'%s' is empty, or not a regular file",
                                          statement->file.path);
    fclose(file);
    return used;
}

static bool add_buffer_from_file(rtu_reader *reader, rtu_statement *statement, FILE *file,
                                 uint64_t file_bytes)
{
    uint64_t *size_bytes = &statement->command.buffer.size_bytes;
    if (!rtu_statement_has(statement, size_bytes))
        *size_bytes = file_bytes;
    if (*size_bytes < file_bytes)
        return rtu_fail(reader->error,
                        "'%s' has %" PRIu64 " bytes, which is more than size=%" PRIu64,
                        statement->file.path, file_bytes, *size_bytes);

    rtu_address address;
    return rtu_reader_add_buffer(reader, statement->name, &statement->command, &address) &&
           (address == 0 || copy_from_file(reader, statement, file, address, file_bytes));
}

bool rtu_reader_run_buffer(rtu_reader *reader, rtu_statement *statement)
{
    rtu_buffer_command *buffer = &statement->command.buffer;
    if (!rtu_statement_has(statement, &buffer->state)) {
        if (buffer->heap == RTU_HEAP_UPLOAD)
            buffer->state = RTU_STATE_GENERIC_READ;
        else if (buffer->heap == RTU_HEAP_READBACK)
            buffer->state = RTU_STATE_COPY_DEST;
    }

    if (statement->file.path)
        return with_file(reader, statement, add_buffer_from_file);
    if (!rtu_statement_has(statement, &buffer->size_bytes))
        return rtu_fail(reader->error, "buffer needs size= or file=");

    rtu_address address;
    return rtu_reader_add_buffer(reader, statement->name, &statement->command, &address);
}

static bool load_from_file(rtu_reader *reader, rtu_statement *statement, FILE *file,
                           uint64_t file_bytes)
{
    uint64_t offset_bytes = statement->file.offset_bytes;
    if (offset_bytes > file_bytes || statement->file.size_bytes > file_bytes - offset_bytes)
        return rtu_fail(reader->error,
                        "offset= and size= reach past the end of '%s', which has %" PRIu64 " bytes",
                        statement->file.path, file_bytes);

    bool has_size = rtu_statement_has(statement, &statement->file.size_bytes);
    return copy_from_file(reader, statement, file, statement->address,
                          has_size ? statement->file.size_bytes : file_bytes - offset_bytes);
}

bool rtu_reader_run_load(rtu_reader *reader, rtu_statement *statement)
{
    return with_file(reader, statement, load_from_file);
}

bool rtu_reader_run_write(rtu_reader *reader, rtu_statement *statement)
{
    const rtu_number_list *values = &statement->data.values;
    size_t value_bytes = statement->data.type & RTU_SCALAR_BYTES;
    uint8_t *bytes = rtu_reader_stage(reader, values->count * value_bytes);
    if (!bytes)
        return false;

    for (size_t i = 0; i < values->count; i++) {
        if (!rtu_number_store(&values->numbers[i], statement->data.type, bytes + i * value_bytes,
                              reader->error))
            return false;
    }
    return rtu_channel_write(reader->channel, statement->command.write.address, bytes,
                             values->count * value_bytes);
}

/* The name keeps its address, so that the device can report a later use or a second free. */
static bool free_buffer(rtu_reader *reader, const char *name)
{
    rtu_symbol *buffer =
        rtu_symbols_require(&reader->symbols, name, strlen(name), RTU_SYMBOL_BUFFER, reader->error);
    if (!buffer)
        return false;

    buffer->is_live = false;
    rtu_command command = {.type = RTU_CMD_FREE,
                           .free.address = (rtu_address)buffer->value.integer};
    /* A buffer that the device refused has had its diagnostic. */
    return command.free.address == 0 || rtu_reader_send(reader, &command, NULL);
}

static bool free_address(rtu_reader *reader, const char *text)
{
    rtu_command command = {.type = RTU_CMD_FREE};
    rtu_number address;
    return rtu_expression_evaluate(&reader->symbols, text, &address, reader->error) &&
           rtu_number_store(&address, sizeof(rtu_address), &command.free.address, reader->error) &&
           rtu_reader_send(reader, &command, NULL);
}

bool rtu_reader_run_free(rtu_reader *reader, rtu_statement *statement)
{
    const char *name = statement->name;
    if (rtu_is_digit(*name))
        return free_address(reader, name);

    const rtu_symbol *mesh =
        rtu_symbols_find(&reader->symbols, name, strlen(name), RTU_SYMBOL_MESH);
    if (!mesh || mesh->kinds & RTU_SYMBOL_BUFFER)
        return free_buffer(reader, name);

    rtu_part_name vertices = rtu_name_mesh_part(name, RTU_MESH_VERTICES);
    rtu_part_name indices = rtu_name_mesh_part(name, RTU_MESH_INDICES);
    return free_buffer(reader, vertices.text) && free_buffer(reader, indices.text);
}
