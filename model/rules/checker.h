/*
 * The checker: all that the rules know of the device and of the command that is being executed.
 *
 * A check that returns false or NULL means that the command cannot run. It has then been reported,
 * unless an earlier error is the cause.
 */
#ifndef RTU_RULES_CHECKER_H
#define RTU_RULES_CHECKER_H

#include <inttypes.h>

#include "base/arithmetic.h"
#include "memory/address_space.h"
#include "memory/structure_table.h"
#include "rules/diagnostics.h"

enum {
    RTU_MAX_QUEUES = 32
};

/* D3D12's DRAW, VERTEX_SHADING and PIXEL_SHADING, which only shaders have to do with. */
#define RTU_SYNC_GRAPHICS 0x1aU
#define RTU_SYNC_ANY_SHADER                                                                        \
    (RTU_SYNC_GRAPHICS | RTU_SYNC_COMPUTE_SHADING | RTU_SYNC_RAYTRACING | RTU_SYNC_ALL_SHADING |   \
     RTU_SYNC_NON_PIXEL_SHADING)

typedef enum {
#define RTU_USE(id, ...) RTU_USE_##id,
#include "rules/uses.def"
#undef RTU_USE
    RTU_USE_COUNT
} rtu_use;

typedef enum {
    RTU_ROLE_STRUCTURE,
    RTU_ROLE_SCRATCH,
    RTU_ROLE_INPUT,
    RTU_ROLE_OUTPUT,
    RTU_ROLE_PLAIN,
    RTU_ROLE_SHADER
} rtu_role;

typedef struct {
    rtu_role role;
    bool writes;
    uint32_t state;
    rtu_rule state_rule;
    uint32_t sync;
    uint32_t access;
} rtu_use_info;

extern const rtu_use_info rtu_uses[RTU_USE_COUNT];

/* Which of a command's addresses a message is about: "the scratch", "the BLAS of instance 3". */
typedef struct {
    const char *text;
    bool is_numbered;
    uint32_t number;
} rtu_part;

#define RTU_PART(text) ((rtu_part){text, false, 0})
#define RTU_NUMBERED(text, number) ((rtu_part){text, true, number})

/* A range that the command will use if it runs. */
typedef struct {
    rtu_use use;
    bool is_excused; /* Its state was wrong, so the missing barrier has been reported. */
    rtu_part part;
    rtu_buffer *buffer;
    rtu_region region;
    rtu_structure *structure; /* That it reads, or NULL. */
} rtu_touch;

/* For each queue, the step up to which its work is known to have ended. */
typedef struct {
    uint64_t steps[RTU_MAX_QUEUES];
} rtu_clock;

typedef struct {
    rtu_shared_text *name;
    rtu_clock clock;
    rtu_ordering barriers; /* Those on all buffers. */
    uint64_t submitted_step;
} rtu_queue_order;

typedef struct {
    rtu_memory memory;
    rtu_address_space space;
    rtu_diagnostics diagnostics;
    uint32_t profile;
    bool has_foreign_sizes;
    rtu_queue_order queues[RTU_MAX_QUEUES];
    uint64_t global_enhanced_step; /* Of the latest enhanced barrier on all buffers. */

    /* Runs the jobs that were put off, which are those after settled_step. */
    void (*settle)(void *context);
    void *settle_context;
    uint64_t settled_step;

    /* The command. */
    rtu_subject subject;
    uint64_t sequence;
    rtu_moment now;
    uint32_t list_type;
    bool is_reported[RTU_RULE_COUNT];
    rtu_touch *touches;
    size_t touch_count;
    size_t touch_capacity;
    rtu_shared_text **texts;
    size_t text_count;
    size_t text_capacity;
} rtu_checker;

void rtu_checker_clear(rtu_checker *checker);

/* Forgets the previous command, with its touches and texts. */
void rtu_checker_begin(rtu_checker *checker, rtu_subject subject, uint64_t sequence);

static inline void rtu_settle(rtu_checker *checker)
{
    checker->settle(checker->settle_context);
}

static inline bool rtu_is_vulkan(const rtu_checker *checker)
{
    return checker->profile == RTU_PROFILE_VULKAN;
}

/* For what D3D12 leaves open and Vulkan forbids. */
static inline rtu_severity rtu_vulkan_severity(const rtu_checker *checker)
{
    return rtu_is_vulkan(checker) ? RTU_SEVERITY_ERROR : RTU_SEVERITY_WARNING;
}

/* Whether the moment lies in the submission that is open on the command's queue. */
bool rtu_is_this_submission(const rtu_checker *checker, rtu_moment moment);

/* A command breaks a rule once, however many of its parts do. True if the breach is to be shown. */
bool rtu_breach_count(rtu_checker *checker, rtu_rule rule, rtu_severity severity);
void rtu_breach_show(rtu_checker *checker, rtu_rule rule, rtu_severity severity, const char *fault);

/* These put the fault into words only if it is shown. All are false, for a check to return. */
#define RTU_REPORT_AS(checker, rule, severity, ...)                                                \
    rtu_reported(                                                                                  \
        rtu_breach_count(checker, rule, severity)                                                  \
            ? (rtu_breach_show(checker, rule, severity, rtu_text(checker, __VA_ARGS__)), 0)        \
            : 0)
#define RTU_REPORT(checker, rule, ...)                                                             \
    RTU_REPORT_AS(checker, rule, rtu_rule_at(rule)->severity, __VA_ARGS__)

static inline bool rtu_reported(int ignored)
{
    (void)ignored;
    return false;
}

/* Pieces of a message, which last until the next command. */
const char *rtu_text(rtu_checker *checker, const char *format, ...) RTU_PRINTF(2);
const char *rtu_part_text(rtu_checker *checker, rtu_part part);
const char *rtu_address_text(rtu_checker *checker, rtu_address address); /* 'pool'+256 */
const char *rtu_where_text(rtu_checker *checker, rtu_part part, rtu_address address);
const char *rtu_line_text(rtu_checker *checker, uint64_t line); /* " (line 7)", or "" for 0 */
const char *rtu_cited_text(rtu_checker *checker,
                           const rtu_shared_text *name);           /* 'bunny' (line 7) */
const char *rtu_others_text(rtu_checker *checker, uint64_t count); /* " (the first of 5)", or "" */

typedef struct {
    uint32_t bits;
    const char *name;
} rtu_flag_name;

/* Names joined by '|'. The list ends with an entry without bits, which names the empty set. */
const char *rtu_flags_text(rtu_checker *checker, const rtu_flag_name *names, uint32_t flags);

/* Check that a value is at most last, and that flags has only known bits. */
bool rtu_check_enum(rtu_checker *checker, rtu_part part, uint32_t value, uint32_t last);
bool rtu_check_bits(rtu_checker *checker, rtu_part part, uint32_t flags, uint32_t known);

#endif
