/* rtusim explain: what a rule means and how to fix a breach, or the list of all rules. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "cli/budget.h"
#include "cli/cli.h"
#include "report/fields.h"
#include "report/table.h"
#include "rtusim/support.h"

/* What DXR promises its users. Commands cannot break these, so they have no severity or fix. */
static const struct {
    const char *id;
    const char *meaning;
} guarantees[] = {
    {"empty-build", "A build with no descs or no primitives is valid, even with null data "
                    "addresses. Every ray misses it."},
    {"prebuild-no-deref",
     "Prebuild sizes depend on which addresses are null, and never on the memory at an address."},
    {"prebuild-monotonic", "Lowering a count of geometries, instances, vertices, indices or AABBs "
                           "never raises a prebuild size."},
    {"prebuild-update-scratch", "The update scratch size is 0 without allow_update. With it, that "
                                "size is enough for every update."},
};

/* The library's rules, then the program's own, then NULL. */
static const rtu_rule_info *rule_at(size_t index)
{
    if (index < rtu_rule_count())
        return rtu_rule_at(index);
    return index == rtu_rule_count() ? &rtu_budget_rule : NULL;
}

static void list_rules(void)
{
    rtu_column columns[] = {{"Rule", true, 0}, {"Severity", true, 8}, {"Meaning", true, 0}, {0}};
    for (size_t i = 0; rule_at(i); i++)
        rtu_column_widen(&columns[0], rule_at(i)->id);

    rtu_row_print_titles(columns, stdout);
    for (size_t i = 0; rule_at(i); i++) {
        const rtu_rule_info *rule = rule_at(i);
        int column = printf("%-*s  %-*s  ", (int)columns[0].width, rule->id, (int)columns[1].width,
                            rtu_severity_word(rule->severity));
        rtu_text_wrap(stdout, rule->meaning, (size_t)column);
    }
}

static void print_rule(const rtu_rule_info *rule)
{
    rtu_text_print_styled(stdout, RTU_STYLE_BOLD, rule->id);
    printf(" (%s)\n\n", rtu_severity_word(rule->severity));
    rtu_text_wrap(stdout, rule->meaning, (size_t)printf("Rule: "));

    /* A fix is worded as the last clause of a diagnostic. */
    char fix[1024];
    snprintf(fix, sizeof fix, "%c%s.", toupper((unsigned char)rule->fix[0]), rule->fix + 1);
    rtu_text_wrap(stdout, fix, (size_t)printf("Fix:  "));
}

static void print_guarantee(const char *id, const char *meaning)
{
    rtu_text_print_styled(stdout, RTU_STYLE_BOLD, id);
    printf(" (a guarantee, which no command can break)\n\n");
    rtu_text_wrap(stdout, meaning, 0);
}

static rtu_exit_status explain(const rtu_options *options)
{
    if (options->operands.count == 0) {
        list_rules();
        return RTU_EXIT_OK;
    }

    /* An id pasted from a diagnostic may still have its brackets. */
    const char *word = options->operands.items[0];
    word += *word == '[';
    rtu_label id;
    snprintf(id.text, sizeof id.text, "%.*s", (int)strcspn(word, "]"), word);

    rtu_nearest nearest = {.word = id.text};
    for (size_t i = 0; rule_at(i); i++) {
        if (strcasecmp(rule_at(i)->id, id.text) == 0) {
            print_rule(rule_at(i));
            return RTU_EXIT_OK;
        }
        rtu_nearest_offer(&nearest, rule_at(i)->id);
    }
    for (size_t i = 0; i < RTU_COUNT_OF(guarantees); i++) {
        if (strcasecmp(guarantees[i].id, id.text) == 0) {
            print_guarantee(guarantees[i].id, guarantees[i].meaning);
            return RTU_EXIT_OK;
        }
        rtu_nearest_offer(&nearest, guarantees[i].id);
    }

    rtu_error error;
    rtu_fail(&error, "unknown rule '%s'; did you mean '%s'?", id.text, nearest.best);
    return rtu_cli_fail(&error);
}

const rtu_subcommand rtu_explain_subcommand = {
    .name = "explain",
    .operand = "[RULE]",
    .summary = "Say what a rule means and how to fix a breach",
    .details = "RULE is the id in brackets at the end of a diagnostic. Without one, all rules are "
               "listed.",
    .example = "rtusim explain hazard-scratch",
    .main = explain,
};
