/* The memory of a packet. */
#include "timing/packet.h"

#include <stdlib.h>

#include "rtusim/support.h"

bool rtu_requests_reserve(rtu_requests *requests, size_t more)
{
    size_t count = requests->count + more;
    return RTU_RESERVE(requests->lines, requests->line_capacity, count) &&
           RTU_RESERVE(requests->details, requests->detail_capacity, count);
}

void rtu_packet_swap(rtu_packet *packet)
{
    rtu_requests used = packet->requests;
    packet->requests = packet->spare;
    packet->spare = used;
    packet->spare.count = 0;
}

void rtu_packet_free(rtu_packet *packet)
{
    free(packet->requests.lines);
    free(packet->requests.details);
    free(packet->spare.lines);
    free(packet->spare.details);
    free(packet->owners);
}
