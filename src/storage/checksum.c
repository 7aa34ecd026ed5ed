/* XXH64, and the checksum that adds it up over blocks. */
#include "storage/checksum.h"

#include "exec/parallel.h"
#include "math/vec.h"

#include <string.h>

#define PRIME_1 UINT64_C(0x9E3779B185EBCA87)
#define PRIME_2 UINT64_C(0xC2B2AE3D27D4EB4F)
#define PRIME_3 UINT64_C(0x165667B19E3779F9)
#define PRIME_4 UINT64_C(0x85EBCA77C2B2AE63)
#define PRIME_5 UINT64_C(0x27D4EB2F165667C5)

static uint64_t rotate_left(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static uint64_t word_at(const uint8_t *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

static uint64_t xxh64_round(uint64_t accumulator, uint64_t word)
{
    return rotate_left(accumulator + word * PRIME_2, 31) * PRIME_1;
}

static uint64_t hash_stripes(const uint8_t *bytes, size_t count, uint64_t seed)
{
    uint64_t a = seed + PRIME_1 + PRIME_2, b = seed + PRIME_2, c = seed, d = seed - PRIME_1;
    for (; count > 0; count--, bytes += 32) {
        a = xxh64_round(a, word_at(bytes, 8));
        b = xxh64_round(b, word_at(bytes + 8, 8));
        c = xxh64_round(c, word_at(bytes + 16, 8));
        d = xxh64_round(d, word_at(bytes + 24, 8));
    }
    const uint64_t accumulators[] = {a, b, c, d};
    uint64_t hash = rotate_left(a, 1) + rotate_left(b, 7) + rotate_left(c, 12) + rotate_left(d, 18);
    for (int k = 0; k < 4; k++)
        hash = (hash ^ xxh64_round(0, accumulators[k])) * PRIME_1 + PRIME_4;
    return hash;
}

uint64_t ffx_xxh64(const void *bytes, size_t size, uint64_t seed)
{
    const uint8_t *data = bytes;
    uint64_t hash = (size < 32 ? seed + PRIME_5 : hash_stripes(data, size / 32, seed)) + size;
    size_t at = size / 32 * 32;
    for (; at + 8 <= size; at += 8)
        hash = rotate_left(hash ^ xxh64_round(0, word_at(data + at, 8)), 27) * PRIME_1 + PRIME_4;
    for (; at + 4 <= size; at += 4)
        hash = rotate_left(hash ^ word_at(data + at, 4) * PRIME_1, 23) * PRIME_2 + PRIME_3;
    for (; at < size; at++)
        hash = rotate_left(hash ^ data[at] * PRIME_5, 11) * PRIME_1;
    hash = (hash ^ hash >> 33) * PRIME_2;
    hash = (hash ^ hash >> 29) * PRIME_3;
    return hash ^ hash >> 32;
}

typedef struct byte_span {
    const uint8_t *bytes;
    size_t size;
} byte_span;

/* Adds up the hashes of the blocks that begin in a range of bytes. */
static uint64_t hash_blocks(const void *job, ffx_range range)
{
    const byte_span *span = job;
    uint64_t sum = 0;
    for (size_t block = (range.begin + FFX_CHECKSUM_BLOCK - 1) / FFX_CHECKSUM_BLOCK;
         block * FFX_CHECKSUM_BLOCK < range.end; block++) {
        const size_t begin = block * FFX_CHECKSUM_BLOCK;
        sum += ffx_xxh64(span->bytes + begin, min_z(span->size - begin, FFX_CHECKSUM_BLOCK), block);
    }
    return sum;
}

uint64_t ffx_checksum(const ffx_context *context, const void *bytes, size_t size)
{
    return ffx_parallel_count(context, 0, size, size / 256, hash_blocks, &(byte_span){bytes, size});
}
