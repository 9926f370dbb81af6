/* A map from 128-bit hashes to numbers. The recorder has its own, since it may need only xxHash. */
#ifndef RTU_RECORD_KEY_TABLE_H
#define RTU_RECORD_KEY_TABLE_H

#include <stdbool.h>
#include <stdint.h>
#include <xxhash.h>

typedef struct {
    XXH128_hash_t key;
    uint64_t value;
} rtu_key_entry;

/* Start with zeros, and free entries at the end. The value 0 stands for none. */
typedef struct {
    rtu_key_entry *entries;
    size_t capacity; /* A power of two. */
    size_t used;
} rtu_key_table;

uint64_t rtu_key_table_get(const rtu_key_table *table, XXH128_hash_t key);

/* False if there is no memory. */
bool rtu_key_table_set(rtu_key_table *table, XXH128_hash_t key, uint64_t value);

#endif
