/* The DXR contract, case by case. contract/README.md describes the cases. */
#include <criterion/criterion.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/program.h"
#include "trace/source.h"

#define CASE_FOLDER RTU_SOURCE_DIR "/tests/replay/contract/"

enum {
    MOST_LINES = 200
};

typedef struct {
    char *text;
    char **lines;
    size_t count;
} text_file;

/* One side of a case as a trace, and what its replay has shown so far. */
typedef struct {
    char title[300];
    bool is_breach;
    size_t line_count;
    const char *lines[MOST_LINES];
    unsigned reports[MOST_LINES];
    bool has_structure[MOST_LINES];
} variant;

static text_file read_lines(const char *path)
{
    char root[] = "";
    text_file file = {.text = rtu_program_read(&(rtu_program){.folder = root}, path, NULL)};
    cr_assert_not_null(file.text, "cannot read %s", path);
    size_t capacity = 0;
    for (char *rest = file.text; rest; file.count++) {
        cr_assert(RTU_RESERVE(file.lines, capacity, file.count + 1));
        file.lines[file.count] = strsep(&rest, "\n");
    }
    return file;
}

static void free_lines(text_file *file)
{
    free(file->lines);
    free(file->text);
}

/* The line that opens the first case at or after this one, or the number of lines. */
static size_t next_case(const text_file *file, size_t line)
{
    while (line < file->count && strncmp(file->lines[line], "== ", 3) != 0)
        line++;
    return line;
}

/* The "#! RULE; WORDS" or "#? RULE; WORDS" of a line, or NULL. */
static const char *breach_mark(const char *line)
{
    const char *error = strstr(line, "#! ");
    return error ? error : strstr(line, "#? ");
}

static bool mark_names(const char *mark, const char *rule)
{
    return mark && strcspn(mark + 3, ";") == strlen(rule) &&
           strncmp(mark + 3, rule, strlen(rule)) == 0;
}

static void add_lines(variant *side, char *const *lines, size_t count, bool profiles)
{
    for (size_t i = 0; i < count; i++) {
        const char *line = lines[i];
        if (line[0] == (side->is_breach ? '+' : '-'))
            continue;
        line += strspn(line, "+- ");
        if (line[0] == '\0' || (strncmp(line, "profile", 7) == 0) != profiles)
            continue;
        cr_assert_lt(side->line_count, MOST_LINES, "%s is too long", side->title);
        side->lines[side->line_count++] = line;
    }
}

static void expect_words(const variant *side, const char *message, const char *words, size_t length)
{
    cr_expect(memmem(message, strlen(message), words, length), "%s: no \"%.*s\" in: %s",
              side->title, (int)length, words, message);
}

static void check_message(const variant *side, const rtu_diagnostic *diagnostic, const char *line)
{
    const char *message = diagnostic->message;
    expect_words(side, message, line, strcspn(line, " "));
    expect_words(side, message, diagnostic->rule->fix, strlen(diagnostic->rule->fix));
    for (const char *words = strstr(breach_mark(line), "; "); words; words = strstr(words, "; ")) {
        words += 2;
        expect_words(side, message, words, strcspn(words, ";"));
    }
    for (size_t i = 0; i < side->line_count; i++) {
        char other[40];
        snprintf(other, sizeof other, "(line %zu)", i + 1);
        if (strstr(side->lines[i], "#<"))
            expect_words(side, message, other, strlen(other));
    }
}

static void check_diagnostic(void *context, const rtu_diagnostic *diagnostic)
{
    variant *side = context;
    size_t index = diagnostic->line - 1;
    const char *line = index < side->line_count ? side->lines[index] : "";
    const char *mark = side->is_breach ? breach_mark(line) : NULL;
    if (!mark_names(mark, diagnostic->rule->id)) {
        cr_expect_fail("%s: unexpected [%s] %s\n    at: %s", side->title, diagnostic->rule->id,
                       diagnostic->message, line);
        return;
    }
    side->reports[index]++;
    cr_expect_eq(diagnostic->severity, mark[1] == '!' ? RTU_SEVERITY_ERROR : RTU_SEVERITY_WARNING,
                 "%s: wrong severity", side->title);
    check_message(side, diagnostic, line);
}

static void check_operation(void *context, const rtu_operation *operation)
{
    variant *side = context;
    const char *mark = strstr(side->lines[operation->line - 1], "#active ");
    if (!mark || !operation->structure)
        return;
    side->has_structure[operation->line - 1] = true;
    uint64_t active = operation->structure->active_primitives;
    cr_expect_eq(active, strtoull(mark + strlen("#active "), NULL, 10),
                 "%s: %" PRIu64 " are active, not %s", side->title, active, mark);
}

static void replay(variant *side, const char *path)
{
    FILE *trace = fopen(path, "w");
    cr_assert_not_null(trace);
    for (size_t i = 0; i < side->line_count; i++)
        fprintf(trace, "%s\n", side->lines[i]);
    cr_assert_eq(fclose(trace), 0);

    rtu_device_desc desc = {.callbacks = {.context = side,
                                          .on_operation = check_operation,
                                          .on_diagnostic = check_diagnostic},
                            .timing_off = true,
                            .threads = 1};
    rtu_device *device = rtu_device_create(&desc, NULL);
    rtu_source_error error = {0};
    rtu_source *source = rtu_source_open(path, &(rtu_source_options){0}, &error);
    cr_assert(device && source, "%s", error.cause.text);
    cr_expect(rtu_source_replay(source, device, &error), "%s: %s", side->title, error.cause.text);
    cr_assert_eq(rtu_device_finish(device, &(rtu_totals){0}), RTU_OK);
    rtu_source_close(source);
    rtu_device_destroy(device);

    for (size_t i = 0; i < side->line_count; i++) {
        const char *line = side->lines[i];
        if (side->is_breach && breach_mark(line))
            cr_expect_eq(side->reports[i], 1, "%s: %u reports of: %s", side->title,
                         side->reports[i], line);
        if (strstr(line, "#active "))
            cr_expect(side->has_structure[i], "%s: no structure from: %s", side->title, line);
    }
}

static void replay_cases(const char *path, const text_file *setup, const char *trace_path)
{
    text_file file = read_lines(path);
    size_t preamble_lines = next_case(&file, 0);
    for (size_t start = preamble_lines; start < file.count; start = next_case(&file, start + 1)) {
        char *const *body = file.lines + start + 1;
        size_t body_lines = next_case(&file, start + 1) - start - 1;
        for (int is_breach = 0; is_breach < 2; is_breach++) {
            variant side = {.is_breach = is_breach};
            snprintf(side.title, sizeof side.title, "%s:%zu (%s) %s", strrchr(path, '/') + 1,
                     start + 1, is_breach ? "breach" : "near miss", file.lines[start] + 3);
            add_lines(&side, body, body_lines, true);
            add_lines(&side, setup->lines, setup->count, false);
            add_lines(&side, file.lines, preamble_lines, false);
            add_lines(&side, body, body_lines, false);
            replay(&side, trace_path);
        }
    }
    free_lines(&file);
}

static glob_t find_case_files(void)
{
    glob_t found;
    cr_assert_eq(glob(CASE_FOLDER "*.cases", 0, NULL, &found), 0);
    return found;
}

Test(contract, each_breach_gives_its_one_diagnostic_and_each_near_miss_none)
{
    rtu_program scratch = rtu_program_open();
    char trace_path[4096];
    snprintf(trace_path, sizeof trace_path, "%s/case.trace", scratch.folder);
    text_file setup = read_lines(CASE_FOLDER "setup.trace");

    glob_t files = find_case_files();
    for (size_t i = 0; i < files.gl_pathc; i++)
        replay_cases(files.gl_pathv[i], &setup, trace_path);

    globfree(&files);
    free_lines(&setup);
    rtu_program_close(&scratch);
}

static bool has_case(const text_file *file, const char *rule)
{
    for (size_t i = 0; i < file->count; i++) {
        if (mark_names(breach_mark(file->lines[i]), rule))
            return true;
    }
    return false;
}

/* Only a capture file can break the first kind, and only C the others: see contract_calls_test.c.
 */
static bool is_beyond_text(const char *rule)
{
    return strncmp(rule, "capture-", strlen("capture-")) == 0 ||
           strcmp(rule, "postbuild-duplicate") == 0 || strcmp(rule, "limit-geometries") == 0;
}

Test(contract, every_rule_has_a_case)
{
    glob_t files = find_case_files();
    for (size_t i = 0; i < rtu_rule_count(); i++) {
        const char *rule = rtu_rule_at(i)->id;
        bool is_covered = is_beyond_text(rule);
        for (size_t j = 0; j < files.gl_pathc && !is_covered; j++) {
            text_file file = read_lines(files.gl_pathv[j]);
            is_covered = has_case(&file, rule);
            free_lines(&file);
        }
        cr_expect(is_covered, "no case in tests/replay/contract breaks %s", rule);
    }
    globfree(&files);
}
