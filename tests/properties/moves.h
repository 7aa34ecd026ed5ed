/* One move for each function of the interface, and the patterns that many of them share. */
#ifndef TESTS_PROPERTIES_MOVES_H
#define TESTS_PROPERTIES_MOVES_H

#include "properties/world.h"

typedef struct move {
    const char *name; /* Of the function that it calls. */
    int weight;       /* How often, against 1 for a plain getter. */
    void (*make)(void);
} move;

enum {
    MAX_MOVES = 512
};

extern move moves[MAX_MOVES];
extern size_t move_count;

/* Precedes the move's body. */
#define MOVE(function, weight)                                                                     \
    static void try_##function(void);                                                              \
    __attribute__((constructor, no_sanitize("address", "undefined"))) static void list_##function( \
        void)                                                                                      \
    {                                                                                              \
        moves[move_count++] = (move){#function, weight, try_##function};                           \
    }                                                                                              \
    static void try_##function(void)

/* Lets a macro that defines functions end with a semicolon. */
#define DEFINED extern size_t move_count

#define PLAIN(function, weight, ...)                                                               \
    MOVE(function, weight)                                                                         \
    {                                                                                              \
        CALL(function, __VA_ARGS__);                                                               \
    }                                                                                              \
    DEFINED

#define DESTROYS(function, KIND)                                                                   \
    MOVE(function, 1)                                                                              \
    {                                                                                              \
        function(NULL);                                                                            \
        if (chance(0.5f))                                                                          \
            destroy_any(KIND);                                                                     \
    }                                                                                              \
    DEFINED

#define COUNTS(function, KIND)                                                                     \
    MOVE(function, 1)                                                                              \
    {                                                                                              \
        require(function(NULL) == 0);                                                              \
        world.result = function(reading(KIND));                                                    \
    }                                                                                              \
    DEFINED

#define GETS_ARRAY(function, KIND, count_of, type, content)                                        \
    MOVE(function, 1)                                                                              \
    {                                                                                              \
        void *handle = reading(KIND);                                                              \
        const size_t count = count_of(handle);                                                     \
        CALL(function, handle, output(count * sizeof(type), content), room_for(count));            \
    }                                                                                              \
    DEFINED

#define SETS_VECTORS(function, weight, KIND, count_of, draw)                                       \
    MOVE(function, weight)                                                                         \
    {                                                                                              \
        void *handle = changing(KIND);                                                             \
        const size_t count = count_of(handle);                                                     \
        CALL(function, handle, vectors(count, draw), exactly(count));                              \
    }                                                                                              \
    DEFINED

/* The arguments are those before the struct, each followed by a comma. */
#define FILLS(function, type, content, ...)                                                        \
    MOVE(function, 1)                                                                              \
    {                                                                                              \
        const size_t size = struct_size(sizeof(type));                                             \
        void *filled = output(size < sizeof(type) ? size : sizeof(type), content);                 \
        if (CALL(function, __VA_ARGS__ filled, size))                                              \
            require(*(const uint32_t *)filled == size);                                            \
    }                                                                                              \
    DEFINED

#define HAS_STATS(kind, KIND)                                                                      \
    FILLS(ffx_##kind##_get_stats, ffx_##kind##_stats, BYTES, reading(KIND), )

/* A copy of a config as an argument, which may be NULL or have another size. */
const void *pass_config(const void *config, size_t size);

/* For the vary_KIND function from which HAS_SETTINGS defines any_KIND_config. */
#define VARY(field, value) (chance(0.25f) ? (void)(config->field = (value)) : (void)0)

#define HAS_SETTINGS(kind, KIND)                                                                   \
    static const ffx_##kind##_config *any_##kind##_config(void)                                    \
    {                                                                                              \
        ffx_##kind##_config config;                                                                \
        must(ffx_##kind##_defaults(&config, sizeof config));                                       \
        vary_##kind(&config);                                                                      \
        return pass_config(&config, sizeof config);                                                \
    }                                                                                              \
    FILLS(ffx_##kind##_defaults, ffx_##kind##_config, BYTES, );                                    \
    FILLS(ffx_##kind##_get_config, ffx_##kind##_config, BYTES, reading(KIND), );                   \
    DESTROYS(ffx_##kind##_destroy, KIND)

#define CREATES(kind, KIND)                                                                        \
    PLAIN(ffx_##kind##_create, 2, any_context(), any_##kind##_config(), new_handle(KIND))

#define CHANGES_SETTINGS(kind, KIND)                                                               \
    MOVE(ffx_##kind##_set_config, 5)                                                               \
    {                                                                                              \
        void *handle = changing(KIND);                                                             \
        const ffx_##kind##_config *config = any_##kind##_config();                                 \
        ffx_##kind##_config kept;                                                                  \
        if (CALL(ffx_##kind##_set_config, handle, config))                                         \
            require(ffx_##kind##_get_config(handle, &kept, config->size) == FFX_OK &&              \
                    memcmp((void *)&kept, (const void *)config, config->size) == 0);               \
    }                                                                                              \
    DEFINED

void try_stage_name(const char *(*name_of)(size_t));
const char *any_stage(const char *(*name_of)(size_t));

#define HAS_STAGES(kind, KIND)                                                                     \
    MOVE(ffx_##kind##_stage_name, 1)                                                               \
    {                                                                                              \
        try_stage_name(ffx_##kind##_stage_name);                                                   \
    }                                                                                              \
    PLAIN(ffx_##kind##_get_stage_time, 1, reading(KIND), any_stage(ffx_##kind##_stage_name),       \
          output(sizeof(double), VARYING))

#define HAS_COLLIDERS(kind, KIND)                                                                  \
    PLAIN(ffx_##kind##_add_collider, 4, changing(KIND), reading(SHAPE));                           \
    PLAIN(ffx_##kind##_remove_collider, 2, changing(KIND), reading(SHAPE))

#define REPORTS_FORCES(kind, KIND)                                                                 \
    PLAIN(ffx_##kind##_get_collider_force, 3, reading(KIND), reading(SHAPE),                       \
          OPTIONAL_OUT(ffx_vec3), OPTIONAL_OUT(ffx_vec3));                                         \
    MOVE(ffx_##kind##_move_bodies, 4)                                                              \
    {                                                                                              \
        may_change_all(SHAPE);                                                                     \
        CALL(ffx_##kind##_move_bodies, changing(KIND));                                            \
    }                                                                                              \
    DEFINED

#define HAS_ATTRIBUTES(kind, KIND, count_of)                                                       \
    MOVE(ffx_##kind##_set_attribute, 4)                                                            \
    {                                                                                              \
        void *handle = changing(KIND);                                                             \
        const int32_t components = chance(0.4f) ? 3 : integer(1, 9);                               \
        const size_t count = count_of(handle) * ((uint32_t)components % 10);                       \
        if (!CALL(ffx_##kind##_set_attribute, handle, any_name(), components, reals(count, 1),     \
                  exactly(count)) ||                                                               \
            !go_to_extremes())                                                                     \
            return;                                                                                \
        /* So many that the solvers find no room for their own. */                                 \
        const float *zeros = memset(block_of(count * sizeof(float)), 0, count * sizeof(float));    \
        for (char name[] = {'A', 0}, end = (char)('A' + 24 + roll(9)); name[0] < end; name[0]++)   \
            ffx_##kind##_set_attribute(handle, name, 1, zeros, count_of(handle));                  \
    }                                                                                              \
    MOVE(ffx_##kind##_get_attribute, 2)                                                            \
    {                                                                                              \
        void *handle = reading(KIND);                                                              \
        const char *name = any_name();                                                             \
        int32_t components = 1;                                                                    \
        dice.doomed |= ffx_##kind##_get_attribute_components(handle, name, &components) != FFX_OK; \
        const size_t count = count_of(handle) * (size_t)components;                                \
        CALL(ffx_##kind##_get_attribute, handle, name, output(count * sizeof(float), FLOATS),      \
             room_for(count));                                                                     \
    }                                                                                              \
    MOVE(ffx_##kind##_attribute_name, 1)                                                           \
    {                                                                                              \
        const char *name = ffx_##kind##_attribute_name(reading(KIND), amount(0, 3));               \
        require(!name || strncmp(name, "ffx.", 4) != 0);                                           \
    }                                                                                              \
    PLAIN(ffx_##kind##_get_attribute_components, 2, reading(KIND), any_name(),                     \
          output(sizeof(int32_t), BYTES));                                                         \
    PLAIN(ffx_##kind##_remove_attribute, 2, changing(KIND), any_name())

/* Saves every handle, makes the move and restores them. False if memory ran out on the way. */
bool make_and_undo(const move *chosen);

/* After a step of `dt` that was not refused, with what its stats say. */
void require_advance(double dt, double advanced);
bool was_refused(void);

/* Evaluates to the handle's stats. */
#define STATS_OF(kind, handle)                                                                     \
    __extension__({                                                                                \
        ffx_##kind##_stats got;                                                                    \
        must(ffx_##kind##_get_stats(handle, &got, sizeof got));                                    \
        got;                                                                                       \
    })

#endif
