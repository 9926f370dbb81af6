#include "support/render.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "report/text.h"

void rtu_render_begin(rtu_render *render, const rtu_report_format *format, bool timed)
{
    rtu_text_init();
    *render = (rtu_render){.config = rtu_config_create()};
    render->subject =
        (rtu_report_subject){.input_name = "test.trace", .config = render->config, .timed = timed};
    render->report = (rtu_report){.format = format,
                                  .subject = &render->subject,
                                  .stream = open_memstream(&render->text, &render->size_bytes),
                                  .state = calloc(1, format->state_bytes + 1)};
    cr_assert(render->config && render->report.stream && render->report.state);
    cr_assert(!format->begin || format->begin(&render->report));
}

void rtu_render_operation(rtu_render *render, rtu_operation operation)
{
    operation.marker = operation.marker ? operation.marker : "";
    operation.queue = operation.queue ? operation.queue : "";
    render->subject.totals.usage.operations++;
    cr_assert(render->report.format->add_operation(&render->report, &operation));
}

char *rtu_render_end(rtu_render *render)
{
    const rtu_report_format *format = render->report.format;
    cr_assert(!format->end || format->end(&render->report));
    if (format->release)
        format->release(&render->report);
    cr_assert(fclose(render->report.stream) == 0);
    free(render->report.state);
    rtu_config_destroy(render->config);
    return render->text;
}

size_t rtu_count_occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

size_t rtu_widest_line(const char *text)
{
    rtu_text_init();
    size_t widest = 0;
    for (size_t columns = 0; *text;) {
        wchar_t code = 0;
        int size_bytes = mbtowc(&code, text, strnlen(text, 4));
        cr_assert(size_bytes > 0 && (code == '\n' || wcwidth(code) >= 0), "unprintable: %s", text);
        text += size_bytes;
        columns = code == '\n' ? 0 : columns + (size_t)wcwidth(code);
        widest = columns > widest ? columns : widest;
    }
    return widest;
}

static bool starts_with_words(const char *line, const char *words)
{
    while (*words) {
        line += strspn(line, " ");
        size_t length = strcspn(words, " ");
        if (strcspn(line, " \n") != length || strncmp(line, words, length) != 0)
            return false;
        line += length;
        words += length + strspn(words + length, " ");
    }
    return true;
}

bool rtu_has_row(const char *text, const char *words)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (starts_with_words(line, words))
            return true;
    }
    return false;
}
