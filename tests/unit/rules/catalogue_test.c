/* The list of rules, and the manual's copy of it. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rtusim/rule.h"
#include "support/program.h"

Test(catalogue, ids_are_unique_and_the_list_ends)
{
    for (size_t i = 0; i < rtu_rule_count(); i++) {
        for (size_t j = 0; j < i; j++) {
            if (strcmp(rtu_rule_at(i)->id, rtu_rule_at(j)->id) == 0)
                cr_expect_fail("%s is declared twice", rtu_rule_at(i)->id);
        }
    }
    cr_expect_null(rtu_rule_at(rtu_rule_count()));
}

Test(catalogue, the_manual_ends_with_exactly_these_rules)
{
    char folder[] = RTU_SOURCE_DIR "/docs";
    char *page = rtu_program_read(&(rtu_program){.folder = folder}, "rules.md", NULL);
    cr_assert_not_null(page);
    const char *heading = "| Rule | Severity | What must hold | Fix |\n|---|---|---|---|\n";
    const char *rest = strstr(page, heading);
    cr_assert_not_null(rest);
    rest += strlen(heading);

    for (size_t i = 0; i < rtu_rule_count(); i++) {
        const rtu_rule_info *rule = rtu_rule_at(i);
        char row[1024];
        snprintf(row, sizeof row, "| `%s` | %s | %s | %s |\n", rule->id,
                 rule->severity == RTU_SEVERITY_ERROR ? "error" : "warning", rule->meaning,
                 rule->fix);
        cr_assert(strncmp(rest, row, strlen(row)) == 0, "row %zu of docs/rules.md must be:\n%s",
                  i + 1, row);
        rest += strlen(row);
    }
    cr_expect_str_empty(rest);
    free(page);
}
