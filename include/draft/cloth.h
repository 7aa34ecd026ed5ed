/**
 * @defgroup cloth Cloth
 * Fabric as point masses joined by springs. Vertices keep the order of the mesh.
 * @{
 */

/** A piece of cloth, or several. */
typedef struct ffx_cloth ffx_cloth;

/** How the springs are solved. */
typedef enum ffx_cloth_method {
    FFX_CLOTH_FORCES = 0, /**< Spring forces and symplectic Euler, in substeps that are stable. */
} ffx_cloth_method;

/** Settings of a cloth. All of them may change between steps. */
typedef struct ffx_cloth_config {
    uint32_t size;       /**< Set by ffx_cloth_defaults(). */
    int32_t method;      /**< An #ffx_cloth_method. */
    ffx_vec3 gravity;    /**< m/s^2. Default (0, -9.81, 0). */
    float areal_density; /**< kg/m^2. Default 0.2. */
    /** Tension per metre of width, per unit of strain, in N/m. Default 1000. */
    float stretch_stiffness;
    /** Shear modulus of a grid, in N/m. Other meshes resist shear by their edges. Default 50. */
    float shear_stiffness;
    /** Of the springs that reach across a fold, in N/m. Default 2. */
    float bend_stiffness;
    /** Of each spring, as a fraction of critical damping, from 0 to 1. Default 0.2. */
    float damping;
    /** How far edges and diagonals may stretch, as a fraction. 0 is no limit. Default 0.1. */
    float strain_limit;
    /** kg/m^3. The default, 0, turns air forces off; air at sea level has 1.2. */
    float air_density;
    ffx_vec3 wind;         /**< Velocity of the air, in m/s. It needs an `air_density`. */
    float normal_drag;     /**< Coefficient for flow across the sheet; lifts too. Default 1.2. */
    float tangential_drag; /**< Coefficient for flow along the sheet. Default 0.05. */
    /**
     * 1 (default) applies `strain_limit` to each vertex's distance from its nearest pin as well,
     * so that a load far heavier than the cloth cannot stretch it much further. 0 does not.
     */
    int32_t tethers;
    double max_substep; /**< Seconds. 0 leaves the choice to the solver. */
} ffx_cloth_config;

/** What the last step did, and the state that the cloth is in. */
typedef struct ffx_cloth_stats {
    uint32_t size;     /**< Set by ffx_cloth_get_stats(). */
    uint32_t substeps; /**< Substeps completed. */
    double advanced;   /**< Simulated seconds; less than `dt` only after a failure. */
    uint32_t springs;  /**< Structural, shear and bend springs together. */
    uint32_t pins;     /**< Pinned vertices. */
    float max_strain;  /**< Of the most stretched edge or diagonal, as a fraction; at least 0. */
    float max_speed;   /**< Of the fastest vertex, in m/s. */
} ffx_cloth_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_cloth_defaults(ffx_cloth_config *config, size_t size);

/**
 * Makes a cloth at rest in the shape of `mesh`, which is copied and must have some area.
 *
 * A mesh from ffx_mesh_create_grid() behaves as woven fabric, which shears easily. Slivers,
 * triangles without area, mixed winding and separate pieces are all accepted. A vertex that no
 * triangle uses has no mass and stays where it is.
 */
FFX_API ffx_status ffx_cloth_create(ffx_context *context, const ffx_mesh *mesh,
                                    const ffx_cloth_config *config, ffx_cloth **cloth);

/** Gives up the caller's hold on the cloth. */
FFX_API void ffx_cloth_destroy(ffx_cloth *cloth);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_cloth_get_config(const ffx_cloth *cloth, ffx_cloth_config *config,
                                        size_t size);

/** Replaces the settings. */
FFX_API ffx_status ffx_cloth_set_config(ffx_cloth *cloth, const ffx_cloth_config *config);

/** Stops `count` vertices and holds them where they are. Pinning one twice is harmless. */
FFX_API ffx_status ffx_cloth_pin(ffx_cloth *cloth, const uint32_t *indices, size_t count);

/** Lets `count` vertices go. Those that are not pinned are left alone. */
FFX_API ffx_status ffx_cloth_unpin(ffx_cloth *cloth, const uint32_t *indices, size_t count);

/**
 * Gives the force in newtons that the cloth put on all its pins together, as a mean over the last
 * step. For a cloth that hangs at rest, it is the weight of the cloth and its load.
 */
FFX_API ffx_status ffx_cloth_get_pin_force(const ffx_cloth *cloth, ffx_vec3 *force);

/**
 * Advances the cloth by `dt` seconds. The progress callback is told, and a failure goes back to,
 * the start of each run of substeps, which spans at most 2 ms.
 */
FFX_API ffx_status ffx_cloth_step(ffx_cloth *cloth, double dt);

/** The number of vertices; 0 for NULL. */
FFX_API size_t ffx_cloth_vertex_count(const ffx_cloth *cloth);

/** Copies out the positions, in metres. */
FFX_API ffx_status ffx_cloth_get_positions(const ffx_cloth *cloth, ffx_vec3 *positions,
                                           size_t capacity);

/** Copies out the velocities, in m/s. */
FFX_API ffx_status ffx_cloth_get_velocities(const ffx_cloth *cloth, ffx_vec3 *velocities,
                                            size_t capacity);

/** Copies out the masses in kg, pinned or not: a third of each triangle's goes to each corner. */
FFX_API ffx_status ffx_cloth_get_masses(const ffx_cloth *cloth, float *masses, size_t capacity);

/** Moves every vertex, pins too, and keeps the rest shape. `count` must be the cloth's. */
FFX_API ffx_status ffx_cloth_set_positions(ffx_cloth *cloth, const ffx_vec3 *positions,
                                           size_t count);

/** Replaces every velocity; pinned and unused vertices keep 0. `count` must be the cloth's. */
FFX_API ffx_status ffx_cloth_set_velocities(ffx_cloth *cloth, const ffx_vec3 *velocities,
                                            size_t count);

/** Makes a mesh of the cloth as it is now, which the caller destroys. */
FFX_API ffx_status ffx_cloth_get_mesh(const ffx_cloth *cloth, ffx_mesh **mesh);

/**
 * Covers the cloth, as it is now, with the points through which a liquid feels it, at most
 * `spacing` metres apart along edges. They come with their velocities as a new set, which the
 * caller destroys. More than 2^24 of them is #FFX_ERROR_LIMIT.
 */
FFX_API ffx_status ffx_cloth_sample(const ffx_cloth *cloth, float spacing, ffx_particles **samples);

/** Measures the cloth and fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_cloth_get_stats(const ffx_cloth *cloth, ffx_cloth_stats *stats, size_t size);

/** The name of stage number `index` of a step, or NULL past the last. The string is static. */
FFX_API const char *ffx_cloth_stage_name(size_t index);

/** Gives the wall-clock seconds that the last step spent in the stage `name`. */
FFX_API ffx_status ffx_cloth_get_stage_time(const ffx_cloth *cloth, const char *name,
                                            double *seconds);

/** @} */
