/* The wording that the reader's error messages share. */
#include "trace/mistake.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

rtu_excerpt rtu_excerpt_of(const char *text, size_t length)
{
    size_t kept = length < RTU_EXCERPT_BYTES ? length : RTU_EXCERPT_BYTES;
    /* Never cut a UTF-8 character in two. */
    while (kept > 0 && kept < length && (text[kept] & 0xc0) == 0x80)
        kept--;

    rtu_excerpt excerpt;
    snprintf(excerpt.text, sizeof excerpt.text, "%.*s%s", (int)kept, text,
             kept < length ? "..." : "");
    return excerpt;
}

bool rtu_fail_unknown(rtu_error *error, const char *noun, const rtu_nearest *nearest)
{
    rtu_fail(error, "unknown %s '%s'", noun, nearest->word);
    if (nearest->best)
        rtu_fail_also(error, "; did you mean '%s'?", nearest->best);
    return false;
}

bool rtu_fail_also(rtu_error *error, const char *format, ...)
{
    size_t length = strlen(error->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text + length, sizeof error->text - length, format, arguments);
    va_end(arguments);
    return false;
}

bool rtu_fail_in(rtu_error *error, const char *word)
{
    rtu_error cause = *error;
    rtu_excerpt excerpt = rtu_excerpt_of(word, strlen(word));
    return rtu_fail(error, "%s: %s", excerpt.text, cause.text);
}

bool rtu_fail_no_memory(rtu_error *error)
{
    return rtu_fail(error, "the host is out of memory");
}
