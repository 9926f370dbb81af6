/* Evaluates one word of a command by the type of its field. */
#include "trace/values.h"

#include <jansson.h>
#include <math.h>

#include "trace/expression.h"
#include "trace/language_limits.h"
#include "trace/mistake.h"

/* Each address of a list takes two characters or more, in the line or in its expansion. */
enum {
    MAX_ADDRESSES = RTU_MAX_LINE_BYTES + 1
};

static bool append_text(rtu_binder *binder, const char *text, size_t length, rtu_error *error)
{
    if (binder->text_bytes + length > RTU_MAX_LINE_BYTES)
        return rtu_fail(error, "once expanded, the command is longer than the limit of %d bytes",
                        RTU_MAX_LINE_BYTES);
    if (!binder->texts)
        binder->texts = malloc(RTU_MAX_LINE_BYTES);
    if (!binder->texts)
        return rtu_fail_no_memory(error);

    memcpy(binder->texts + binder->text_bytes, text, length);
    binder->text_bytes += length;
    return true;
}

/* Ends the text that began at that offset. */
static char *finish_text(rtu_binder *binder, size_t start, rtu_error *error)
{
    return append_text(binder, "", 1, error) ? binder->texts + start : NULL;
}

static bool expand_braces(rtu_binder *binder, const char **cursor, rtu_error *error)
{
    const char *brace = (*cursor)++;
    if (brace[1] == brace[0])
        return append_text(binder, (*cursor)++, 1, error);
    if (*brace == '}')
        return rtu_fail(error, "a '}' has no '{'; write '}}' for the character itself");

    rtu_number value;
    if (!rtu_expression_scan(binder->symbols, cursor, &value, error))
        return false;
    if (**cursor != '}')
        return rtu_expression_fail_at(*cursor, "'}'", error);
    (*cursor)++;

    char digits[RTU_NUMBER_TEXT_BYTES];
    size_t length = rtu_number_format(&value, digits);
    return append_text(binder, digits, length, error);
}

const char *rtu_value_expand(rtu_binder *binder, const char *text, rtu_error *error)
{
    size_t start = binder->text_bytes;
    while (*text) {
        size_t plain = strcspn(text, "{}");
        if (!append_text(binder, text, plain, error))
            return NULL;
        text += plain;
        if (*text && !expand_braces(binder, &text, error))
            return NULL;
    }
    return finish_text(binder, start, error);
}

static bool parse_scalar(const rtu_binder *binder, const char *text, uint32_t scalar_type,
                         void *member, rtu_error *error)
{
    rtu_number value;
    return rtu_expression_evaluate(binder->symbols, text, &value, error) &&
           rtu_number_store(&value, scalar_type, member, error);
}

static bool parse_real(const rtu_binder *binder, const char *text, double *member, rtu_error *error)
{
    rtu_number value;
    if (!rtu_expression_evaluate(binder->symbols, text, &value, error))
        return false;
    *member = value.real;
    return isfinite(value.real) || rtu_fail(error, "the value must be finite");
}

/* A name of the set, or else an integer expression. */
static bool parse_enum_part(const rtu_binder *binder, const rtu_enum_set *set, const char *text,
                            size_t length, uint32_t *value, rtu_error *error)
{
    const rtu_enum_name *name = rtu_enum_find(set, text, length);
    if (name) {
        *value = name->value;
        return true;
    }

    size_t first_length = 0;
    while (rtu_is_name_character(text[first_length]))
        first_length++;
    bool is_number = rtu_is_digit(*text) || *text == '(' || text[first_length] == '(' ||
                     rtu_symbols_find(binder->symbols, text, first_length, RTU_SYMBOL_VARIABLE);
    if (set->kind == RTU_ENUM_KIND_WORD || !is_number) {
        rtu_enum_fail_unknown(set, text, length, error);
        if (set->kind == RTU_ENUM_KIND_FLAGS && first_length < length)
            rtu_fail_also(error, " (join several with '|')");
        return false;
    }

    const char *end = text;
    rtu_number number;
    return rtu_expression_scan(binder->symbols, &end, &number, error) &&
           (end == text + length || rtu_expression_fail_at(end, "an operator", error)) &&
           rtu_number_store(&number, sizeof *value, value, error);
}

static bool parse_enum(const rtu_binder *binder, const rtu_enum_set *set, const char *text,
                       uint32_t *member, rtu_error *error)
{
    *member = 0;
    do {
        size_t length = set->kind == RTU_ENUM_KIND_FLAGS ? strcspn(text, "|") : strlen(text);
        uint32_t part = 0;
        if (length == 0)
            return rtu_fail(error, "a %s is missing; '|' has no spaces around it", set->noun);
        if (!parse_enum_part(binder, set, text, length, &part, error))
            return false;
        *member |= part;
        text += length;
    } while (*text++ == '|');
    return true;
}

/* Stores a list's next item and moves to the one after it. Inside quotes, spaces separate too. */
static bool parse_item(const rtu_binder *binder, const char **cursor, uint32_t scalar_type,
                       void *item, rtu_error *error)
{
    rtu_number value;
    if (!rtu_expression_scan(binder->symbols, cursor, &value, error) ||
        !rtu_number_store(&value, scalar_type, item, error))
        return false;

    const char *end = *cursor;
    bool has_comma = *end == ',';
    for (*cursor += has_comma; **cursor == ' ';)
        (*cursor)++;
    if (**cursor ? *cursor == end : has_comma)
        return rtu_expression_fail_at(*cursor, has_comma ? "a value" : "a comma", error);
    return true;
}

static bool parse_floats(const rtu_binder *binder, const char *text, float *member, size_t wanted,
                         rtu_error *error)
{
    size_t count = 0;
    for (float extra; *text; count++) {
        float *item = count < wanted ? &member[count] : &extra;
        if (!parse_item(binder, &text, RTU_SCALAR_FLOAT | sizeof *item, item, error))
            return false;
    }
    return count == wanted ||
           rtu_fail(error, "%zu floats are needed, with commas between them, not %zu", wanted,
                    count);
}

static bool parse_addresses(rtu_binder *binder, const char *text, const rtu_address **member,
                            uint32_t *count, rtu_error *error)
{
    if (!binder->addresses)
        binder->addresses = malloc(MAX_ADDRESSES * sizeof *binder->addresses);
    if (!binder->addresses)
        return rtu_fail_no_memory(error);

    *member = binder->addresses + binder->address_count;
    for (*count = 0; *text; (*count)++) {
        rtu_address *item = &binder->addresses[binder->address_count++];
        if (!parse_item(binder, &text, sizeof *item, item, error))
            return false;
    }
    return true;
}

static bool add_number(rtu_binder *binder, const char *text, rtu_number_list *list,
                       rtu_error *error)
{
    if (!RTU_RESERVE(binder->numbers, binder->number_capacity, list->count + 1))
        return rtu_fail_no_memory(error);
    list->numbers = binder->numbers;
    return rtu_expression_evaluate(binder->symbols, text, &binder->numbers[list->count++], error);
}

/* Text ends up in reports, so jansson, which writes them, judges what is not plain ASCII. */
bool rtu_value_check_utf8(const char *text, rtu_error *error)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    if (*text == '\0')
        return true;

    json_t *string = json_string(text);
    bool valid = string != NULL;
    json_decref(string);
    return valid || rtu_fail(error, "the text is not UTF-8; save the trace as UTF-8");
}

static bool parse_path(rtu_binder *binder, const char *text, const char **member, rtu_error *error)
{
    bool has_drive = text[0] != '\0' && text[1] == ':';
    const char *folder = text[0] == '/' || text[0] == '\\' || has_drive ? "" : binder->folder;
    size_t start = binder->text_bytes;
    if (!append_text(binder, folder, strlen(folder), error) ||
        !append_text(binder, text, strlen(text), error))
        return false;

    char *path = finish_text(binder, start, error);
    if (!path)
        return false;
    for (char *slash = strchr(path + strlen(folder), '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/';
    *member = path;
    return true;
}

static bool parse_fence_point(rtu_binder *binder, const char *text, const char **fence,
                              uint64_t *value, rtu_error *error)
{
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text)
        return rtu_fail(error, "expected FENCE:VALUE");

    size_t start = binder->text_bytes;
    if (!append_text(binder, text, (size_t)(colon - text), error))
        return false;
    *fence = finish_text(binder, start, error);
    return *fence && rtu_value_check_utf8(*fence, error) &&
           parse_scalar(binder, colon + 1, sizeof *value, value, error);
}

bool rtu_value_parse(rtu_binder *binder, const rtu_field *field, const char *text,
                     rtu_statement *statement, rtu_error *error)
{
    void *member = (char *)statement + field->offset;
    void *second = (char *)statement + field->second_offset;
    if (*text == '\0' && field->type != RTU_VALUE_ADDRESSES && field->type != RTU_VALUE_TEXT)
        return rtu_fail(error, "the value is empty; it follows the '=' with no space");

    switch (field->type) {
    case RTU_VALUE_U32:
    case RTU_VALUE_U64:
    case RTU_VALUE_ADDRESS:
        return parse_scalar(binder, text, (uint32_t)field->size_bytes, member, error);
    case RTU_VALUE_ENUM:
        return parse_enum(binder, &rtu_enum_sets[field->enum_id], text, member, error);
    case RTU_VALUE_REAL:
        return parse_real(binder, text, member, error);
    case RTU_VALUE_FLOATS:
        return parse_floats(binder, text, member, field->size_bytes / sizeof(float), error);
    case RTU_VALUE_NUMBERS:
        return add_number(binder, text, member, error);
    case RTU_VALUE_ADDRESSES:
        return parse_addresses(binder, text, member, second, error);
    case RTU_VALUE_PATH:
        return parse_path(binder, text, member, error);
    case RTU_VALUE_FENCE_POINT:
        return parse_fence_point(binder, text, member, second, error);
    case RTU_VALUE_NAME:
    case RTU_VALUE_TEXT:
        break;
    }
    *(const char **)member = text;
    return rtu_value_check_utf8(text, error);
}
