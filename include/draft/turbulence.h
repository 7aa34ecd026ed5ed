/**
 * @defgroup turbulence Wave turbulence
 * Fine ripples on any 3D liquid. A dense set of points follows the liquid's free surface, waves
 * start where that surface is sharply curved, and they run over the points. The liquid is only
 * read.
 * @{
 */

/** The points that follow one liquid's surface, and the waves on them. */
typedef struct ffx_turbulence ffx_turbulence;

/** How turbulence learns where the liquid has moved since the last step. */
typedef enum ffx_match {
    FFX_MATCH_ID = 0,       /**< A particle came from where the one with its id last was. */
    FFX_MATCH_VELOCITY = 1, /**< It came straight at its velocity. For caches without ids. */
} ffx_match;

/** Settings of wave turbulence. All of them may change between steps. */
typedef struct ffx_turbulence_config {
    uint32_t size; /**< Set by ffx_turbulence_defaults(). */
    /** The tank. The surface ends at its walls, and waves reflect there. All 0 (default): none. */
    ffx_box domain;
    int32_t match; /**< An #ffx_match. Default #FFX_MATCH_ID. */
    /** Points per particle spacing, from 1 to 4. The point count goes as its square. Default 2. */
    float detail;
    /** Scales the height of new waves, from 0 (none start) to 10. Default 1. */
    float strength;
    /** Of the waves, in m/s. 0 means that of a deep-water wave of the given `wavelength`. */
    float speed;
    /**
     * Heights decay as exp(-damping t), in 1/s. 0 means 0.02 speed / point spacing. Less than half
     * of that is raised to half, which the waves need to stay stable.
     */
    float damping;
    /** Of the shortest waves that start, in metres. At least 4 point spacings; 0 means 6. */
    float wavelength;
    /** From 1 (default) to 4. Each further octave is twice as long and as high as the last. */
    int32_t octaves;
    /**
     * Waves start where the surface curves more sharply than a sphere of this radius, in metres.
     * 0 means 8 particle spacings.
     */
    float curvature_radius;
    /**
     * Heights are clamped to this, in metres. 0 means 0.16 of the longest wavelength, times
     * `strength` if that is above 1.
     */
    float max_height;
    /** Rounds a step that smooth the points and even them out, from 1 to 32. Default 4. */
    int32_t rounds;
    /**
     * The points lie 1 to 2 particle spacings outside the liquid. ffx_turbulence_points() moves
     * them back in by this many, from 0 (default) to 2. 1 suits drawing them with the liquid.
     */
    float inset;
} ffx_turbulence_config;

/** What the last step did. After a failed step only `points` is not 0. */
typedef struct ffx_turbulence_stats {
    uint32_t size;       /**< Set by ffx_turbulence_get_stats(). */
    uint32_t substeps;   /**< Of the wave equation. */
    double advanced;     /**< Simulated seconds. */
    uint64_t points;     /**< On the surface now. */
    uint64_t added;      /**< Those of them that are new. */
    uint64_t removed;    /**< Points of the step before that are gone. */
    float point_spacing; /**< In metres. */
    float speed;         /**< The wave speed in use, in m/s. */
    float damping;       /**< The damping in use, in 1/s. */
    float max_height;    /**< Of the highest crest or deepest trough, in metres. */
} ffx_turbulence_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_turbulence_defaults(ffx_turbulence_config *config, size_t size);

/** Makes turbulence, which has no points until its first step. */
FFX_API ffx_status ffx_turbulence_create(ffx_context *context, const ffx_turbulence_config *config,
                                         ffx_turbulence **turbulence);

/** Gives up the caller's hold on the turbulence. */
FFX_API void ffx_turbulence_destroy(ffx_turbulence *turbulence);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_turbulence_get_config(const ffx_turbulence *turbulence,
                                             ffx_turbulence_config *config, size_t size);

/** Replaces the settings. */
FFX_API ffx_status ffx_turbulence_set_config(ffx_turbulence *turbulence,
                                             const ffx_turbulence_config *config);

/**
 * Makes `shape` a wall, and keeps it alive. As for a solver, its pose is that at the start of a
 * step and it moves with its velocity, so step both before you set the next pose.
 */
FFX_API ffx_status ffx_turbulence_add_collider(ffx_turbulence *turbulence, ffx_shape *shape);

/** Removes a shape that was added. */
FFX_API ffx_status ffx_turbulence_remove_collider(ffx_turbulence *turbulence,
                                                  const ffx_shape *shape);

/**
 * Advances by `dt` seconds. `particles` is the liquid at the end of that time, and may be another
 * set at each call; one with another spacing starts the surface afresh.
 *
 * A step happens whole or not at all: after a failure the points and waves are as they were. A 2D
 * set is #FFX_ERROR_UNSUPPORTED. Liquid over 262,144 particle spacings from the origin along an
 * axis gets no surface, and if there is no other that is #FFX_ERROR_LIMIT.
 */
FFX_API ffx_status ffx_turbulence_step(ffx_turbulence *turbulence, const ffx_particles *particles,
                                       double dt);

/**
 * Makes a snapshot of the surface points, displaced by the waves, which the caller destroys.
 *
 * Its spacing is that of the points, its velocities are those of the liquid that carries them, and
 * a point keeps its id for life. The attribute "normal" (3 components) is the unit outward normal
 * of the displaced surface, and "height" is the displacement in metres. Before the first step the
 * set is empty.
 */
FFX_API ffx_status ffx_turbulence_points(const ffx_turbulence *turbulence, ffx_particles **points);

/**
 * Replaces the waves by ones at rest, to paint ripples or to calm the surface. `heights` is in
 * metres, in the order of ffx_turbulence_points(), and `count` must be the number of points. The
 * normals follow at the next step.
 */
FFX_API ffx_status ffx_turbulence_set_heights(ffx_turbulence *turbulence, const float *heights,
                                              size_t count);

/** Fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_turbulence_get_stats(const ffx_turbulence *turbulence,
                                            ffx_turbulence_stats *stats, size_t size);

/** The name of stage number `index` of a step, or NULL past the last. The string is static. */
FFX_API const char *ffx_turbulence_stage_name(size_t index);

/** Gives the wall-clock seconds that the last step spent in the stage `name`. */
FFX_API ffx_status ffx_turbulence_get_stage_time(const ffx_turbulence *turbulence, const char *name,
                                                 double *seconds);

/** @} */
