#include "d3d12_program.h"

writer *d3d12_start(uint32_t codec)
{
    writer *self = writer_open(codec);
    CALL(self, 0x31067, DEVICE, "Puz" CREATED, RTU_LIST_DIRECT, 12, 36, DIRECT, 0);
    CALL(self, 0x31067, DEVICE, "Puz" CREATED, RTU_LIST_COMPUTE, 12, 36, COMPUTE, 0);
    CALL(self, 0x31083, DEVICE, "qu" CREATED, 0, 0, 36, FENCE, 0);
    d3d12_buffer(self, UPLOAD, RTU_HEAP_UPLOAD, RTU_STATE_GENERIC_READ, 4096, ADDRESS_OF(UPLOAD));
    for (uint64_t id = VERTICES; id <= TLAS; id++)
        d3d12_buffer(self, id, RTU_HEAP_DEFAULT, id >= BLAS ? RTU_STATE_ACCELERATION_STRUCTURE : 0,
                     1024, ADDRESS_OF(id));
    return self;
}

void d3d12_buffer(writer *self, uint64_t id, uint32_t heap, uint32_t state, uint64_t size_bytes,
                  uint64_t address)
{
    uint32_t flags = heap == RTU_HEAP_DEFAULT ? RTU_RESOURCE_ALLOW_UNORDERED_ACCESS : 0;
    CALL(self, 0x3107a, DEVICE, "Puzu Puqqzu uN" CREATED, heap, 16, 0, 1, 0, size_bytes, 24, flags,
         state, 36, id, 0);
    CALL(self, 0x31013, id, "q", address);
    if (heap == RTU_HEAP_UPLOAD)
        CALL(self, 0x31010, id, "uNPqu", 0, POINTER_TO(id), 0);
}

void d3d12_release(writer *self, uint64_t id)
{
    CALL(self, 0x2109b, id, "u", 0);
}

void d3d12_build_blas(writer *self, uint64_t vertices)
{
    PUT(self, "Pq uuuu", ADDRESS_OF(BLAS), RTU_BOTTOM_LEVEL, 0, 1, RTU_LAYOUT_ARRAY);
    PUT(self, "A uu quuuuqqq", 1, 0, 0, 0, 0, RTU_FORMAT_R32G32B32_FLOAT, 0, 3, 0, vertices, 12);
    CALL(self, 0x310cd, LIST, "qq uN", 0, ADDRESS_OF(SCRATCH), 0);
}

void d3d12_build_tlas(writer *self, uint64_t dest, uint64_t instances, uint32_t layout)
{
    CALL(self, 0x310cd, LIST, "Pq uuuuq qq uN", dest, RTU_TOP_LEVEL, 0, 1, layout, instances, 0,
         ADDRESS_OF(SCRATCH), 0);
}

void d3d12_copy(writer *self, uint64_t dest, uint64_t source, uint64_t source_offset)
{
    CALL(self, 0x31027, LIST, "qqqqq", dest, 0, source, source_offset, 64);
}

void d3d12_transition(writer *self, uint64_t buffer, uint32_t before, uint32_t after)
{
    CALL(self, 0x31032, LIST, "uA uu quuu", 1, 1, 0, 0, buffer, 0, before, after);
}

void d3d12_dispatch(writer *self)
{
    CALL(self, 0x31026, LIST, "uuu", 1, 1, 1);
}

void d3d12_dispatch_rays(writer *self)
{
    CALL(self, 0x310d1, LIST, "Pzuuu", 88, 4, 2, 1);
}

void d3d12_submit(writer *self, uint64_t queue)
{
    CALL(self, 0x3105d, queue, "uAq", 1, 1, LIST);
    CALL(self, 0x31022, LIST, "qqu", 0, 0, 0);
}

void d3d12_signal(writer *self, uint64_t queue, uint64_t value)
{
    CALL(self, 0x31061, queue, "qqu", FENCE, value, 0);
}

void d3d12_wait(writer *self, uint64_t queue, uint64_t value)
{
    CALL(self, 0x31062, queue, "qqu", FENCE, value, 0);
}
