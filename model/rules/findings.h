/* The rules that only a job can check, because they concern the data that it reads. */
#ifndef RTU_RULES_FINDINGS_H
#define RTU_RULES_FINDINGS_H

#include "bvh/job.h"
#include "rules/checker.h"

/*
 * Reports what a job found; the checker may be in the middle of a later command. With
 * lacks_instances, changes in the activity of instances follow from an error already reported.
 */
void rtu_report_findings(rtu_checker *checker, const rtu_subject *subject, const rtu_job *job,
                         bool lacks_instances);

#endif
