/* The handles that random calls work on, and the rules by which each call is judged.
 *
 * A move draws its arguments and makes one call of the interface. It may then check what is
 * particular to that call. */
#ifndef TESTS_PROPERTIES_WORLD_H
#define TESTS_PROPERTIES_WORLD_H

#include "properties/dice.h"

typedef enum handle_kind {
    CONTEXT,
    MESH,
    SHAPE,
    PARTICLES,
    EMITTER,
    FLIP,
    SPH,
    CLOTH,
    COUPLING,
    TURBULENCE,
    MESHER,
    PREVIEW,
    CHECKPOINT,
    KINDS
} handle_kind;

enum {
    SLOTS = 3 /* Handles of each kind. */
};

extern struct world {
    uint64_t seed;
    int move;
    const char *call;
    int threads;
    bool crowded;      /* It has enough particles to keep several threads busy. */
    bool needy;        /* Allocations fail, and memory limits are small. */
    bool by_default;   /* Handles may have the NULL context, which nothing cancels or limits. */
    ffx_status status; /* Of the move's call. */
    uint64_t result;   /* A hash of its outputs, and of the handles that it was given. */
} world;

/* Ends the test, and says how to repeat it. */
_Noreturn void broken(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define require(condition) ((condition) ? (void)0 : broken("%s does not hold", #condition))

/* Handles as arguments. The call must leave one that it is `reading` as it was. */
void *reading(handle_kind kind);
void *changing(handle_kind kind);
void may_change_all(handle_kind kind);
/* NULL is a fair argument for these two. */
void *optionally_reading(handle_kind kind);
ffx_context *any_context(void);
/* Where a call puts a new handle, and that handle afterwards. */
void *new_handle(handle_kind kind);
void *newest_handle(void);
/* What is in a slot, or NULL. */
void *handle_at(handle_kind kind, int index);
void destroy_any(handle_kind kind);

/* Gives a context's config an allocator, a progress callback and a limit. */
void watch_context(ffx_context_config *config);

/* Outputs, which a failure must leave alone. */
typedef enum output_kind {
    BYTES = 0,
    FLOATS = 1,   /* All written, and finite. */
    VARYING = 2,  /* Need not be the same in another run. */
    OPTIONAL = 4, /* May be NULL. */
} output_kind;

void *output(size_t bytes, unsigned kind);
#define FLOATS_OUT(type) output(sizeof(type), FLOATS)
#define OPTIONAL_OUT(type) output(sizeof(type), FLOATS | OPTIONAL)

/* Makes the move's call and judges it. True if it succeeded. */
#define CALL(function, ...) (prepare_call(), judge(function(__VA_ARGS__)))
void prepare_call(void);
bool judge(ffx_status status);

void world_begin_move(const char *name);
void world_end_move(void);
/* Checks every handle, and not only those of the last call. */
void world_audit(void);
/* Destroys what is left in a random order, and checks that all memory has come back. */
void world_end(void);

#endif
