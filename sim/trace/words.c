/* Splits a command into words. Every line that it is given ends with a LF. */
#include "trace/words.h"

#include <stdlib.h>
#include <string.h>

#include "trace/language_limits.h"
#include "trace/mistake.h"

static const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

static bool ends_line(const char *text)
{
    return *text == '\n' || *text == '#';
}

/* Any other backslash is part of a word, as in a Windows path. */
static bool continues_line(const char *text)
{
    return *text == '\\' && ends_line(skip_blanks(text + 1));
}

static bool is_ordinary(char c)
{
    return c > '#' && c < '{' && c != '=' && c != '\\';
}

/* Web pages and word processors put in characters that only look right. */
static bool check_character(const char *text, bool quoted, rtu_error *error)
{
    unsigned char byte = (unsigned char)*text;
    if (byte == '\n')
        return rtu_fail(error, "a double quote is not closed on its line");
    if ((byte < ' ' && byte != '\t') || byte == 0x7f)
        return rtu_fail(
            error, "the line holds the control character 0x%02x; is this a binary file?", byte);
    if (quoted || byte < 0x80)
        return true;
    if (strncmp(text, "\u00a0", 2) == 0)
        return rtu_fail(error, "the line holds a no-break space (U+00A0); use a plain space");
    if (strncmp(text, "\u201c", 3) == 0 || strncmp(text, "\u201d", 3) == 0)
        return rtu_fail(error, "the line holds a curly quote; use a plain one (\")");
    return true;
}

/* Appends to the last word. Returns where it ends in the line, or NULL after a mistake. */
static const char *copy_word(rtu_words *words, const char *in, rtu_error *error)
{
    rtu_word *word = &words->words[words->count - 1];
    char *first = words->text + word->start;
    char *out = first + word->length;
    bool quoted = false;

    for (;; in++) {
        while (is_ordinary(*in))
            *out++ = *in++;
        if (!quoted && (*in == ' ' || *in == '\t' || ends_line(in) || continues_line(in)))
            break;

        if (*in == '"' && !(quoted && in[1] == '"')) {
            quoted = !quoted;
            continue;
        }
        if (*in == '"')
            in++; /* Doubled inside quotes, it stands for itself. */
        else if (*in == '{' || *in == '}')
            word->has_braces = true;
        else if (*in == '=' && !quoted && word->key_length == 0 && out > first && *first >= 'A')
            word->key_length = (uint32_t)(out - first);
        else if (!check_character(in, quoted, error))
            return NULL;
        *out++ = *in;
    }

    *out = '\0';
    word->length = (uint32_t)(out - first);
    words->text_bytes = word->start + word->length + 1;
    return in;
}

/* A list or a set of flags may be broken after its separator. */
static bool last_word_is_open(const rtu_words *words)
{
    if (words->count == 0 || words->words[words->count - 1].length == 0)
        return false;
    char last = words->text[words->text_bytes - 2];
    return last == ',' || last == '|';
}

static bool split_line(rtu_words *words, const char *text, bool *continued, rtu_error *error)
{
    bool extends_word = last_word_is_open(words);
    for (text = skip_blanks(text); !ends_line(text) && !continues_line(text);) {
        if (!RTU_RESERVE(words->words, words->word_capacity, words->count + 1))
            return rtu_fail_no_memory(error);
        if (!extends_word)
            words->words[words->count++] = (rtu_word){.start = (uint32_t)words->text_bytes};
        extends_word = false;

        text = copy_word(words, text, error);
        if (!text)
            return false;
        text = skip_blanks(text);
    }
    *continued = *text == '\\';
    return true;
}

bool rtu_words_read(rtu_words *words, rtu_line_reader *lines, rtu_error *error)
{
    words->count = 0;
    words->text_bytes = 0;
    for (bool continued = false; continued || words->count == 0;) {
        const char *text;
        size_t length;
        if (words->count == 0)
            words->line = lines->number + 1;
        if (!rtu_line_reader_next(lines, &text, &length, error))
            return false;
        if (!text)
            return !continued || rtu_fail(error, "the file ends after a '\\'; is it cut short?");

        if (words->text_bytes + length > RTU_MAX_LINE_BYTES)
            return rtu_fail(error, "the command is longer than the limit of %d bytes",
                            RTU_MAX_LINE_BYTES);
        if (!RTU_RESERVE(words->text, words->text_capacity, words->text_bytes + length + 1))
            return rtu_fail_no_memory(error);
        if (!split_line(words, text, &continued, error))
            return false;
    }
    return true;
}

void rtu_words_free(rtu_words *words)
{
    free(words->text);
    free(words->words);
}
