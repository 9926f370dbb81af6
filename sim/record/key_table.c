/* Open addressing. An entry that is set to 0 keeps its slot until the table is next rebuilt. */
#include "record/key_table.h"

#include <stdlib.h>

enum {
    FEWEST_KEY_SLOTS = 64
};

/* No hash is all zeros, to the same odds that no two are equal. */
static bool is_vacant(const rtu_key_entry *entry)
{
    return entry->key.low64 == 0 && entry->key.high64 == 0;
}

static rtu_key_entry *slot_of(const rtu_key_table *table, XXH128_hash_t key)
{
    for (uint64_t i = key.low64;; i++) {
        rtu_key_entry *entry = &table->entries[i & (table->capacity - 1)];
        if (is_vacant(entry) || XXH128_isEqual(entry->key, key))
            return entry;
    }
}

static bool rebuild_table(rtu_key_table *table)
{
    rtu_key_table rebuilt = {.capacity = FEWEST_KEY_SLOTS};
    for (size_t i = 0; i < table->capacity; i++)
        rebuilt.used += table->entries[i].value != 0;
    while (rebuilt.capacity < 2 * rebuilt.used)
        rebuilt.capacity *= 2;
    rebuilt.entries = calloc(rebuilt.capacity, sizeof *rebuilt.entries);
    if (!rebuilt.entries)
        return false;

    for (size_t i = 0; i < table->capacity; i++) {
        if (table->entries[i].value != 0)
            *slot_of(&rebuilt, table->entries[i].key) = table->entries[i];
    }
    free(table->entries);
    *table = rebuilt;
    return true;
}

uint64_t rtu_key_table_get(const rtu_key_table *table, XXH128_hash_t key)
{
    return table->capacity > 0 ? slot_of(table, key)->value : 0;
}

bool rtu_key_table_set(rtu_key_table *table, XXH128_hash_t key, uint64_t value)
{
    if (4 * table->used >= 3 * table->capacity && !rebuild_table(table))
        return false;

    rtu_key_entry *entry = slot_of(table, key);
    table->used += is_vacant(entry);
    *entry = (rtu_key_entry){key, value};
    return true;
}
