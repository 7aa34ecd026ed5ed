/* Short runs of the shared scenes, each of which ends in a hash of its state. Together they reach
 * every operator, with loops that are long enough for several threads. */
#ifndef TESTS_SCENES_CATALOGUE_H
#define TESTS_SCENES_CATALOGUE_H

#include "scenes/scene.h"

typedef struct catalogue_entry {
    const char *name;
    uint64_t (*run)(ffx_context *context, int variant);
    int variant;
    bool on_device; /* Whether an OpenCL device does a part of the work. */
} catalogue_entry;

extern const catalogue_entry catalogue[];
extern const size_t catalogue_count;

#endif
