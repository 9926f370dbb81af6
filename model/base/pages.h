/* Zero-filled host memory that costs nothing until it is touched. */
#ifndef RTU_BASE_PAGES_H
#define RTU_BASE_PAGES_H

#include <stdint.h>

/* 64-byte aligned, or NULL when the host is out of memory. */
void *rtu_pages_allocate(uint64_t size_bytes);

/* Takes the size that was asked for. NULL is ignored. */
void rtu_pages_free(void *pages, uint64_t size_bytes);

#endif
