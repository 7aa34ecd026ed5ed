/* The checksum of checkpoints, and the hash that fingerprints meshes. Both are part of the file
 * format, so they must not change. */
#ifndef FFX_STORAGE_CHECKSUM_H
#define FFX_STORAGE_CHECKSUM_H

#include "core/context.h"

enum {
    FFX_CHECKSUM_BLOCK = 1 << 16 /* Bytes: few enough to be hashed while still in the cache. */
};

/* XXH64 (Collet, "xxHash fast digest algorithm"), on a little-endian host. */
uint64_t ffx_xxh64(const void *bytes, size_t size, uint64_t seed);

/* The sum of each block's XXH64, with the block's number as its seed. */
uint64_t ffx_checksum(const ffx_context *context, const void *bytes, size_t size);

#endif
