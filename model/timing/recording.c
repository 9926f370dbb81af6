#include "timing/recording.h"

#include <stdlib.h>

void rtu_recording_clear(rtu_recording *recording)
{
    for (size_t k = 0; k < recording->kernel_count; k++) {
        rtu_kernel *kernel = &recording->kernels[k];
        for (size_t c = 0; c < kernel->chunk_count; c++)
            free(kernel->chunks[c]);
        free(kernel->chunks);
    }
    free(recording->kernels);
    *recording = (rtu_recording){0};
}
