/**
 * @defgroup flip FLIP liquid
 * Large, lively, inviscid liquid: particles carry it, and a sparse grid keeps it incompressible.
 * @{
 */

/** A FLIP solver, for 2D and 3D sets. It keeps no liquid state between steps. */
typedef struct ffx_flip ffx_flip;

/** How velocity returns from the grid to the particles. */
typedef enum ffx_transfer {
    FFX_TRANSFER_FLIP = 0, /**< Its change, blended with PIC by `pic_time`. Lively. */
    FFX_TRANSFER_PIC = 1,  /**< Its value. Smooth, and viscous at small steps. */
    FFX_TRANSFER_APIC = 2, /**< Its value and gradient. Smooth, and keeps vortices. */
} ffx_transfer;

/** How the pressure is found. */
typedef enum ffx_pressure_solver {
    FFX_PRESSURE_MULTIGRID = 0,    /**< Conjugate gradients with a multigrid preconditioner. */
    FFX_PRESSURE_GAUSS_SEIDEL = 1, /**< Over-relaxed sweeps. Deep liquid needs many. */
} ffx_pressure_solver;

/** How liquid whose particles have drifted together or apart regains its volume. */
typedef enum ffx_drift_correction {
    FFX_DRIFT_POSITION = 0, /**< A second solve moves the particles. It adds no speed. */
    /** Crowded cells get an outflow. It adds energy, but holds up an unconverged solve. */
    FFX_DRIFT_VELOCITY = 1,
} ffx_drift_correction;

/** Settings of a FLIP solver. All of them may change between steps. */
typedef struct ffx_flip_config {
    uint32_t size;    /**< Set by ffx_flip_defaults(). */
    ffx_box domain;   /**< The closed tank, whose walls lie exactly here. It must be set. */
    ffx_vec3 gravity; /**< In m/s^2. Default (0, -9.81, 0). */
    float cell_size;  /**< Metres, from 1 to 16 particle spacings. 0 means 2 spacings. */
    int32_t transfer; /**< An #ffx_transfer. */
    /**
     * Seconds in which #FFX_TRANSFER_FLIP damps motion finer than the grid: a substep keeps the
     * share exp(-dt / pic_time) of it. 0 means 5 sqrt(cell_size / g).
     */
    float pic_time;
    float max_cfl;      /**< Cells that anything may cross in a substep. Default 4. */
    double max_substep; /**< Seconds. 0 leaves the choice to the solver. */

    int32_t pressure_solver; /**< An #ffx_pressure_solver. */
    /**
     * The solve stops when no cell changes its volume by more than this fraction in a substep, and
     * the largest error is also below this fraction of what it was. Default 0.001.
     */
    float tolerance;
    int32_t max_iterations; /**< Iterations or sweeps of one solve. Default 200. */
    float over_relaxation;  /**< Of #FFX_PRESSURE_GAUSS_SEIDEL, from 1 to 1.99. Default 1.9. */

    int32_t drift_correction; /**< An #ffx_drift_correction. */
    float drift_rate; /**< Share of the density error removed in a substep, 0 to 2. Default 0.1. */
    int32_t push_apart_passes; /**< Passes that part overlapping particles. Default 0. */
    /** Pushing apart keeps twice this between particles, and this from solids. In metres, at most
     *  one particle spacing; 0 means 0.4 spacings. */
    float particle_radius;
} ffx_flip_config;

/** What the last step did. */
typedef struct ffx_flip_stats {
    uint32_t size;         /**< Set by ffx_flip_get_stats(). */
    uint32_t substeps;     /**< Substeps completed. */
    double advanced;       /**< Simulated seconds; less than `dt` only after a failure. */
    uint64_t removed;      /**< Newly added particles that lay in a solid or outside the domain. */
    uint32_t iterations;   /**< Of the pressure solve, over all substeps. */
    int32_t converged;     /**< 0 if a pressure solve reached `max_iterations`. */
    float residual;        /**< Largest fraction by which a cell's volume changed in a substep. */
    uint32_t liquid_cells; /**< Unknowns of the last pressure solve. */
} ffx_flip_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_flip_defaults(ffx_flip_config *config, size_t size);

/** Makes a solver. Its time and memory follow the liquid, not the domain. */
FFX_API ffx_status ffx_flip_create(ffx_context *context, const ffx_flip_config *config,
                                   ffx_flip **flip);

/** Gives up the caller's hold on the solver. */
FFX_API void ffx_flip_destroy(ffx_flip *flip);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_flip_get_config(const ffx_flip *flip, ffx_flip_config *config, size_t size);

/** Replaces the settings. */
FFX_API ffx_status ffx_flip_set_config(ffx_flip *flip, const ffx_flip_config *config);

/** Makes the liquid flow round `shape`, which the solver keeps alive and never modifies. */
FFX_API ffx_status ffx_flip_add_collider(ffx_flip *flip, ffx_shape *shape);

/** Undoes ffx_flip_add_collider(). */
FFX_API ffx_status ffx_flip_remove_collider(ffx_flip *flip, const ffx_shape *shape);

/**
 * Gives the liquid's mean load on a collider over the last step: `force` in N, and `torque` in N m
 * about the shape's position. Either may be NULL. In 2D the liquid is one spacing thick.
 */
FFX_API ffx_status ffx_flip_get_collider_force(const ffx_flip *flip, const ffx_shape *shape,
                                               ffx_vec3 *force, ffx_vec3 *torque);

/**
 * Advances `particles` by `dt` seconds, and reorders them.
 *
 * Fails with #FFX_ERROR_LIMIT if the domain is over 4 million cells long or the step needs over a
 * million substeps, and with #FFX_ERROR_CANCELLED if the progress callback asks for it.
 */
FFX_API ffx_status ffx_flip_step(ffx_flip *flip, ffx_particles *particles, double dt);

/** Fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_flip_get_stats(const ffx_flip *flip, ffx_flip_stats *stats, size_t size);

/** The name of stage number `index` of a step, or NULL past the last. The string is static. */
FFX_API const char *ffx_flip_stage_name(size_t index);

/** Gives the wall-clock seconds that the last step spent in the stage `name`. */
FFX_API ffx_status ffx_flip_get_stage_time(const ffx_flip *flip, const char *name, double *seconds);

/** @} */
