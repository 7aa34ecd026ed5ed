/* Runs a scene many times, short of memory in another place each time. */
#ifndef TESTS_SUPPORT_SHORTAGE_H
#define TESTS_SUPPORT_SHORTAGE_H

#include "support/testing.h"

#include <pthread.h>

/* A counting allocator, which can refuse requests, and checks the size and the thread of what it is
 * given. */
typedef struct test_allocator {
    size_t bytes;     /* Lent now. */
    size_t requests;  /* So far. */
    size_t refusals;  /* So far. */
    size_t refusing;  /* The number, from 1, of a request to refuse. */
    bool refuses_all; /* Whatever their number. */
    pthread_t owner;  /* The only thread that may ask. */
} test_allocator;

void test_allocator_install(test_allocator *allocator, ffx_context_config *config);

/* Makes and destroys its handles in the context that it is given, and returns a hash of its result,
 * which no shortage may change. */
typedef uint64_t (*shortage_scene)(ffx_context *);

/* Within a scene, marks a call that is to run short. It must then fail with FFX_ERROR_MEMORY and a
 * message that names it, and succeed once there is memory again. */
#define assert_recovers(call)                                                                      \
    do {                                                                                           \
        shortage_begin();                                                                          \
        while (shortage_repeats(call, #call))                                                      \
            continue;                                                                              \
    } while (0)

/* From now on, no failure may change what `state` returns. NULL ends that. */
void shortage_watch(uint64_t (*state)(void));

/* Run k refuses allocation k of every marked call, until none has so many. */
void assert_survives_each_failed_allocation(shortage_scene scene);

/* The same through the memory_limit of `context`, which a device's buffers obey too. */
void assert_survives_each_memory_limit(shortage_scene scene);

/* Whether the message starts with the name of the function in `call`. */
bool last_error_names(const char *call);

void shortage_begin(void);
bool shortage_repeats(ffx_status status, const char *call);

#endif
