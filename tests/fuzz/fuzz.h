/* What the libFuzzer targets share. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <libfluidfx.h>
#include <stdio.h>
#include <stdlib.h>

/* Each target defines this. It gets one input, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* libFuzzer keeps the input of a run that aborts. */
#define expect(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: expected %s\nlast error: %s\n", __FILE__, __LINE__,            \
                    #condition, ffx_last_error());                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#endif
