/* Reads all that the interface shows of a handle, and checks what must always hold of it. */
#ifndef TESTS_PROPERTIES_OBSERVE_H
#define TESTS_PROPERTIES_OBSERVE_H

#include "properties/world.h"

/* Returns a hash of it, without clock times and counts of memory. */
uint64_t observe(handle_kind kind, void *handle);

uint64_t fold(uint64_t hash, const void *bytes, size_t size);
void require_finite(const char *what, const void *floats, size_t bytes);

#endif
