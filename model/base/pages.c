#include "base/pages.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

#ifdef _WIN32
#include <windows.h>

void *rtu_pages_allocate(uint64_t size_bytes)
{
    return VirtualAlloc(NULL, rtu_max(size_bytes, 1), MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void rtu_pages_free(void *pages, uint64_t size_bytes)
{
    (void)size_bytes;
    if (pages)
        VirtualFree(pages, 0, MEM_RELEASE);
}

#else
#include <sys/mman.h>

enum {
    CACHE_LINE_BYTES = 64,
    /* Below this, the heap's reuse of memory beats a mapping's laziness. */
    SMALLEST_MAPPING_BYTES = 256 << 10,
    HUGE_PAGE_BYTES = 2 << 20
};

/* Faults on small pages would cost more than building the tree that fills them. */
static void *map_huge_pages(uint64_t size_bytes)
{
    uint64_t mapped_bytes = rtu_align_up(size_bytes, HUGE_PAGE_BYTES);
    uint8_t *mapping = mmap(NULL, mapped_bytes + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;

    uint64_t lead_bytes = rtu_align_up((uintptr_t)mapping, HUGE_PAGE_BYTES) - (uintptr_t)mapping;
    uint8_t *pages = mapping + lead_bytes;
    if (lead_bytes > 0)
        munmap(mapping, lead_bytes);
    munmap(pages + mapped_bytes, HUGE_PAGE_BYTES - lead_bytes);
#ifdef MADV_HUGEPAGE
    madvise(pages, size_bytes, MADV_HUGEPAGE);
#endif
    return pages;
}

void *rtu_pages_allocate(uint64_t size_bytes)
{
    if (size_bytes > SIZE_MAX / 2)
        return NULL;
    if (size_bytes >= SMALLEST_MAPPING_BYTES)
        return map_huge_pages(size_bytes);

    uint64_t rounded_bytes = rtu_align_up(rtu_max(size_bytes, 1), CACHE_LINE_BYTES);
    void *bytes = aligned_alloc(CACHE_LINE_BYTES, rounded_bytes);
    return bytes ? memset(bytes, 0, rounded_bytes) : NULL;
}

void rtu_pages_free(void *pages, uint64_t size_bytes)
{
    if (size_bytes < SMALLEST_MAPPING_BYTES)
        free(pages);
    else if (pages)
        munmap(pages, rtu_align_up(size_bytes, HUGE_PAGE_BYTES));
}
#endif
