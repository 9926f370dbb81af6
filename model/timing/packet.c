/* The memory of a packet. */
#include "timing/packet.h"

#include <stdlib.h>

#include "rtusim/support.h"

bool rtu_requests_grow(rtu_requests *requests, size_t more)
{
    size_t count = requests->count + more + RTU_LANES;
    return RTU_RESERVE(requests->lines, requests->line_capacity, count) &&
           RTU_RESERVE(requests->details, requests->detail_capacity, count);
}

void rtu_packet_free(rtu_packet *packet)
{
    free(packet->requests.lines);
    free(packet->requests.details);
    free(packet->spare.lines);
    free(packet->spare.details);
    free(packet->owners);
}
