/* Defines the public calls that are alike for every kind of handle. `kind` is the word in their
 * names: FFX_DEFINE_STATS_CALL(flip) defines ffx_flip_get_stats. */
#ifndef FFX_CORE_ACCESSORS_H
#define FFX_CORE_ACCESSORS_H

#include "core/context.h"
#include "core/stages.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `kind` names a parameter. */

/* ffx_<kind>_defaults gives the constant `defaults`, and ffx_<kind>_get_config the handle's
 * `config`. */
#define FFX_DEFINE_CONFIG_CALLS(kind, defaults)                                                    \
    ffx_status ffx_##kind##_defaults(ffx_##kind##_config *config, size_t size)                     \
    {                                                                                              \
        FFX_ENTER();                                                                               \
        return ffx_struct_write("config", config, size, &defaults, sizeof defaults);               \
    }                                                                                              \
    ffx_status ffx_##kind##_get_config(const ffx_##kind *kind, ffx_##kind##_config *config,        \
                                       size_t size)                                                \
    {                                                                                              \
        FFX_ENTER();                                                                               \
        FFX_REQUIRE(kind);                                                                         \
        return ffx_struct_write("config", config, size, &kind->config, sizeof kind->config);       \
    }

/* ffx_<kind>_set_config, for a handle that derives nothing from its settings. It has them checked
 * by ffx_<kind>_read_config. */
#define FFX_DEFINE_SET_CONFIG_CALL(kind)                                                           \
    ffx_status ffx_##kind##_set_config(ffx_##kind *kind, const ffx_##kind##_config *config)        \
    {                                                                                              \
        FFX_ENTER();                                                                               \
        FFX_REQUIRE(kind);                                                                         \
        ffx_##kind##_config checked;                                                               \
        FFX_TRY(ffx_##kind##_read_config(&checked, config));                                       \
        kind->config = checked;                                                                    \
        return FFX_OK;                                                                             \
    }

/* ffx_<kind>_get_stats gives the handle's `stats`. */
#define FFX_DEFINE_STATS_CALL(kind)                                                                \
    ffx_status ffx_##kind##_get_stats(const ffx_##kind *kind, ffx_##kind##_stats *stats,           \
                                      size_t size)                                                 \
    {                                                                                              \
        FFX_ENTER();                                                                               \
        FFX_REQUIRE(kind);                                                                         \
        return ffx_struct_write("stats", stats, size, &kind->stats, sizeof kind->stats);           \
    }

/* ffx_<kind>_stage_name and ffx_<kind>_get_stage_time, on the handle's `stages`. `names` ends with
 * NULL. */
#define FFX_DEFINE_STAGE_CALLS(kind, names)                                                        \
    const char *ffx_##kind##_stage_name(size_t index)                                              \
    {                                                                                              \
        return ffx_stages_name(names, index);                                                      \
    }                                                                                              \
    ffx_status ffx_##kind##_get_stage_time(const ffx_##kind *kind, const char *name,               \
                                           double *seconds)                                        \
    {                                                                                              \
        FFX_ENTER();                                                                               \
        FFX_REQUIRE(kind);                                                                         \
        return ffx_stages_get(&kind->stages, names, name, seconds);                                \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
