/*
 * A cache level serves a packet, a strip at a time.
 *
 * Only the look-up depends on earlier requests. The passes before and after it are plain loops over
 * arrays, without branches, which the compiler turns into vector code.
 */
#include <string.h>

#include "timing/cache.h"
#include "timing/lru.h"

typedef struct {
    const uint32_t *lines;
    const uint32_t *details;
    size_t count;
} strip;

typedef struct {
    uint32_t sets[RTU_STRIP_REQUESTS]; /* Each set's first word. */
    uint32_t places[RTU_STRIP_REQUESTS];
    uint32_t keys[RTU_STRIP_REQUESTS];  /* The word that a request leaves if its line is new. */
    uint32_t found[RTU_STRIP_REQUESTS]; /* The word that it renewed or evicted. */
    uint32_t outcomes[RTU_STRIP_REQUESTS];
    uint32_t next_lines[2 * RTU_STRIP_REQUESTS];
    uint32_t next_details[2 * RTU_STRIP_REQUESTS];
} notes;

RTU_INLINE uint32_t all_if(bool condition)
{
    return condition ? UINT32_MAX : 0;
}

RTU_INLINE int state_bits(bool write_back)
{
    return write_back ? RTU_BACK_STATE_BITS : RTU_THROUGH_STATE_BITS;
}

RTU_INLINE uint32_t whole_sectors(uint32_t pieces, uint32_t sector_pieces)
{
    pieces |= ((pieces >> 1 & 0x5) | (pieces << 1 & 0xa)) & all_if(sector_pieces >= 2);
    return pieces | (((pieces >> 2 & 0x3) | (pieces << 2 & 0xc)) & all_if(sector_pieces == 4));
}

/* What the cache held of the key's line: the word that was found, unless that was a victim. */
RTU_INLINE uint32_t held_word(uint32_t found, uint32_t key, bool write_back)
{
    return found & all_if((found ^ key) >> state_bits(write_back) == 0);
}

RTU_INLINE bool lacks_pieces(uint32_t held, uint32_t detail)
{
    return (detail & ~held & RTU_ALL_PIECES) != 0;
}

RTU_INLINE void locate(rtu_cache_shape shape, strip in, notes *restrict noted)
{
    for (size_t i = 0; i < in.count; i++) {
        uint32_t detail = in.details[i];
        rtu_cache_location location = rtu_cache_locate(&shape, in.lines[i], detail);
        uint32_t pieces = detail & RTU_ALL_PIECES;
        uint32_t state = whole_sectors(pieces, shape.sector_pieces);

        if (shape.write_back) {
            rtu_access access = rtu_detail_access(detail);
            state = access == RTU_STORE ? pieces : state;
            state |= pieces << RTU_DIRTY_SHIFT & all_if(access >= RTU_STORE);
            noted->places[i] = location.dealt.place;
        }
        noted->sets[i] = location.first_word;
        noted->keys[i] = location.dealt.round << state_bits(shape.write_back) | state;
    }
}

RTU_INLINE void look_up(uint32_t *words, rtu_cache_shape shape, uint32_t set_words, strip in,
                        notes *restrict noted)
{
    uint32_t oldest = 1U << (shape.ways - 1);

    for (size_t i = 0; i < in.count; i++) {
        if (!shape.write_back && rtu_detail_access(in.details[i]) != RTU_LOAD) {
            noted->found[i] = 0;
            continue;
        }
        uint32_t *set = words + noted->sets[i];
        uint32_t key = noted->keys[i];
        uint32_t matches = rtu_lru_matches(set, set_words, key, state_bits(shape.write_back));
        uint32_t position = (uint32_t)__builtin_ctz(matches | oldest);
        uint32_t found = set[position];
        uint32_t held = held_word(found, key, shape.write_back);

        /* A hit on what stores left does not fill the rest of the sector. */
        if (shape.write_back)
            key &= ~(RTU_ALL_PIECES & all_if(!lacks_pieces(held, in.details[i])));
        rtu_lru_renew(set, set_words, position, held | key);
        noted->found[i] = found;
    }
}

RTU_INLINE void look_up_in_any_shape(uint32_t *words, rtu_cache_shape shape, strip in,
                                     notes *restrict noted)
{
    if (shape.set_words == 4)
        look_up(words, shape, 4, in, noted);
    else if (shape.set_words == 8)
        look_up(words, shape, 8, in, noted);
    else if (shape.set_words == 16)
        look_up(words, shape, 16, in, noted);
    else
        look_up(words, shape, 32, in, noted);
}

/* The same owner's and CU's request for other pieces. */
RTU_INLINE uint32_t next_detail(uint32_t detail, rtu_access access, uint32_t pieces)
{
    return (detail & ~(uint32_t)(RTU_ACCESS_FIELD | RTU_ALL_PIECES)) |
           (uint32_t)access << RTU_ACCESS_SHIFT | pieces;
}

/* Each request leads to one further down, which has no pieces if it hit. */
RTU_INLINE void resolve_through(rtu_cache_shape shape, strip in, notes *restrict noted)
{
    for (size_t i = 0; i < in.count; i++) {
        uint32_t detail = in.details[i];
        bool is_read = rtu_detail_access(detail) == RTU_LOAD;
        uint32_t held = held_word(noted->found[i], noted->keys[i], false);
        uint32_t fetched = noted->keys[i] & ~held & RTU_ALL_PIECES;

        noted->next_details[i] = is_read ? next_detail(detail, RTU_LOAD, fetched) : detail;
        noted->outcomes[i] =
            rtu_outcome(is_read, is_read & (fetched == 0), 0, rtu_detail_piece_count(detail));
    }
    (void)shape;
}

/* Each request leads to a fetch and a write-back, either of which may have no pieces. */
RTU_INLINE void resolve_back(rtu_cache_shape shape, strip in, notes *restrict noted)
{
    for (size_t i = 0; i < in.count; i++) {
        uint32_t line = in.lines[i];
        uint32_t detail = in.details[i];
        uint32_t found = noted->found[i];
        uint32_t held = held_word(found, noted->keys[i], true);
        uint32_t reads = all_if(rtu_detail_access(detail) != RTU_STORE);
        uint32_t misses = reads & all_if(lacks_pieces(held, detail));
        uint32_t fetched = noted->keys[i] & misses & RTU_ALL_PIECES;

        rtu_dealt victim = {found >> RTU_BACK_STATE_BITS, noted->places[i]};
        uint32_t victim_rank = rtu_dealt_item(victim, shape.places.value);
        uint32_t dirty = (found ^ held) >> RTU_DIRTY_SHIFT & RTU_ALL_PIECES;

        noted->next_lines[2 * i] = line;
        noted->next_details[2 * i] =
            next_detail(detail, RTU_LOAD, whole_sectors(fetched & ~held, shape.sector_pieces));
        noted->next_lines[2 * i + 1] =
            rtu_line_of_rank(victim_rank, rtu_line_group(line), shape.group_bits) | (line & 1);
        noted->next_details[2 * i + 1] = next_detail(detail, RTU_STORE, dirty);
        noted->outcomes[i] =
            rtu_outcome(reads & 1, reads & ~misses & 1, ~reads & 1, rtu_detail_piece_count(detail));
    }
}

static void credit(const rtu_packet *packet, uint32_t level, strip in, const uint32_t *outcomes)
{
    rtu_tally tallies[RTU_STRIP_REQUESTS];
    size_t count = RTU_VEC(rtu_tally_outcomes)(in.details, outcomes, in.count, tallies);
    uint64_t scale = packet->scale;

    for (size_t i = 0; i < count; i++) {
        rtu_level_traffic *traffic = &packet->owners[tallies[i].owner]->levels[level];
        traffic->reads += tallies[i].counts[0] * scale;
        traffic->read_hits += tallies[i].counts[1] * scale;
        traffic->writes += tallies[i].counts[2] * scale;
        traffic->bytes += tallies[i].counts[3] * scale * RTU_PIECE_BYTES;
    }
}

static void log_used_sets(rtu_cache *cache, const uint32_t *sets, size_t count)
{
    if (cache->used_set_count + count <= RTU_LOGGED_SETS)
        memcpy(cache->used_sets + cache->used_set_count, sets, count * sizeof *sets);
    cache->used_set_count += count;
}

static void serve_strip(rtu_cache *cache, rtu_packet *packet, strip in)
{
    rtu_cache_shape shape = cache->shape;
    notes noted;

    if (shape.write_back) {
        locate(shape, in, &noted);
        look_up_in_any_shape(cache->words, shape, in, &noted);
        resolve_back(shape, in, &noted);
        RTU_VEC(rtu_requests_append)
        (&packet->spare, noted.next_lines, noted.next_details, 2 * in.count);
    } else {
        locate(shape, in, &noted);
        look_up_in_any_shape(cache->words, shape, in, &noted);
        resolve_through(shape, in, &noted);
        RTU_VEC(rtu_requests_append)(&packet->spare, in.lines, noted.next_details, in.count);
    }
    log_used_sets(cache, noted.sets, in.count);
    credit(packet, cache->level, in, noted.outcomes);
}

/* Where lines are shorter than requests, each request becomes one for each line that it touches. */
static bool split_requests(rtu_packet *packet, uint32_t line_pieces)
{
    const rtu_requests *whole = &packet->requests;
    rtu_requests *parts = &packet->spare;
    if (!rtu_requests_reserve(parts, whole->count * 4 / line_pieces))
        return false;

    size_t count = 0;
    for (size_t i = 0; i < whole->count; i++) {
        for (uint32_t first = 0; first < 4; first += line_pieces) {
            uint32_t pieces = whole->details[i] & ((1U << line_pieces) - 1) << first;
            parts->lines[count] = whole->lines[i];
            parts->details[count] = (whole->details[i] & ~(uint32_t)RTU_ALL_PIECES) | pieces;
            count += pieces != 0;
        }
    }
    parts->count = count;
    rtu_packet_swap(packet);
    return true;
}

bool RTU_VEC(rtu_cache_serve)(rtu_cache *cache, rtu_packet *packet)
{
    const rtu_requests *requests = &packet->requests;

    if (packet->after_barrier && !cache->shape.write_back)
        rtu_cache_empty(cache);
    if (cache->shape.line_pieces < 4 && !split_requests(packet, cache->shape.line_pieces))
        return false;
    if (!rtu_requests_reserve(&packet->spare, 2 * requests->count))
        return false;

    for (size_t first = 0; first < requests->count; first += RTU_STRIP_REQUESTS) {
        strip in = {requests->lines + first, requests->details + first,
                    rtu_min(requests->count - first, RTU_STRIP_REQUESTS)};
        serve_strip(cache, packet, in);
    }
    rtu_packet_swap(packet);
    return true;
}
