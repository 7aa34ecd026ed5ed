/**
 * @file libfluidfx.h
 * @brief Liquid and cloth effects: FLIP, SPH, cloth, their coupling, and wave turbulence.
 *
 * These rules hold for every call, and are not repeated below.
 *
 * - **Units** are SI. No axis is special: "down" is where gravity points. A 2D scene is the
 *   plane z = 0, one particle spacing thick.
 * - **Failure.** A call that can fail returns an #ffx_status, and ffx_last_error() then says why.
 *   NULL, NaN, infinity and values out of range give #FFX_ERROR_ARGUMENT and change nothing.
 *   Any call that allocates can give #FFX_ERROR_MEMORY. The library never prints, exits or aborts.
 * - **Configs and stats** start with their size, so that they can grow. Fill a config with its
 *   `_defaults` call before you change fields. A length, speed or time that defaults to 0 is
 *   derived from the particle spacing at each step.
 * - **Ownership.** The caller destroys each handle that a call gives it. A handle keeps alive what
 *   it refers to, so the order does not matter. Destroying NULL does nothing.
 * - **Arrays** are copied in and out. A capacity counts elements; too little is
 *   #FFX_ERROR_CAPACITY and nothing is written.
 * - **Steps** advance by exactly `dt` in substeps of their own choosing, and 0 does nothing. After
 *   a failure other than a bad argument, everything stands, finite, at the last completed substep.
 * - **Threads.** A call needs exclusive use of what it modifies. Contexts and const arguments may
 *   be shared. On one SIMD path, results are the same to the bit at any thread count.
 */
#ifndef LIBFLUIDFX_H
#define LIBFLUIDFX_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Marks what the shared library exports. */
#if defined(__GNUC__)
#define FFX_API __attribute__((visibility("default")))
#else
#define FFX_API
#endif

/**
 * @defgroup basics Basics
 * Version, errors and value types.
 * @{
 */

#define FFX_VERSION_MAJOR 0 /**< Changes when the ABI breaks; it is the soname. */
#define FFX_VERSION_MINOR 1 /**< Changes when the interface grows. */
#define FFX_VERSION_PATCH 0 /**< Changes with fixes. */

/** The result of a call that can fail. */
typedef enum ffx_status {
    FFX_OK = 0,                /**< Success. */
    FFX_ERROR_ARGUMENT = 1,    /**< An argument or a setting is wrong. Nothing has changed. */
    FFX_ERROR_MEMORY = 2,      /**< The allocator failed, or `memory_limit` would be exceeded. */
    FFX_ERROR_CAPACITY = 3,    /**< An output array is too small. Nothing was written. */
    FFX_ERROR_LIMIT = 4,       /**< The scene needs more elements or substeps than are allowed. */
    FFX_ERROR_CANCELLED = 5,   /**< The progress callback asked to stop. */
    FFX_ERROR_UNSTABLE = 6,    /**< A substep gave values that are not finite, and was dropped. */
    FFX_ERROR_IO = 7,          /**< A file could not be read or written. */
    FFX_ERROR_FORMAT = 8,      /**< A file's content is broken. */
    FFX_ERROR_UNSUPPORTED = 9, /**< This machine or this operator cannot do what was asked. */
} ffx_status;

/** A point or a vector. */
typedef struct ffx_vec3 {
    float x; /**< First axis. */
    float y; /**< Second axis. */
    float z; /**< Third axis. */
} ffx_vec3;

/** A rotation as a quaternion. The identity is {0, 0, 0, 1}. */
typedef struct ffx_quat {
    float x; /**< Axis times the sine of half the angle. */
    float y; /**< See x. */
    float z; /**< See x. */
    float w; /**< Cosine of half the angle. */
} ffx_quat;

/** An axis-aligned box, in metres. */
typedef struct ffx_box {
    ffx_vec3 lower; /**< The corner with the least coordinates. */
    ffx_vec3 upper; /**< The corner with the greatest coordinates. */
} ffx_box;

/** The version of the library in use, as "major.minor.patch". The string is static. */
FFX_API const char *ffx_version(void);

/**
 * Why this thread's latest failed call failed: the call, the field, the value and the way out.
 * The text is empty before any failure, and is valid until this thread's next one.
 */
FFX_API const char *ffx_last_error(void);

/** @} */

/**
 * @defgroup context Context
 * Threads, memory and progress. Wherever a context is asked for, NULL means the defaults.
 * @{
 */

/** The resources that a group of handles shares. */
typedef struct ffx_context ffx_context;

/** Where the work runs. */
typedef enum ffx_device {
    FFX_DEVICE_CPU = 0, /**< The host's processors. */
} ffx_device;

/** The instruction set of the hot loops. Results differ between paths by rounding. */
typedef enum ffx_simd {
    FFX_SIMD_AUTO = 0,     /**< The fastest that this processor has. */
    FFX_SIMD_BASELINE = 1, /**< What every processor of the architecture has. */
    FFX_SIMD_AVX2 = 2,     /**< AVX2 with FMA, on x86-64. */
    FFX_SIMD_NEON = 3,     /**< NEON with fused multiply-add, on AArch64. */
} ffx_simd;

/** Returns `size` bytes aligned as by malloc, or NULL. Runs on the thread of the library call. */
typedef void *(*ffx_allocate_fn)(void *user, size_t size);

/** Takes back a block from #ffx_allocate_fn, with the size that was asked for. */
typedef void (*ffx_deallocate_fn)(void *user, void *block, size_t size);

/**
 * Told, on the calling thread and before each substep, which fraction of a step is done. Returns
 * 0 to go on, or anything else to end the step with #FFX_ERROR_CANCELLED. It must not use the
 * handles that are being stepped.
 */
typedef int32_t (*ffx_progress_fn)(void *user, double fraction);

/** Settings of a context. */
typedef struct ffx_context_config {
    uint32_t size; /**< Set by ffx_context_defaults(). */
    /** At most 1024. 0 follows OMP_NUM_THREADS, the affinity mask and the cgroup's CPU quota. */
    int32_t threads;
    int32_t device;               /**< An #ffx_device. */
    int32_t simd;                 /**< An #ffx_simd. */
    uint64_t memory_limit;        /**< Bytes that the handles may hold together; 0 is no limit. */
    ffx_allocate_fn allocate;     /**< NULL uses malloc. Set both functions or neither. */
    ffx_deallocate_fn deallocate; /**< NULL uses free. */
    void *allocator_user;         /**< Passed to those two. */
    ffx_progress_fn progress;     /**< May be NULL. */
    void *progress_user;          /**< Passed to `progress`. */
} ffx_context_config;

/** What a context is using. */
typedef struct ffx_context_stats {
    uint32_t size;        /**< Set by ffx_context_get_stats(). */
    int32_t threads;      /**< Threads that a step uses. */
    int32_t device;       /**< The #ffx_device in use. */
    int32_t simd;         /**< The #ffx_simd in use; never automatic. */
    uint64_t memory_used; /**< Bytes that its handles hold now. */
    uint64_t memory_peak; /**< The most that they have held. */
    uint64_t allocations; /**< Blocks allocated so far. A warmed-up step adds none. */
} ffx_context_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_context_defaults(ffx_context_config *config, size_t size);

/** Makes a context. A SIMD path that this processor lacks is #FFX_ERROR_UNSUPPORTED. */
FFX_API ffx_status ffx_context_create(const ffx_context_config *config, ffx_context **context);

/** Fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_context_get_stats(const ffx_context *context, ffx_context_stats *stats,
                                         size_t size);

/** Gives up the caller's hold. The callbacks stay in use until its last handle is destroyed. */
FFX_API void ffx_context_destroy(ffx_context *context);

/** @} */

#include "draft/geometry.h"

/**
 * @defgroup particles Particles
 * The liquid itself. Solvers, emitters, turbulence and the preview all work on these sets.
 *
 * Only solver steps and removal reorder a set; adding appends. Follow a particle by its id.
 * @{
 */

/** A set of equal particles, each with a position, a velocity, an id and named attributes. */
typedef struct ffx_particles ffx_particles;

/** Settings of a particle set. They are fixed for its life. */
typedef struct ffx_particles_config {
    uint32_t size;      /**< Set by ffx_particles_defaults(). */
    float spacing;      /**< Metres. Each particle stands for spacing^3 of liquid. Default 0.02. */
    float density;      /**< Of the liquid at rest, in kg/m^3. Default 1000. */
    int32_t dimensions; /**< 3 (default), or 2, in which case every z is stored as 0. */
} ffx_particles_config;

/** A summary of a particle set. */
typedef struct ffx_particles_stats {
    uint32_t size;   /**< Set by ffx_particles_get_stats(). */
    float max_speed; /**< Of the fastest particle, in m/s. */
    uint64_t count;  /**< Particles in the set. */
    ffx_box bounds;  /**< Of their centres; all 0 for an empty set. */
} ffx_particles_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_particles_defaults(ffx_particles_config *config, size_t size);

/** Makes an empty set. */
FFX_API ffx_status ffx_particles_create(ffx_context *context, const ffx_particles_config *config,
                                        ffx_particles **particles);

/** Gives up the caller's hold on the set. */
FFX_API void ffx_particles_destroy(ffx_particles *particles);

/** Fills `config`, whose sizeof is `size`, with the set's settings. */
FFX_API ffx_status ffx_particles_get_config(const ffx_particles *particles,
                                            ffx_particles_config *config, size_t size);

/** Measures the set and fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_particles_get_stats(const ffx_particles *particles,
                                           ffx_particles_stats *stats, size_t size);

/** The number of particles; 0 for NULL. */
FFX_API size_t ffx_particles_count(const ffx_particles *particles);

/**
 * Appends `count` particles, whose attributes start at 0.
 *
 * `velocities` may be NULL for particles at rest. `ids` is for imported caches, and must be unique
 * in the set and below 2^63; with NULL, each gets an id above all that the set has held. The next
 * solver step removes those that lie in a solid or outside its domain.
 */
FFX_API ffx_status ffx_particles_add(ffx_particles *particles, const ffx_vec3 *positions,
                                     const ffx_vec3 *velocities, const uint64_t *ids, size_t count);

/**
 * Fills a bounded shape, as it is posed now, with a lattice of particles that move at `velocity`.
 * Space that the set already occupies is skipped.
 */
FFX_API ffx_status ffx_particles_fill(ffx_particles *particles, const ffx_shape *shape,
                                      ffx_vec3 velocity);

/** Removes the particles inside `shape` and keeps the order of the rest. `removed` may be NULL. */
FFX_API ffx_status ffx_particles_remove_inside(ffx_particles *particles, const ffx_shape *shape,
                                               size_t *removed);

/** Removes every particle. Their ids are not generated again. */
FFX_API ffx_status ffx_particles_clear(ffx_particles *particles);

/** Copies out the positions, in metres. */
FFX_API ffx_status ffx_particles_get_positions(const ffx_particles *particles, ffx_vec3 *positions,
                                               size_t capacity);

/** Copies out the velocities, in m/s. */
FFX_API ffx_status ffx_particles_get_velocities(const ffx_particles *particles,
                                                ffx_vec3 *velocities, size_t capacity);

/** Copies out the ids. */
FFX_API ffx_status ffx_particles_get_ids(const ffx_particles *particles, uint64_t *ids,
                                         size_t capacity);

/** Replaces every position. `count` must be the set's. */
FFX_API ffx_status ffx_particles_set_positions(ffx_particles *particles, const ffx_vec3 *positions,
                                               size_t count);

/** Replaces every velocity. `count` must be the set's. */
FFX_API ffx_status ffx_particles_set_velocities(ffx_particles *particles,
                                                const ffx_vec3 *velocities, size_t count);

/**
 * Creates or overwrites an attribute of 1 to 9 floats a particle, which then follows the particles
 * through every reordering.
 *
 * `values` holds each particle's components together, and `count`, its length in floats, must be
 * `components` times the set's count. A name has 1 to 63 bytes and does not start with "ffx.".
 */
FFX_API ffx_status ffx_particles_set_attribute(ffx_particles *particles, const char *name,
                                               int32_t components, const float *values,
                                               size_t count);

/** Copies out an attribute, each particle's components together. `capacity` counts floats. */
FFX_API ffx_status ffx_particles_get_attribute(const ffx_particles *particles, const char *name,
                                               float *values, size_t capacity);

/** Gives the floats a particle of the attribute `name`. */
FFX_API ffx_status ffx_particles_get_attribute_components(const ffx_particles *particles,
                                                          const char *name, int32_t *components);

/** Drops an attribute. */
FFX_API ffx_status ffx_particles_remove_attribute(ffx_particles *particles, const char *name);

/**
 * The name of attribute number `index`, or NULL past the last. The library's own attributes are
 * not listed. The string is valid until the set is next modified.
 */
FFX_API const char *ffx_particles_attribute_name(const ffx_particles *particles, size_t index);

/** @} */

/**
 * @defgroup emitter Emitter
 * A nozzle that adds liquid to a set.
 * @{
 */

/** A round nozzle; in 2D a slit, two radii wide. */
typedef struct ffx_emitter ffx_emitter;

/** Settings of an emitter. All of them may change between steps. */
typedef struct ffx_emitter_config {
    uint32_t size;     /**< Set by ffx_emitter_defaults(). */
    ffx_vec3 position; /**< Centre of the opening, in metres. */
    ffx_vec3 velocity; /**< Of the jet, in m/s, normal to the opening. 0 stops it. (0, -1, 0). */
    float radius;      /**< Metres. 0 means 3 particle spacings. */
} ffx_emitter_config;

/** What an emitter has done. */
typedef struct ffx_emitter_stats {
    uint32_t size;          /**< Set by ffx_emitter_get_stats(). */
    uint32_t emitted;       /**< Particles added by the last step. */
    uint64_t total_emitted; /**< Particles added by all steps. */
} ffx_emitter_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_emitter_defaults(ffx_emitter_config *config, size_t size);

/** Makes an emitter. */
FFX_API ffx_status ffx_emitter_create(ffx_context *context, const ffx_emitter_config *config,
                                      ffx_emitter **emitter);

/** Gives up the caller's hold on the emitter. */
FFX_API void ffx_emitter_destroy(ffx_emitter *emitter);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_emitter_get_config(const ffx_emitter *emitter, ffx_emitter_config *config,
                                          size_t size);

/** Replaces the settings. */
FFX_API ffx_status ffx_emitter_set_config(ffx_emitter *emitter, const ffx_emitter_config *config);

/**
 * Appends the liquid that leaves the nozzle in the next `dt` seconds: its area times its speed
 * times `dt`, with the remainder carried to the next call.
 *
 * Call it before the solver's step of the same `dt`. The particles wait in line behind the opening,
 * and the solver lets each in at its own moment.
 */
FFX_API ffx_status ffx_emitter_step(ffx_emitter *emitter, ffx_particles *particles, double dt);

/** Fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_emitter_get_stats(const ffx_emitter *emitter, ffx_emitter_stats *stats,
                                         size_t size);

/** @} */

#include "draft/flip.h"

#include "draft/sph.h"

#include "draft/cloth.h"

#include "draft/coupling.h"

#include "draft/turbulence.h"

#include "draft/preview.h"

#ifdef __cplusplus
}
#endif

#endif
