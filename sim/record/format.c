/* Expands the command list into the layouts of packets. A number used twice draws a warning. */
#include "record/format.h"

#include <xxhash.h>

#define WIRE_U32 RTU_WIRE_INTEGER
#define WIRE_U64 RTU_WIRE_INTEGER
#define WIRE_ADDRESS RTU_WIRE_INTEGER
#define WIRE_ENUM(set) RTU_WIRE_INTEGER
#define WIRE_BOOL RTU_WIRE_BOOL
#define WIRE_REAL RTU_WIRE_FLOATS
#define WIRE_FLOATS RTU_WIRE_FLOATS
#define WIRE_TEXT RTU_WIRE_TEXT
#define WIRE_FENCE_POINT RTU_WIRE_FENCE_POINT
#define WIRE_ADDRESSES RTU_WIRE_ADDRESSES
#define WIRE_POSTBUILDS RTU_WIRE_POSTBUILDS
#define WIRE_INPUTS RTU_WIRE_INPUTS
#define WIRE_PAYLOAD RTU_WIRE_PAYLOAD

/* A member's name cannot be put in parentheses, and some members are pointers. */
/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression) */
#define GIVEN_OFFSET_REQUIRED 0
#define GIVEN_OFFSET_OPTIONAL 0
#define GIVEN_OFFSET_DEFAULT(value) 0
#define GIVEN_OFFSET_GIVEN(member) offsetof(rtu_command, member)

#define RTU_PAIR_FIELD(number, key, place, type, need, member, second, meaning)                    \
    [number] = {key,                                                                               \
                WIRE_##type,                                                                       \
                offsetof(rtu_command, member),                                                     \
                sizeof((rtu_command *)NULL)->member,                                               \
                offsetof(rtu_command, second),                                                     \
                GIVEN_OFFSET_##need},
#define RTU_FIELD(number, key, place, type, need, member, meaning)                                 \
    RTU_PAIR_FIELD(number, key, place, type, need, member, member, meaning)
#define RTU_PACKET_FIELD(number, key, type, member, second)                                        \
    RTU_PAIR_FIELD(number, key, KEYED, type, OPTIONAL, member, second, "")
#define RTU_TEXT_FIELD(...)
#define RTU_NO_FIELDS

#define RTU_COMMAND(id, member, words, side, number, meaning, ...)                                 \
    static const rtu_packet_field fields_of_##id[] = {                                             \
        RTU_PACKET_FIELD(0, "name", TEXT, name, name) __VA_ARGS__};                                \
    _Static_assert(sizeof fields_of_##id <= RTU_RTB_MAX_FIELDS * sizeof(rtu_packet_field),         \
                   "a field of " words " has too high a number");
#include "rtusim/commands.def"
#undef RTU_COMMAND

static const rtu_packet_layout packet_layouts[] = {
    [RTU_RTB_END_PACKET] = {0},
#define RTU_COMMAND(id, member, words, side, number, ...)                                          \
    [number] = {words, RTU_CMD_##id, fields_of_##id,                                               \
                sizeof fields_of_##id / sizeof(rtu_packet_field)},
#include "rtusim/commands.def"
#undef RTU_COMMAND
};

static const uint32_t packet_numbers[RTU_CMD_COUNT] = {
#define RTU_COMMAND(id, member, words, side, number, ...) number,
#include "rtusim/commands.def"
#undef RTU_COMMAND
};
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

uint32_t rtu_packet_number(rtu_command_type type)
{
    return packet_numbers[type];
}

const rtu_packet_layout *rtu_packet_layout_of(uint32_t number)
{
    bool is_known =
        number < sizeof packet_layouts / sizeof packet_layouts[0] && packet_layouts[number].words;
    return is_known ? &packet_layouts[number] : NULL;
}

uint64_t rtu_packet_checksum(const rtu_packet_header *header, const void *body)
{
    return XXH3_64bits_withSeed(body, header->body_bytes,
                                (uint64_t)header->number << 32 | header->body_bytes);
}
