/* The dispatch_rays command, which takes the keys of one of its two forms. */
#include "trace/reader.h"

/* The key of the first of these members that the line has, or lacks; NULL if there is none. */
static const char *first_key(const rtu_statement *statement, const void *const *members, bool given)
{
    for (; *members; members++) {
        if (rtu_statement_has(statement, *members) == given)
            return rtu_statement_field(statement, *members)->key;
    }
    return NULL;
}

bool rtu_reader_run_dispatch_rays(rtu_reader *reader, rtu_statement *statement)
{
    rtu_dispatch_rays_command *command = &statement->command.dispatch_rays;
    rtu_camera *camera = &command->camera;
    const void *const given_needs[] = {&command->rays, &command->count, NULL};
    const void *const given_takes[] = {&command->rays, &command->count, &command->hits, NULL};
    const void *const pattern_needs[] = {&command->width, &command->height, NULL};
    const void *const pattern_takes[] = {
        &command->width, &command->height, &command->depth, &command->samples,    &command->bounces,
        &command->seed,  camera->eye,      camera->target,  &camera->fov_degrees, NULL};

    bool is_given = command->pattern == RTU_PATTERN_GIVEN;
    const char *stray = first_key(statement, is_given ? pattern_takes : given_takes, true);
    const char *missing = first_key(statement, is_given ? given_needs : pattern_needs, false);
    if (stray)
        return rtu_fail(reader->error, "%s= %s pattern=", stray,
                        is_given ? "needs" : "is for given rays, and does not go with");
    if (missing)
        return rtu_fail(reader->error,
                        "dispatch_rays needs %s= (it takes rays= and count=, or pattern=, width= "
                        "and height=)",
                        missing);
    if (command->pattern != RTU_PATTERN_PATH && rtu_statement_has(statement, &command->bounces))
        return rtu_fail(reader->error, "bounces= needs pattern=path");
    if (!is_given &&
        (command->samples == 0 ||
         (rtu_statement_has(statement, &camera->fov_degrees) && camera->fov_degrees == 0)))
        return rtu_fail(reader->error, "%s= must be above 0", command->samples ? "fov" : "samples");

    return rtu_reader_send(reader, &statement->command, NULL);
}
