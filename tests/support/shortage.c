#include "support/shortage.h"

#include "core/context.h"

#include <pthread.h>
#include <stdio.h>

enum {
    PREFIX = 16 /* Holds a block's size, and keeps malloc's alignment. */
};

static void *lend(void *user, size_t size)
{
    test_allocator *allocator = user;
    if (!pthread_equal(pthread_self(), allocator->owner))
        ck_abort_msg("a worker thread allocates");
    if (++allocator->requests == allocator->refusing || allocator->refuses_all) {
        allocator->refusals++;
        return NULL;
    }
    allocator->bytes += size;
    return (char *)memcpy(malloc(PREFIX + size), &size, sizeof size) + PREFIX;
}

static void take_back(void *user, void *block, size_t size)
{
    size_t *lent = (size_t *)((char *)block - PREFIX);
    if (*lent != size)
        ck_abort_msg("a block of %zu bytes comes back as one of %zu", *lent, size);
    ((test_allocator *)user)->bytes -= size;
    free(lent);
}

void test_allocator_install(test_allocator *allocator, ffx_context_config *config)
{
    allocator->owner = pthread_self();
    config->allocate = lend;
    config->deallocate = take_back;
    config->allocator_user = allocator;
}

bool last_error_names(const char *call)
{
    const size_t length = strcspn(call, "(");
    const char *message = ffx_last_error();
    return strncmp(message, call, length) == 0 && message[length] == ':' &&
           strlen(message) > length + 2;
}

static struct {
    test_allocator allocator;
    ffx_context *limited;     /* NULL if it is the allocator that runs short. */
    size_t run;               /* From 1; 0 is the run without a shortage. */
    uint64_t room, next_room; /* Bytes that a limit leaves each call. */
    uint64_t used_before;
    int attempt;
    size_t failures;
    uint64_t (*state)(void);
    uint64_t state_before;
} sweep;

void shortage_watch(uint64_t (*state)(void))
{
    sweep.state = state;
}

void shortage_begin(void)
{
    sweep.attempt = 0;
    sweep.state_before = sweep.state ? sweep.state() : 0;
    sweep.allocator.refusals = 0;
    if (sweep.run > 0 && sweep.limited) {
        sweep.used_before = sweep.limited->memory_used;
        sweep.limited->config.memory_limit = sweep.used_before + sweep.room;
    } else if (sweep.run > 0) {
        sweep.allocator.refusing = sweep.allocator.requests + sweep.run;
    }
}

/* The next run leaves just enough for the least of this run's refusals. */
static void note_what_was_lacking(void)
{
    char *rest;
    const uint64_t more = strtoull(strchr(ffx_last_error(), ':') + 1, &rest, 10);
    const uint64_t used = strtoull(rest + strlen(" more bytes on top of "), NULL, 10);
    const uint64_t room = used + more - sweep.used_before;
    ck_assert_uint_gt(room, sweep.room);
    sweep.next_room = room < sweep.next_room ? room : sweep.next_room;
}

/* The first attempt runs short, the second gets nothing at all, and the third all it asks for. */
bool shortage_repeats(ffx_status status, const char *call)
{
    const bool limited = sweep.limited && sweep.limited->config.memory_limit > 0;
    const bool must_fail = sweep.allocator.refusals > 0 || (limited && status != FFX_OK);
    if (status != (must_fail ? FFX_ERROR_MEMORY : FFX_OK))
        ck_abort_msg("run %zu, attempt %d: %s gives %d after %zu refusals; \"%s\"", sweep.run,
                     sweep.attempt + 1, call, status, sweep.allocator.refusals, ffx_last_error());
    const char *cause = limited ? "memory_limit" : "allocator refused";
    if (must_fail && !(last_error_names(call) && strstr(ffx_last_error(), cause)))
        ck_abort_msg("run %zu: %s fails with \"%s\"", sweep.run, call, ffx_last_error());

    if (must_fail && sweep.state && sweep.state() != sweep.state_before)
        ck_abort_msg("run %zu: %s fails, but changes the scene", sweep.run, call);

    if (must_fail && limited && sweep.attempt == 0)
        note_what_was_lacking();
    sweep.allocator.refusing = sweep.allocator.refusals = 0;
    sweep.allocator.refuses_all = must_fail && ++sweep.attempt == 1;
    sweep.failures += sweep.allocator.refuses_all;
    if (limited)
        sweep.limited->config.memory_limit =
            sweep.allocator.refuses_all; /* One byte, or no limit. */
    return must_fail;
}

static void run_until_nothing_fails(shortage_scene scene, ffx_context *in)
{
    sweep.run = sweep.failures = 0;
    const uint64_t expected = scene(in);
    size_t earlier_failures;
    do {
        earlier_failures = sweep.failures;
        sweep.room = sweep.run++ == 0 ? 1 : sweep.next_room;
        sweep.next_room = UINT64_MAX;
        ck_assert_msg(scene(in) == expected, "run %zu ends with another result", sweep.run);
        ck_assert_msg(in->memory_used == 0, "run %zu leaks", sweep.run);
    } while (sweep.failures > earlier_failures);
    ck_assert_uint_gt(sweep.failures, 0);
    if (getenv("FFX_TEST_FIGURES"))
        printf("%zu failures in %zu runs\n", sweep.failures, sweep.run);
}

void assert_survives_each_failed_allocation(shortage_scene scene)
{
    ffx_context_config config = test_context_config();
    test_allocator_install(&sweep.allocator, &config);
    config.threads = 1; /* Only the calling thread allocates. */
    sweep.limited = NULL;
    sweep.run = 1;
    ffx_context *in;
    assert_recovers(ffx_context_create(&config, &in));
    run_until_nothing_fails(scene, in);
    ffx_context_destroy(in);
    ck_assert_uint_eq(sweep.allocator.bytes, 0);
}

void assert_survives_each_memory_limit(shortage_scene scene)
{
    sweep.limited = context;
    run_until_nothing_fails(scene, context);
}
