#include "report/text.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include "rtusim/support.h"

/* One character of a text, as it is printed. */
typedef struct {
    char bytes[12];
    size_t size_bytes;
    size_t columns;
} glyph;

void rtu_text_init(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
}

/* By code point and not by iswprint(), whose answers change with the host's Unicode tables. */
static bool is_control(wchar_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static glyph escape(unsigned code)
{
    glyph result = {0};
    int length =
        snprintf(result.bytes, sizeof result.bytes, code > 0xff ? "\\u%04x" : "\\x%02x", code);
    result.size_bytes = result.columns = (size_t)length;
    return result;
}

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~';
}

static glyph next_glyph(const char **cursor)
{
    const char *start = *cursor;
    if (is_plain(*start)) {
        *cursor += 1;
        return (glyph){{*start}, 1, 1};
    }

    wchar_t code = 0;
    mbstate_t state = {0};
    size_t size_bytes = mbrtowc(&code, start, strnlen(start, 4), &state);
    if (size_bytes > 4 || code > 0x10ffff) {
        *cursor += 1;
        return escape((unsigned char)*start);
    }

    *cursor += size_bytes;
    if (is_control(code))
        return escape((unsigned)code);

    glyph result = {.size_bytes = size_bytes, .columns = (size_t)abs(wcwidth(code))};
    memcpy(result.bytes, start, size_bytes);
    return result;
}

static size_t plain_length(const char *text)
{
    size_t length = 0;
    while (is_plain(text[length]))
        length++;
    return length;
}

void rtu_text_print(FILE *stream, const char *text)
{
    while (*text) {
        size_t length = plain_length(text);
        fwrite(text, 1, length, stream);
        text += length;
        if (*text)
            fputs(next_glyph(&text).bytes, stream);
    }
}

size_t rtu_text_columns(const char *text)
{
    size_t columns = plain_length(text);
    for (text += columns; *text;)
        columns += next_glyph(&text).columns;
    return columns;
}

char *rtu_text_printable(const char *text)
{
    if (!text[plain_length(text)])
        return strdup(text);

    char *printable = calloc(strlen(text) + 1, strlen("\\xff"));
    for (char *end = printable; printable && *text;)
        end = stpcpy(end, next_glyph(&text).bytes);
    return printable;
}

rtu_label rtu_text_fit(const char *text, size_t columns)
{
    static const glyph dots = {"...", 3, 3};
    size_t total = rtu_text_columns(text);
    size_t kept = columns > dots.columns ? columns - dots.columns : 0;

    /* Names often differ only in a final number, so the end is kept as well as the start. */
    size_t gap_start = total > columns ? kept / 2 : total;
    size_t gap_end = total > columns ? total - (kept - gap_start) : total;

    rtu_label label = {0};
    size_t length = 0;
    bool has_dots = false;
    for (size_t column = 0; *text;) {
        glyph next = next_glyph(&text);
        bool in_gap = column + next.columns > gap_start && column < gap_end;
        column += next.columns;
        if (in_gap && has_dots)
            continue;
        if (in_gap) {
            next = dots;
            has_dots = true;
        }
        if (length + next.size_bytes >= sizeof label.text)
            break;
        memcpy(label.text + length, next.bytes, next.size_bytes);
        length += next.size_bytes;
    }
    return label;
}

void rtu_text_wrap(FILE *stream, const char *text, size_t start)
{
    size_t column = start;
    while (*text) {
        size_t length = strcspn(text, " ");
        if (column > start && column + 1 + length > RTU_PAGE_COLUMNS) {
            fprintf(stream, "\n%*s", (int)start, "");
            column = start;
        } else if (column > start) {
            fputc(' ', stream);
            column++;
        }
        fwrite(text, 1, length, stream);
        column += length;
        text += length + strspn(text + length, " ");
    }
    fputc('\n', stream);
}

bool rtu_text_is_terminal(FILE *stream)
{
    const char *type = getenv("TERM");
    return isatty(fileno(stream)) && !(type && strcmp(type, "dumb") == 0);
}

bool rtu_text_has_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    return !(no_colour && *no_colour) && rtu_text_is_terminal(stream);
}

void rtu_text_print_styled(FILE *stream, rtu_style style, const char *text)
{
    static const char *const codes[] = {[RTU_STYLE_BOLD] = "\033[1m",
                                        [RTU_STYLE_FAINT] = "\033[2m",
                                        [RTU_STYLE_ERROR] = "\033[1;31m",
                                        [RTU_STYLE_WARNING] = "\033[1;33m"};
    bool coloured = style != RTU_STYLE_PLAIN && rtu_text_has_colour(stream);
    if (coloured)
        fputs(codes[style], stream);
    rtu_text_print(stream, text);
    if (coloured)
        fputs("\033[0m", stream);
}

static rtu_label group_thousands(const char *number)
{
    rtu_label label = {0};
    size_t digits = strspn(number, "0123456789");
    for (size_t i = 0, length = 0; number[i]; i++) {
        if (i > 0 && i < digits && (digits - i) % 3 == 0)
            label.text[length++] = ',';
        label.text[length++] = number[i];
    }
    return label;
}

rtu_label rtu_label_count(uint64_t count)
{
    char number[24];
    snprintf(number, sizeof number, "%" PRIu64, count);
    return group_thousands(number);
}

rtu_label rtu_label_real(double value, int decimals)
{
    char number[32];
    snprintf(number, sizeof number, value < 1e15 ? "%.*f" : "%.*e", decimals, value);
    return group_thousands(number);
}

rtu_label rtu_label_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 999.95 && unit + 1 < RTU_COUNT_OF(units); unit++)
        value /= 1024;

    rtu_label label;
    snprintf(label.text, sizeof label.text, "%.*f %s", unit > 0 ? 1 : 0, value, units[unit]);
    return label;
}

rtu_label rtu_label_noun(uint64_t count, const char *noun)
{
    rtu_label label = rtu_label_count(count);
    size_t length = strlen(label.text);
    snprintf(label.text + length, sizeof label.text - length, " %s%s", noun, count == 1 ? "" : "s");
    return label;
}

rtu_label rtu_label_line(uint64_t line)
{
    rtu_label label = {0};
    if (line > 0)
        snprintf(label.text, sizeof label.text, "%" PRIu64, line);
    return label;
}
