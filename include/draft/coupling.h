/**
 * @defgroup coupling Liquid and cloth
 * Steps a liquid and cloth together, so that each pushes the other.
 * @{
 */

/** Joins any number of cloths to the liquid solver that it steps. */
typedef struct ffx_coupling ffx_coupling;

/** How the liquid feels the cloth. */
typedef enum ffx_coupling_method {
    /** Through points that cover the cloth, with a crossing test as the last word. */
    FFX_COUPLING_SAMPLES = 0,
} ffx_coupling_method;

/** Settings of a coupling. All of them may change between steps. */
typedef struct ffx_coupling_config {
    uint32_t size;  /**< Set by ffx_coupling_defaults(). */
    int32_t method; /**< An #ffx_coupling_method. */
    /** Metres, from 1/4 to 1 particle spacing. 0 means 1 particle spacing. */
    float sample_spacing;
    /** Drag between liquid and cloth, from 0 (free slip) to 1. Default 0.05. */
    float friction;
} ffx_coupling_config;

/** What the last step did. The solver and each cloth have their own stats for it too. */
typedef struct ffx_coupling_stats {
    uint32_t size;             /**< Set by ffx_coupling_get_stats(). */
    uint32_t substeps;         /**< Of the liquid, completed. */
    double advanced;           /**< Simulated seconds; less than `dt` only after a failure. */
    uint64_t contact_substeps; /**< The shorter ones in which cloth and contact forces advanced. */
    uint64_t samples;          /**< On all cloths, at the end of the step. */
    uint64_t corrections;      /**< Times that the crossing test put a particle back. */
    /** Searches in which a particle had more than 256 samples near it and ignored the rest, so that
     * momentum was not kept. The cloth is crumpled, or far finer than the liquid. */
    uint64_t crowded;
} ffx_coupling_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_coupling_defaults(ffx_coupling_config *config, size_t size);

/** Makes a coupling that has no cloth yet. */
FFX_API ffx_status ffx_coupling_create(ffx_context *context, const ffx_coupling_config *config,
                                       ffx_coupling **coupling);

/** Gives up the caller's hold on the coupling. */
FFX_API void ffx_coupling_destroy(ffx_coupling *coupling);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_coupling_get_config(const ffx_coupling *coupling,
                                           ffx_coupling_config *config, size_t size);

/** Replaces the settings. */
FFX_API ffx_status ffx_coupling_set_config(ffx_coupling *coupling,
                                           const ffx_coupling_config *config);

/** Adds a cloth, which the coupling then holds. Adding it twice is #FFX_ERROR_ARGUMENT. */
FFX_API ffx_status ffx_coupling_add_cloth(ffx_coupling *coupling, ffx_cloth *cloth);

/** Takes away a cloth. One that was not added is #FFX_ERROR_ARGUMENT. */
FFX_API ffx_status ffx_coupling_remove_cloth(ffx_coupling *coupling, const ffx_cloth *cloth);

/**
 * Advances `particles` with `sph`, and every cloth, by `dt` seconds. It takes the place of
 * ffx_sph_step() and ffx_cloth_step(). A 2D set is #FFX_ERROR_UNSUPPORTED.
 *
 * Each cloth keeps its own gravity. It meets the liquid, but not the solver's walls and colliders.
 */
FFX_API ffx_status ffx_coupling_step_sph(ffx_coupling *coupling, ffx_sph *sph,
                                         ffx_particles *particles, double dt);

/** Fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_coupling_get_stats(const ffx_coupling *coupling, ffx_coupling_stats *stats,
                                          size_t size);

/** The name of stage number `index` of a step, or NULL past the last. The string is static. */
FFX_API const char *ffx_coupling_stage_name(size_t index);

/** Gives the wall-clock seconds that the last step spent in the stage `name`. */
FFX_API ffx_status ffx_coupling_get_stage_time(const ffx_coupling *coupling, const char *name,
                                               double *seconds);

/** @} */
