/* Ends the program when a CUDA call fails. */
#pragma once

#include <cstdio>
#include <cstdlib>

#define CHECK(call) check_status(call, #call)

static void check_status(cudaError_t status, const char *call)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}
