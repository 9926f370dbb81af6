/* Notices a PLY file that is cut short, on which assimp 5.2 hangs or repeats the last line. */
#ifndef RTU_IMPORT_PLY_CHECK_H
#define RTU_IMPORT_PLY_CHECK_H

#include <stdio.h>

#include "rtusim/config.h"

/* Reads the file from its start. */
bool rtu_ply_check_whole(FILE *file, rtu_error *error);

#endif
