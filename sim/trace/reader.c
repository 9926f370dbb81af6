/* The text reader's main loop. */
#include "trace/reader.h"

#include <inttypes.h>

/* Host writes and variables are too quick to be worth a progress call each. */
enum {
    QUICK_STATEMENTS_PER_PROGRESS_CALL = 1024
};

bool rtu_reader_send(rtu_reader *reader, const rtu_command *command, uint64_t *answer)
{
    reader->progress_is_due = true;
    return rtu_channel_send(reader->channel, command, answer);
}

void *rtu_reader_stage(rtu_reader *reader, size_t size_bytes)
{
    if (RTU_RESERVE(reader->staging, reader->staging_capacity, size_bytes + 1))
        return reader->staging;
    rtu_fail_no_memory(reader->error);
    return NULL;
}

bool rtu_reader_run_version(rtu_reader *reader, rtu_statement *statement)
{
    if (statement->version != 1)
        return rtu_fail(reader->error,
                        "the trace is of version %" PRIu64 ", and this rtusim reads version 1",
                        statement->version);
    return reader->statement_count == 0 ||
           rtu_fail(reader->error, "version must be the first command");
}

static bool run_statement(rtu_reader *reader, const rtu_line *line)
{
    static rtu_reader_run_function *const functions[RTU_SYNTAX_COUNT] = {
        [RTU_CMD_BUFFER] = rtu_reader_run_buffer,
        [RTU_CMD_FREE] = rtu_reader_run_free,
        [RTU_CMD_WRITE] = rtu_reader_run_write,
        [RTU_CMD_READ] = rtu_reader_run_read,
        [RTU_CMD_IDENTIFY] = rtu_reader_run_identify,
        [RTU_CMD_EXPECT] = rtu_reader_run_expect,
        [RTU_CMD_BUILD] = rtu_reader_run_build,
        [RTU_CMD_DISPATCH_RAYS] = rtu_reader_run_dispatch_rays,
#define RTU_COMMAND(id, function, ...) [RTU_TEXT_##id] = rtu_reader_run_##function,
#include "trace/text_commands.def"
#undef RTU_COMMAND
    };

    rtu_statement statement;
    if (!rtu_statement_bind(&reader->binder, line, &statement, reader->error))
        return false;

    unsigned id = line->syntax->id;
    if (id < RTU_CMD_COUNT)
        statement.command.type = (rtu_command_type)id;
    if (functions[id])
        return functions[id](reader, &statement);
    return rtu_reader_send(reader, &statement.command, NULL);
}

static bool report_progress(rtu_reader *reader)
{
    bool is_due = reader->progress_is_due ||
                  reader->statement_count % QUICK_STATEMENTS_PER_PROGRESS_CALL == 0;
    if (!is_due)
        return true;

    reader->progress_is_due = false;
    uint64_t current_bytes = rtu_line_reader_offset(&reader->lines) - reader->statement_offset;
    double done_bytes =
        (double)reader->statement_offset + (double)current_bytes * rtu_repeat_share_done(reader);
    double share = reader->file_bytes ? done_bytes / (double)reader->file_bytes : 0;
    return rtu_channel_progress(reader->channel, share);
}

static bool run_line(rtu_reader *reader, const rtu_line *line)
{
    reader->channel->line = line->number;
    if (!run_statement(reader, line)) {
        for (const rtu_loop *loop = reader->loops; loop < reader->loops + reader->loop_count;
             loop++)
            rtu_fail_also(reader->error, " (%s = %" PRIu32 ")", loop->counter->name, loop->pass);
        return false;
    }
    reader->statement_count++;
    return report_progress(reader);
}

static bool run_repeat(rtu_reader *reader, const rtu_line *opening)
{
    bool running = rtu_repeat_keep(reader, opening);
    for (rtu_line line; running && rtu_repeat_next_line(reader, &line);)
        running = run_line(reader, &line);
    return running;
}

bool rtu_reader_read_line(rtu_reader *reader, rtu_line *line)
{
    *line = (rtu_line){0};
    bool read = rtu_words_read(&reader->words, &reader->lines, reader->error);
    reader->channel->line = reader->words.line;
    return read && (reader->words.count == 0 ||
                    rtu_syntax_identify(&reader->index, &reader->words, line, reader->error));
}

bool rtu_reader_run(rtu_reader *reader)
{
    for (;;) {
        rtu_line line;
        reader->statement_offset = rtu_line_reader_offset(&reader->lines);
        if (!rtu_reader_read_line(reader, &line))
            return false;
        if (!line.syntax)
            break;
        if (!(line.syntax->id == RTU_TEXT_REPEAT ? run_repeat : run_line)(reader, &line))
            return false;
    }

    reader->channel->line = 0;
    if (reader->statement_count == 0)
        rtu_channel_note(reader->channel, "the trace holds no commands");
    return rtu_defines_check_used(reader);
}
