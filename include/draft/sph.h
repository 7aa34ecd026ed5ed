/**
 * @defgroup sph SPH liquid
 * Smoothed particle hydrodynamics, in 2D and 3D. It needs no grid, and suits pouring, small
 * splashes and contact with cloth.
 * @{
 */

/** An SPH solver. */
typedef struct ffx_sph ffx_sph;

/** How pressure is found. */
typedef enum ffx_sph_method {
    FFX_SPH_MULLER = 0, /**< In proportion to compression, with the kernels of Müller et al. */
} ffx_sph_method;

/** Settings of an SPH solver. All of them may change between steps. */
typedef struct ffx_sph_config {
    uint32_t size;    /**< Set by ffx_sph_defaults(). */
    int32_t method;   /**< An #ffx_sph_method. */
    ffx_box domain;   /**< The tank, whose walls lie exactly at these bounds. Must be set. */
    ffx_vec3 gravity; /**< m/s^2. Default (0, -9.81, 0). */
    float viscosity;  /**< Kinematic, in m^2/s. Default 1e-6, which is water's. */
    /**
     * In m/s. Liquid at a depth d is compressed by g d / sound_speed^2, and the cost of a step is
     * in proportion to it. 0 means 60 sqrt(g spacing), with g at least 9.81 m/s^2: that gives 1% at
     * a depth of 36 particles.
     */
    float sound_speed;
    /** Damps sound and jitter between particles that approach; from 0 to 1. Default 0.05. */
    float artificial_viscosity;
    double max_substep; /**< Seconds. 0 leaves the choice to the solver. */
} ffx_sph_config;

/** What the last step did. */
typedef struct ffx_sph_stats {
    uint32_t size;     /**< Set by ffx_sph_get_stats(). */
    uint32_t substeps; /**< Substeps completed. */
    double advanced;   /**< Simulated seconds; less than `dt` only after a failure. */
    uint64_t removed;  /**< Newly added particles that lay in a solid or outside the domain. */
    uint32_t searches; /**< Times that the particles were sorted and their neighbours found. */
    float sound_speed; /**< The one in use, in m/s. */
} ffx_sph_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_sph_defaults(ffx_sph_config *config, size_t size);

/** Makes a solver. */
FFX_API ffx_status ffx_sph_create(ffx_context *context, const ffx_sph_config *config,
                                  ffx_sph **sph);

/** Gives up the caller's hold on the solver. */
FFX_API void ffx_sph_destroy(ffx_sph *sph);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_sph_get_config(const ffx_sph *sph, ffx_sph_config *config, size_t size);

/** Replaces the settings. */
FFX_API ffx_status ffx_sph_set_config(ffx_sph *sph, const ffx_sph_config *config);

/** Makes `shape` an obstacle. The solver holds it, and reads its pose and velocity at each step. */
FFX_API ffx_status ffx_sph_add_collider(ffx_sph *sph, ffx_shape *shape);

/** Takes away an obstacle. A shape that is not one is #FFX_ERROR_ARGUMENT. */
FFX_API ffx_status ffx_sph_remove_collider(ffx_sph *sph, const ffx_shape *shape);

/**
 * Gives the liquid's force on a collider in N, and its torque about the shape's position in N m, as
 * means over the last step.
 */
FFX_API ffx_status ffx_sph_get_collider_force(const ffx_sph *sph, const ffx_shape *shape,
                                              ffx_vec3 *force, ffx_vec3 *torque);

/**
 * Advances `particles` by `dt` seconds, and reorders them. The domain must be at least one particle
 * spacing wide.
 *
 * It writes the attributes "density" (kg/m^3; low at a free surface) and "pressure" (Pa above the
 * air's; never negative), as they were at the start of the last substep.
 */
FFX_API ffx_status ffx_sph_step(ffx_sph *sph, ffx_particles *particles, double dt);

/** Fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_sph_get_stats(const ffx_sph *sph, ffx_sph_stats *stats, size_t size);

/** The name of stage number `index` of a step, or NULL past the last. The string is static. */
FFX_API const char *ffx_sph_stage_name(size_t index);

/** Gives the wall-clock seconds that the last step spent in the stage `name`. */
FFX_API ffx_status ffx_sph_get_stage_time(const ffx_sph *sph, const char *name, double *seconds);

/** @} */
