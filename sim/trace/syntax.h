/* The lists of commands and of enum names, as tables, and the look-ups in them. */
#ifndef RTU_TRACE_SYNTAX_H
#define RTU_TRACE_SYNTAX_H

#include "rtusim/rtusim.h"
#include "trace/hash_map.h"
#include "trace/words.h"

typedef enum {
#define RTU_ENUM(id, ...) RTU_ENUM_##id,
#include "trace/enums.def"
#undef RTU_ENUM
    RTU_ENUM_COUNT
} rtu_enum_id;

typedef enum {
    RTU_ENUM_KIND_CHOICE,
    RTU_ENUM_KIND_FLAGS,
    RTU_ENUM_KIND_WORD
} rtu_enum_kind;

typedef struct {
    const char *name;
    uint32_t length;
    uint32_t value;
} rtu_enum_name;

typedef struct {
    rtu_enum_kind kind;
    const char *noun;
    const char *prefix;
    const rtu_enum_name *names; /* Up to one with a NULL name. */
} rtu_enum_set;

extern const rtu_enum_set rtu_enum_sets[RTU_ENUM_COUNT];

/* The word may have the set's prefix and any letter case. NULL if it is none of the names. */
const rtu_enum_name *rtu_enum_find(const rtu_enum_set *set, const char *word, size_t length);
bool rtu_enum_fail_unknown(const rtu_enum_set *set, const char *word, size_t length,
                           rtu_error *error);

/* Each with the type of the member that it fills. */
typedef enum {
    RTU_VALUE_U32,        /* uint32_t */
    RTU_VALUE_U64,        /* uint64_t */
    RTU_VALUE_ADDRESS,    /* rtu_address */
    RTU_VALUE_ENUM,       /* uint32_t */
    RTU_VALUE_REAL,       /* double; finite */
    RTU_VALUE_FLOATS,     /* An array of float; the list must fill it. */
    RTU_VALUE_NUMBERS,    /* rtu_number_list; takes all further positional words */
    RTU_VALUE_ADDRESSES,  /* const rtu_address *, and a uint32_t count */
    RTU_VALUE_NAME,       /* const char * */
    RTU_VALUE_TEXT,       /* const char * */
    RTU_VALUE_PATH,       /* const char *, made relative to the working directory */
    RTU_VALUE_FENCE_POINT /* const char *, and a uint64_t value */
} rtu_value_type;

typedef struct {
    const char *key;
    size_t key_length;
    bool is_positional;
    bool is_required;
    rtu_value_type type;
    rtu_enum_id enum_id;
    uint64_t default_value;
    size_t offset; /* In rtu_statement. */
    size_t size_bytes;
    size_t second_offset;
    size_t given_offset; /* Of the bool that says whether a line had it; 0 if there is none. */
    const char *meaning;
} rtu_field;

/* The commands that have a record keep its number; those of the text alone follow them. */
enum {
    RTU_LAST_RECORD_COMMAND = RTU_CMD_COUNT - 1,
#define RTU_COMMAND(id, ...) RTU_TEXT_##id,
#include "trace/text_commands.def"
#undef RTU_COMMAND
    RTU_SYNTAX_COUNT
};

typedef struct {
    unsigned id;
    const char *words;
    const char *meaning;
    const rtu_field *fields; /* Up to one with a NULL key; at most 32. */
} rtu_syntax;

extern const rtu_syntax rtu_syntaxes[RTU_SYNTAX_COUNT];

enum {
    RTU_USAGE_BYTES = 256
};

/* Such as "load ADDRESS file= [offset=] [size=]". */
void rtu_syntax_usage(const rtu_syntax *syntax, char usage[RTU_USAGE_BYTES]);

typedef struct {
    const rtu_syntax *syntax;
    UT_hash_handle hh;
} rtu_syntax_entry;

/* Finds commands by their words. It must not be moved once it is set up. */
typedef struct {
    rtu_syntax_entry *table;
    rtu_syntax_entry entries[RTU_SYNTAX_COUNT];
} rtu_syntax_index;

bool rtu_syntax_index_init(rtu_syntax_index *index, rtu_error *error);
void rtu_syntax_index_free(rtu_syntax_index *index);

/* A command whose first words are looked up, and whose other words are not evaluated yet. */
typedef struct {
    uint64_t number;
    const rtu_syntax *syntax;
    const char *text;
    const rtu_word *words;
    size_t word_count;
} rtu_line;

/* The line points into words. */
bool rtu_syntax_identify(const rtu_syntax_index *index, const rtu_words *words, rtu_line *line,
                         rtu_error *error);

/* NULL if the command takes no such key. */
const rtu_field *rtu_syntax_find_key(const rtu_syntax *syntax, const char *key, size_t length);

#endif
