/*
 * An LRU set: words in order of recency, the newest first, each with a tag above its state bits.
 *
 * For *.vec.c files. set_words, which is 4, 8, 16 or 32, should be a constant; sets are aligned to
 * their size.
 */
#ifndef RTU_TIMING_LRU_H
#define RTU_TIMING_LRU_H

#include "base/vector.h"

#ifdef RTU_COMPILING_AVX2

/* A bit for each word that has the key's tag. */
RTU_INLINE uint32_t rtu_lru_matches(const uint32_t *set, uint32_t set_words, uint32_t key,
                                    int state_bits)
{
    __m256i state = _mm256_set1_epi32((1 << state_bits) - 1);
    __m256i tag = _mm256_or_si256(_mm256_set1_epi32((int)key), state);
    if (set_words == 4) {
        __m128i tags =
            _mm_or_si128(_mm_load_si128((const __m128i *)set), _mm256_castsi256_si128(state));
        __m128i same = _mm_cmpeq_epi32(tags, _mm256_castsi256_si128(tag));
        return (uint32_t)_mm_movemask_ps(_mm_castsi128_ps(same));
    }

    uint32_t matches = 0;
    for (uint32_t first = 0; first < set_words; first += 8) {
        __m256i words = _mm256_load_si256((const __m256i *)(set + first));
        __m256i same = _mm256_cmpeq_epi32(_mm256_or_si256(words, state), tag);
        matches |= (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(same)) << first;
    }
    return matches;
}

/* Drops the word at a position, ages those before it, and puts a new one first. */
RTU_INLINE void rtu_lru_renew(uint32_t *set, uint32_t set_words, uint32_t position, uint32_t word)
{
#define RTU_EIGHT(lane) lane, lane, lane, lane, lane, lane, lane, lane
    static const int32_t ramp[64] = {RTU_EIGHT(-1), RTU_EIGHT(-1), RTU_EIGHT(-1), RTU_EIGHT(-1)};
#undef RTU_EIGHT
    const int32_t *moves = ramp + 31 - position;

    if (set_words == 4) {
        __m128i words = _mm_load_si128((const __m128i *)set);
        __m128i aged = _mm_or_si128(_mm_slli_si128(words, 4), _mm_cvtsi32_si128((int)word));
        __m128i moved = _mm_loadu_si128((const __m128i *)moves);
        _mm_store_si128((__m128i *)set,
                        (__m128i)_mm_blendv_ps((__m128)words, (__m128)aged, (__m128)moved));
        return;
    }

    __m256i carry = _mm256_castsi128_si256(_mm_cvtsi32_si128((int)word));
    for (uint32_t first = 0; first < set_words; first += 8) {
        __m256i words = _mm256_load_si256((const __m256i *)(set + first));
        __m256i turned =
            _mm256_permutevar8x32_epi32(words, _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6));
        __m256i aged = _mm256_blend_epi32(turned, carry, 1);
        __m256i moved = _mm256_loadu_si256((const __m256i *)(moves + first));
        _mm256_store_si256(
            (__m256i *)(set + first),
            (__m256i)rtu_select((rtu_i32x8)moved, (rtu_u32x8)aged, (rtu_u32x8)words));
        carry = turned;
    }
}

#else

RTU_INLINE uint32_t rtu_lru_matches(const uint32_t *set, uint32_t set_words, uint32_t key,
                                    int state_bits)
{
    uint32_t matches = 0;
    for (uint32_t i = 0; i < set_words; i++)
        matches |= (uint32_t)((set[i] ^ key) >> state_bits == 0) << i;
    return matches;
}

RTU_INLINE void rtu_lru_renew(uint32_t *set, uint32_t set_words, uint32_t position, uint32_t word)
{
    (void)set_words;
    __builtin_memmove(set + 1, set, position * sizeof *set);
    set[0] = word;
}
#endif

#endif
