/**
 * @defgroup flip FLIP liquid
 * @{
 */

/** A FLIP solver. */
typedef struct ffx_flip ffx_flip;

/** Settings of a FLIP solver. All of them may change between steps. */
typedef struct ffx_flip_config {
    uint32_t size;      /**< Set by ffx_flip_defaults(). */
    ffx_box domain;     /**< The tank, whose walls lie exactly at these bounds. Must be set. */
    ffx_vec3 gravity;   /**< m/s^2. Default (0, -9.81, 0). */
    float cell_size;    /**< Metres. 0 means 2 particle spacings. */
    double max_substep; /**< Seconds. 0 leaves the choice to the solver. */
} ffx_flip_config;

/** What the last step did. */
typedef struct ffx_flip_stats {
    uint32_t size;       /**< Set by ffx_flip_get_stats(). */
    uint32_t substeps;   /**< Substeps completed. */
    double advanced;     /**< Simulated seconds; less than `dt` only after a failure. */
    uint64_t removed;    /**< Newly added particles that lay in a solid or outside the domain. */
    uint32_t iterations; /**< Of the pressure solve, over all substeps. */
    int32_t converged;   /**< 0 if a pressure solve reached its iteration cap. */
} ffx_flip_stats;

FFX_API ffx_status ffx_flip_defaults(ffx_flip_config *config, size_t size);
FFX_API ffx_status ffx_flip_create(ffx_context *context, const ffx_flip_config *config,
                                   ffx_flip **flip);
FFX_API void ffx_flip_destroy(ffx_flip *flip);
FFX_API ffx_status ffx_flip_get_config(const ffx_flip *flip, ffx_flip_config *config, size_t size);
FFX_API ffx_status ffx_flip_set_config(ffx_flip *flip, const ffx_flip_config *config);
FFX_API ffx_status ffx_flip_add_collider(ffx_flip *flip, ffx_shape *shape);
FFX_API ffx_status ffx_flip_remove_collider(ffx_flip *flip, const ffx_shape *shape);
FFX_API ffx_status ffx_flip_get_collider_force(const ffx_flip *flip, const ffx_shape *shape,
                                               ffx_vec3 *force, ffx_vec3 *torque);
FFX_API ffx_status ffx_flip_step(ffx_flip *flip, ffx_particles *particles, double dt);
FFX_API ffx_status ffx_flip_get_stats(const ffx_flip *flip, ffx_flip_stats *stats, size_t size);

/** The name of stage number `index` of a step, or NULL past the last. The string is static. */
FFX_API const char *ffx_flip_stage_name(size_t index);

/** Gives the wall-clock seconds that the last step spent in the stage `name`. */
FFX_API ffx_status ffx_flip_get_stage_time(const ffx_flip *flip, const char *name, double *seconds);

/** @} */
