/*
 * Prints what the model predicts for the twin's cases, as CSV.
 *
 * usage: silicon_predict < cases.csv
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "predict.h"
#include "rtusim/support.h"

int main(void)
{
    static const char *const operations[] = {"lbvh", "update", "clone", "ploc", "compact"};
    case_input input;

    puts("input,count,seed,operation,time_us,dram_bytes,l2_requests,instructions,topology,sah");
    while (case_read(&input)) {
        predictor *model = predictor_open(&input);
        size_t count = RTU_COUNT_OF(operations) - case_has_instances(&input);
        for (size_t i = 0; model && i < count; i++) {
            prediction result = predictor_run(model, operations[i]);
            printf("%s,%" PRIu32 ",%" PRIu32 ",%s,%.3f,%.0f,%.0f,%.0f,%016" PRIx64 ",%.6f\n",
                   input.input, input.count, input.seed, operations[i], result.time_us,
                   result.dram_bytes, result.l2_requests, result.instructions, result.tree.topology,
                   result.tree.sah);
            fflush(stdout);
        }
        predictor_close(model);
    }
    return EXIT_SUCCESS;
}
