/**
 * @file libfluidfx.h
 * @brief Liquid and cloth effects: FLIP, SPH, cloth, their coupling, and wave turbulence.
 *
 * These rules hold for every call, and are not repeated with each.
 *
 * - **Units** are SI: points and lengths in metres, `dt` in seconds. No axis is special: "down" is
 *   where gravity points. A 2D scene is the plane z = 0, one particle spacing thick.
 * - **Failure.** A call that can fail returns an #ffx_status, and ffx_last_error() then says why.
 *   NULL, NaN, infinity, magnitudes over 10^12 and values out of range give #FFX_ERROR_ARGUMENT and
 *   change nothing. Any call that allocates can give #FFX_ERROR_MEMORY. The library never prints,
 *   exits or aborts.
 * - **Configs and stats** start with their size, so that they can grow; a size above the library's
 *   own is refused. Fill a config with its `_defaults` call before you change fields. It is copied.
 *   A setting that is one number is not negative, unless it says so. A 0 that stands for a derived
 *   value, and a range in particle spacings, are resolved and checked at each step.
 * - **Ownership.** The caller destroys each handle that a call gives it. A handle keeps alive what
 *   it refers to, so the order does not matter. A call that fails gives NULL for its handle, and
 *   destroying NULL does nothing. A handle that is made without a `context` argument shares that of
 *   the call's first argument.
 * - **Arrays** and strings are copied in and out. A capacity counts elements; too little is
 *   #FFX_ERROR_CAPACITY and nothing is written. An array of no elements may be NULL.
 * - **Names and lists.** An attribute, stage or collider that the handle lacks is
 *   #FFX_ERROR_ARGUMENT, and so is a collider that is added twice.
 * - **Steps** advance by exactly `dt` in substeps of their own choosing, and 0 moves nothing. One
 *   can give #FFX_ERROR_CANCELLED, #FFX_ERROR_UNSTABLE, or #FFX_ERROR_LIMIT if it needs over a
 *   million substeps (in a large scene, as few as 20,000; `docs/guide/limits.md` has every limit).
 *   After any failure but a bad argument, everything stands, finite, at the last completed substep,
 *   and `advanced` in the stats gives the seconds done. Before the first step, its stats and forces
 *   are 0, and `converged` is 1.
 * - **Threads.** A call needs exclusive use of what it modifies. Contexts and const arguments may
 *   be shared. On one SIMD path, results are the same to the bit at any thread count.
 * - **The host's** floating-point mode and locale change no result, and are left as they were.
 *   Callbacks run in them.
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

#define FFX_VERSION_MAJOR 1 /**< Changes when the ABI breaks; it is the soname. */
#define FFX_VERSION_MINOR 0 /**< Changes when the interface grows. */
#define FFX_VERSION_PATCH 0 /**< Changes with fixes. */

/** The result of a call that can fail. */
typedef enum ffx_status {
    FFX_OK = 0,                /**< Success. */
    FFX_ERROR_ARGUMENT = 1,    /**< An argument or a setting is wrong. Nothing has changed. */
    FFX_ERROR_MEMORY = 2,      /**< The allocator, `memory_limit` or the machine has no room. */
    FFX_ERROR_CAPACITY = 3,    /**< An output array is too small. Nothing was written. */
    FFX_ERROR_LIMIT = 4,       /**< The scene passes a limit on size, substeps or work. */
    FFX_ERROR_CANCELLED = 5,   /**< The progress callback asked to stop. */
    FFX_ERROR_UNSTABLE = 6,    /**< A substep gave values that are not finite, and was dropped. */
    FFX_ERROR_IO = 7,          /**< A file could not be read or written. */
    FFX_ERROR_FORMAT = 8,      /**< A file's content is broken. */
    FFX_ERROR_UNSUPPORTED = 9, /**< This machine or this operator cannot do what was asked. */
    FFX_ERROR_DEVICE = 10,     /**< The OpenCL driver failed. The message holds its words. */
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
 * Threads, device, memory and progress. Wherever a context is asked for, NULL means the defaults.
 * @{
 */

/** The resources that a group of handles shares. */
typedef struct ffx_context ffx_context;

/** Where the work runs. */
typedef enum ffx_device {
    FFX_DEVICE_CPU = 0, /**< The host's processors. */
    /**
     * An OpenCL 1.2 device runs SPH, cloth and their coupling, and keeps their state between steps.
     * All else runs on the CPU, and fetches what it needs. Any call that steps or reads such state
     * can give #FFX_ERROR_DEVICE. Calls on one such context take turns, and stage times are the
     * device's. A coupling shares such a context with its cloths and its SPH solver; handles from
     * another are #FFX_ERROR_ARGUMENT.
     */
    FFX_DEVICE_OPENCL = 1,
} ffx_device;

/** An OpenCL device. Its texts end with a zero. */
typedef struct ffx_device_info {
    uint32_t size;         /**< Set by ffx_device_get_info(). */
    int32_t is_gpu;        /**< 0 for a processor or another accelerator. */
    int32_t shares_memory; /**< 1 if its memory is the host's. */
    int32_t compute_units; /**< Its cores or multiprocessors. */
    uint64_t memory;       /**< Its global memory, in bytes. */
    char name[128];        /**< As its driver gives it. */
    char platform[128];    /**< The name of the driver. */
    char driver[128];      /**< The driver's version. */
} ffx_device_info;

/** The number of OpenCL devices; 0 without a loader or a driver. */
FFX_API size_t ffx_device_count(void);

/**
 * Fills `info`, whose sizeof is `size`, for an `index` below ffx_device_count(). With no device at
 * all it is #FFX_ERROR_UNSUPPORTED.
 */
FFX_API ffx_status ffx_device_get_info(size_t index, ffx_device_info *info, size_t size);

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
 * Told, on the calling thread, which fraction of a long call is done: before each substep of a
 * solver, a cloth or a coupling, and between the parts of ffx_turbulence_step(), ffx_mesher_build()
 * and the distance field of ffx_shape_create_mesh(). Returns 0 to go on, or anything else to end
 * the call with #FFX_ERROR_CANCELLED. It must not use the handles that the call modifies, nor
 * change those that it reads.
 */
typedef int32_t (*ffx_progress_fn)(void *user, double fraction);

/** A task of the library's, for the host's job system to run. */
typedef void (*ffx_task_fn)(void *task);

/**
 * Asks the host's job system to call `run(task)` once, on one of its threads. It returns a ticket
 * for #ffx_finish_task_fn, or NULL if it has already run the task or never will.
 *
 * It is called on the calling thread, for at most `threads` - 1 tasks at a time. A task helps with
 * the context's parallel loops, and returns when none has come for a fraction of a millisecond. No
 * call waits for a task that has not begun, so one may start late, even after the call, or never.
 * Give a task, like any thread that calls the library, 128 KiB of stack.
 */
typedef void *(*ffx_enqueue_task_fn)(void *user, ffx_task_fn run, void *task);

/**
 * Takes back a ticket from #ffx_enqueue_task_fn. When it returns, that task must have ended or have
 * been dropped unstarted. It is called once for each ticket, on the calling thread: after the task
 * has done its work, or else when the context's last handle is destroyed.
 *
 * Both callbacks must return on the thread that called them, so they must not switch fibres.
 */
typedef void (*ffx_finish_task_fn)(void *user, void *ticket);

/** Settings of a context. */
typedef struct ffx_context_config {
    uint32_t size; /**< Set by ffx_context_defaults(). */
    /**
     * Threads that work on a call, the caller included; at most 1024. 0 (default) follows
     * OMP_NUM_THREADS, the affinity mask and the cgroup's CPU quota.
     */
    int32_t threads;
    int32_t device; /**< An #ffx_device. Default #FFX_DEVICE_CPU. */
    int32_t simd;   /**< An #ffx_simd. Default #FFX_SIMD_AUTO. */
    /**
     * Bytes that the handles may hold together. With 0 (default) and malloc, a call may take what
     * the machine has free.
     */
    uint64_t memory_limit;
    ffx_allocate_fn allocate;     /**< NULL uses malloc. Set both functions or neither. */
    ffx_deallocate_fn deallocate; /**< NULL uses free. */
    void *allocator_user;         /**< Passed to `allocate` and `deallocate`. */
    ffx_progress_fn progress;     /**< May be NULL. */
    void *progress_user;          /**< Passed to `progress`. */
    /**
     * Which OpenCL device, as in ffx_device_get_info(). The default of -1 prefers a GPU with memory
     * of its own, then any GPU, and then takes the first device. On the CPU it must be -1.
     */
    int64_t device_index;
    /** Wall-clock seconds that a call works before each report to `progress`. Default 0. */
    double progress_interval;
    /**
     * The host's job system, which then supplies the workers: `threads` must be their number plus
     * one for the caller. With NULL (default), the library starts its own. Set both functions or
     * neither.
     */
    ffx_enqueue_task_fn enqueue_task;
    ffx_finish_task_fn finish_task; /**< NULL without a job system. */
    void *task_user;                /**< Passed to `enqueue_task` and `finish_task`. */
} ffx_context_config;

/** What a context is using. */
typedef struct ffx_context_stats {
    uint32_t size;              /**< Set by ffx_context_get_stats(). */
    int32_t threads;            /**< Threads that a step uses. */
    int32_t device;             /**< The #ffx_device in use. */
    int32_t simd;               /**< The #ffx_simd in use; never automatic. */
    uint64_t memory_used;       /**< Bytes that its handles hold now, on the device too. */
    uint64_t memory_peak;       /**< The most bytes that its handles have held. */
    uint64_t allocations;       /**< Blocks allocated so far. A warmed-up step adds none. */
    int64_t device_index;       /**< The OpenCL device in use, or -1. */
    uint64_t launches;          /**< Kernels run on the device so far. */
    uint64_t device_reads;      /**< Times that the host has waited to read from the device. */
    uint64_t bytes_from_device; /**< Read from the device so far. */
    uint64_t bytes_to_device;   /**< Written to the device so far. */
} ffx_context_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_context_defaults(ffx_context_config *config, size_t size);

/**
 * Makes a context. A SIMD path that this processor lacks is #FFX_ERROR_UNSUPPORTED, and so is
 * OpenCL without a loader or a device: nothing falls back to the CPU.
 */
FFX_API ffx_status ffx_context_create(const ffx_context_config *config, ffx_context **context);

/**
 * Fills `config`, whose sizeof is `size`, with the settings in use. Those that were left to the
 * library, such as `threads` and the allocator, are what it chose. They never change.
 */
FFX_API ffx_status ffx_context_get_config(const ffx_context *context, ffx_context_config *config,
                                          size_t size);

/** Fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_context_get_stats(const ffx_context *context, ffx_context_stats *stats,
                                         size_t size);

/**
 * Releases the caller's reference. The callbacks and their user pointers must stay valid until its
 * last handle is destroyed.
 */
FFX_API void ffx_context_destroy(ffx_context *context);

/** @} */

/**
 * @defgroup mesh Meshes
 * Triangle meshes, for colliders, cloth, a liquid's surface and the preview.
 * @{
 */

/** A triangle mesh. Its vertices and triangles never change; what the vertices carry may. */
typedef struct ffx_mesh ffx_mesh;

/** Three indices into a mesh's vertices, counter-clockwise as seen from outside. */
typedef struct ffx_triangle {
    uint32_t a; /**< First corner. */
    uint32_t b; /**< Second corner. */
    uint32_t c; /**< Third corner. */
} ffx_triangle;

/**
 * Makes a mesh from copies of the arrays, which may be empty. Vertices are in metres, and every
 * index is below `vertex_count`. More than 2^30 of either is #FFX_ERROR_LIMIT.
 */
FFX_API ffx_status ffx_mesh_create(ffx_context *context, const ffx_vec3 *vertices,
                                   size_t vertex_count, const ffx_triangle *triangles,
                                   size_t triangle_count, ffx_mesh **mesh);

/**
 * Makes a mesh from polygons, which may be concave, by cutting each into triangles. `corners` lists
 * the vertex indices of one polygon after another, and `sizes` how many each has, at least 3. The
 * sizes add up to `corner_count`. A cloth that is made from the mesh takes its quads as woven
 * fabric.
 *
 * A polygon too tangled to cut in reasonable time is #FFX_ERROR_LIMIT.
 */
FFX_API ffx_status ffx_mesh_create_polygons(ffx_context *context, const ffx_vec3 *vertices,
                                            size_t vertex_count, const uint32_t *corners,
                                            size_t corner_count, const uint32_t *sizes,
                                            size_t polygon_count, ffx_mesh **mesh);

/**
 * Makes a flat sheet of `columns` x `rows` vertices (at least 2 each) that spans the edges `u` and
 * `v` from `origin`. They must be neither zero nor parallel. The vertex in column i and row j has
 * index j * columns + i, and the triangles face along the cross product of `u` and `v`.
 */
FFX_API ffx_status ffx_mesh_create_grid(ffx_context *context, ffx_vec3 origin, ffx_vec3 u,
                                        ffx_vec3 v, size_t columns, size_t rows, ffx_mesh **mesh);

/**
 * Reads the vertices and faces of a Wavefront OBJ file, in any locale. Polygons are cut into
 * triangles, and all objects and groups join one mesh.
 *
 * A file that cannot be read is #FFX_ERROR_IO. One that is broken or has no faces is
 * #FFX_ERROR_FORMAT, and the message gives the line. One of over 8 GiB, or with a statement of over
 * 64 MiB, is #FFX_ERROR_LIMIT.
 */
FFX_API ffx_status ffx_mesh_read(ffx_context *context, const char *path, ffx_mesh **mesh);

/** Like ffx_mesh_read(), for a cloud of points: the file needs no faces, and the mesh gets none. */
FFX_API ffx_status ffx_mesh_read_vertices(ffx_context *context, const char *path, ffx_mesh **mesh);

/**
 * Writes the mesh in the format that the path's extension names, in any letter case: `.vtk` or
 * `.ply`, with the attributes and any normals and velocities that it was given, or `.obj`, which of
 * those holds only the normals.
 *
 * The file appears whole or not at all, and the failures are those of ffx_particles_write(). VTK
 * and PLY refuse an attribute named x, y, z, vx, vy, vz, velocity, nx, ny, nz or normal.
 */
FFX_API ffx_status ffx_mesh_write(const ffx_mesh *mesh, const char *path);

/** Releases the caller's reference to the mesh. */
FFX_API void ffx_mesh_destroy(ffx_mesh *mesh);

/** The number of vertices; 0 for NULL. */
FFX_API size_t ffx_mesh_vertex_count(const ffx_mesh *mesh);

/** The number of triangles; 0 for NULL. */
FFX_API size_t ffx_mesh_triangle_count(const ffx_mesh *mesh);

/** Gives the box round the vertices; all 0 if there are none. */
FFX_API ffx_status ffx_mesh_get_bounds(const ffx_mesh *mesh, ffx_box *bounds);

/** Copies out the vertices, in metres. */
FFX_API ffx_status ffx_mesh_get_vertices(const ffx_mesh *mesh, ffx_vec3 *vertices, size_t capacity);

/** Copies out the triangles. */
FFX_API ffx_status ffx_mesh_get_triangles(const ffx_mesh *mesh, ffx_triangle *triangles,
                                          size_t capacity);

/**
 * Copies out a normal for each vertex. A mesh that was given none has the unit, area-weighted mean
 * of those of the triangles round the vertex, or 0 where they have no area or cancel.
 */
FFX_API ffx_status ffx_mesh_get_normals(const ffx_mesh *mesh, ffx_vec3 *normals, size_t capacity);

/** Copies out a velocity for each vertex, in m/s; 0 if the mesh was given none. */
FFX_API ffx_status ffx_mesh_get_velocities(const ffx_mesh *mesh, ffx_vec3 *velocities,
                                           size_t capacity);

/** Gives the mesh normals, which are not normalised. `count` must be its vertex count. */
FFX_API ffx_status ffx_mesh_set_normals(ffx_mesh *mesh, const ffx_vec3 *normals, size_t count);

/**
 * Gives the mesh velocities in m/s, for a renderer's motion blur. `count` must be its vertex count.
 * A shape or a cloth that is made from the mesh takes only its vertices and triangles.
 */
FFX_API ffx_status ffx_mesh_set_velocities(ffx_mesh *mesh, const ffx_vec3 *velocities,
                                           size_t count);

/** Creates or overwrites an attribute of the vertices, as ffx_particles_set_attribute() does. */
FFX_API ffx_status ffx_mesh_set_attribute(ffx_mesh *mesh, const char *name, int32_t components,
                                          const float *values, size_t count);

/** Copies out an attribute, each vertex's components together. `capacity` counts floats. */
FFX_API ffx_status ffx_mesh_get_attribute(const ffx_mesh *mesh, const char *name, float *values,
                                          size_t capacity);

/** Gives how many floats each vertex has of the attribute `name`, from 1 to 9. */
FFX_API ffx_status ffx_mesh_get_attribute_components(const ffx_mesh *mesh, const char *name,
                                                     int32_t *components);

/** Drops an attribute. */
FFX_API ffx_status ffx_mesh_remove_attribute(ffx_mesh *mesh, const char *name);

/**
 * The name of attribute number `index`, or NULL past the last. The string is the library's, and is
 * valid until the mesh is next modified.
 */
FFX_API const char *ffx_mesh_attribute_name(const ffx_mesh *mesh, size_t index);

/** @} */

/**
 * @defgroup shape Shapes
 * Solids that serve as colliders, as regions to fill, and as drains.
 *
 * A shape's world point is position + rotation x its point as made. A new one has the position 0,
 * no rotation, no velocity and no mass. Make a body round the origin if it is to turn about its own
 * centre. In a 2D scene a shape is its section with the plane z = 0.
 * @{
 */

/** A solid with a pose and a velocity. */
typedef struct ffx_shape ffx_shape;

/**
 * Makes a box from two corners. `upper` exceeds `lower` along x and y, and is not below it along z.
 * In a 2D scene its extent along z is ignored.
 */
FFX_API ffx_status ffx_shape_create_box(ffx_context *context, ffx_vec3 lower, ffx_vec3 upper,
                                        ffx_shape **shape);

/** Makes a ball, whose `radius` is positive. */
FFX_API ffx_status ffx_shape_create_sphere(ffx_context *context, ffx_vec3 center, float radius,
                                           ffx_shape **shape);

/** Makes a capsule: all points within a positive `radius` of the segment from `a` to `b`. */
FFX_API ffx_status ffx_shape_create_capsule(ffx_context *context, ffx_vec3 a, ffx_vec3 b,
                                            float radius, ffx_shape **shape);

/**
 * Makes a cylinder of a positive `radius`, whose flat ends are centred on `a` and `b`, which
 * differ.
 */
FFX_API ffx_status ffx_shape_create_cylinder(ffx_context *context, ffx_vec3 a, ffx_vec3 b,
                                             float radius, ffx_shape **shape);

/**
 * Makes a half-space. Its surface passes through `point`, and `normal`, of any length but 0, points
 * out of the solid.
 */
FFX_API ffx_status ffx_shape_create_half_space(ffx_context *context, ffx_vec3 point,
                                               ffx_vec3 normal, ffx_shape **shape);

/** Settings of a shape that is made from a mesh. */
typedef struct ffx_shape_mesh_config {
    uint32_t size; /**< Set by ffx_shape_mesh_defaults(). */
    /**
     * Cells of the distance field along the mesh's longest side, 8 to 1024. Default 96. Near the
     * surface, distances are right to about a tenth of a cell. Sharp edges and thin walls are kept
     * at any resolution.
     */
    int32_t resolution;
    /**
     * 1 makes a shell: a two-sided wall of no thickness, from any triangles, open or not. It has no
     * inside and no field, so `resolution` must keep its default. Default 0, a solid.
     */
    int32_t shell;
} ffx_shape_mesh_config;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_shape_mesh_defaults(ffx_shape_mesh_config *config, size_t size);

/**
 * Makes the solid that a mesh encloses, from a copy of it. A NULL `config` means the defaults.
 *
 * The mesh may have either or mixed winding, repeated vertices, overlapping pieces and small holes.
 * A piece that faces inwards and lies wholly within others is a cavity. A mesh that encloses no
 * volume, such as a sheet, or a cup or tube of one layer, is #FFX_ERROR_ARGUMENT unless it is made
 * a shell. So is a shell without area. A heap of triangles that nearly all overlap or cross is
 * #FFX_ERROR_LIMIT. The progress callback can cancel the making of a solid.
 */
FFX_API ffx_status ffx_shape_create_mesh(ffx_context *context, const ffx_mesh *mesh,
                                         const ffx_shape_mesh_config *config, ffx_shape **shape);

/** Releases the caller's reference to the shape. */
FFX_API void ffx_shape_destroy(ffx_shape *shape);

/**
 * Sets where the shape is at the start of the next step. The quaternion is normalised, and must not
 * be 0.
 *
 * If a solver's last step left the shape elsewhere, the next one sweeps it through the difference
 * too, pushing what lies in the way, and ends where this pose and the velocity lead. A pose that
 * the step could reach only at over 10^12 m/s or rad/s counts as a teleport.
 */
FFX_API ffx_status ffx_shape_set_pose(ffx_shape *shape, ffx_vec3 position, ffx_quat rotation);

/** Sets the pose without a sweep: the shape appears there, as at a cut in an animation. */
FFX_API ffx_status ffx_shape_teleport(ffx_shape *shape, ffx_vec3 position, ffx_quat rotation);

/** Gives the pose that was last set. Steps never change it. Either output may be NULL. */
FFX_API ffx_status ffx_shape_get_pose(const ffx_shape *shape, ffx_vec3 *position,
                                      ffx_quat *rotation);

/**
 * Sets how the shape moves during a step: `linear` is the velocity of its position in m/s, and
 * `angular` is about that position, in world axes and rad/s.
 *
 * While a moving shape is given no different pose, each step starts it again from the one it has,
 * as suits a conveyor belt or a spinning disc.
 */
FFX_API ffx_status ffx_shape_set_velocity(ffx_shape *shape, ffx_vec3 linear, ffx_vec3 angular);

/** Gives the velocity that was last set, in m/s and rad/s. Either output may be NULL. */
FFX_API ffx_status ffx_shape_get_velocity(const ffx_shape *shape, ffx_vec3 *linear,
                                          ffx_vec3 *angular);

/**
 * Sets how liquid slides along the shape: from 0, freely (the default), to 1, not at all. Cloth has
 * a friction of its own.
 */
FFX_API ffx_status ffx_shape_set_friction(ffx_shape *shape, float friction);

/** Gives the friction that was last set. */
FFX_API ffx_status ffx_shape_get_friction(const ffx_shape *shape, float *friction);

/**
 * Makes the shape a body of `mass` kg, or with 0 (the default) one that nothing can push.
 *
 * `center` is the centre of mass, in the shape as made. `inertia` is the symmetric, positive
 * definite tensor about it in kg m^2, along the shape's own axes; NULL means that of the uniform
 * shape about its centroid (see ffx_shape_get_moments()). A half-space can have no mass. In a 2D
 * scene the mass is that of a slab one spacing thick, which turns only about z.
 *
 * The pose and velocity that the caller sets are then those at the start of a step. During the step
 * the solver's copy of the body falls under the solver's gravity and yields to the liquid, which
 * keeps light bodies stable. A step never modifies the shape: the caller integrates gravity and the
 * reported force, and the torque, which is about the shape's position, as `examples/floating_box.c`
 * does. Or it calls ffx_flip_move_bodies().
 *
 * The caller may also support, carry or tether the body. The solver infers that from the velocities
 * that it is given, one step late, and holds its copy likewise.
 */
FFX_API ffx_status ffx_shape_set_mass(ffx_shape *shape, float mass, ffx_vec3 center,
                                      const float inertia[9]);

/**
 * Gives the mass in kg, its centre, and the inertia in kg m^2, which is 0 without a mass. Any
 * output may be NULL.
 */
FFX_API ffx_status ffx_shape_get_mass(const ffx_shape *shape, float *mass, ffx_vec3 *center,
                                      float inertia[9]);

/**
 * Gives the mean load that the caller's joints, contacts and motors will apply to a body in the
 * next step: `force` in N, and `torque` in N m about the shape's position, in world axes. It leaves
 * out gravity and the solver's own force. Each solver uses it for one step.
 *
 * This is optional: the solver infers whatever load it is not given, one step late. A load of 0
 * says that nothing holds the body, so give it for the step in which a light body is let go. If
 * given loads have borne most of the hold for two steps or more, a step without one says the same.
 * A load other than 0 on a shape without mass is refused.
 */
FFX_API ffx_status ffx_shape_set_load(ffx_shape *shape, ffx_vec3 force, ffx_vec3 torque);

/** Gives the load that was last set, in N and N m, or 0 without a mass. Either may be NULL. */
FFX_API ffx_status ffx_shape_get_load(const ffx_shape *shape, ffx_vec3 *force, ffx_vec3 *torque);

/**
 * Measures the shape as made, in 3D, as if it were of one material: its `volume` in m^3, its
 * `centroid`, and its `inertia` about that for each kg of mass, in m^2. A shell counts as a uniform
 * sheet of no volume. Any output may be NULL. A half-space is #FFX_ERROR_ARGUMENT.
 */
FFX_API ffx_status ffx_shape_get_moments(const ffx_shape *shape, float *volume, ffx_vec3 *centroid,
                                         float inertia[9]);

/**
 * Deforms a shape that was made from a mesh; any other is #FFX_ERROR_ARGUMENT. The `vertices` have
 * the count, the order and the frame of that mesh. The pose applies on top of them.
 *
 * A solver's next step moves each vertex on a straight line from where its last step left it,
 * pushing what lies in the way. After ffx_shape_teleport(), and in a collider's first step, the
 * vertices are simply there. A solid no longer uses its distance field: it is measured against its
 * triangles, which is exact and slower. Mass and moments stay those of the shape as made.
 */
FFX_API ffx_status ffx_shape_set_vertices(ffx_shape *shape, const ffx_vec3 *vertices, size_t count);

/** The number of vertices of the shape's mesh; 0 for other shapes and for NULL. */
FFX_API size_t ffx_shape_vertex_count(const ffx_shape *shape);

/** Copies out the vertices that were last set, or else those of its mesh, without the pose. */
FFX_API ffx_status ffx_shape_get_vertices(const ffx_shape *shape, ffx_vec3 *vertices,
                                          size_t capacity);

/** Gives a box in the world that holds the shape as it is posed; infinite for a half-space. */
FFX_API ffx_status ffx_shape_get_bounds(const ffx_shape *shape, ffx_box *bounds);

/**
 * Measures `count` points against the shape as it is posed, in 3D, as the solvers do.
 *
 * `distances` gets `count` signed distances in metres, negative inside. `normals`, unless NULL,
 * gets as many unit directions out of the solid. Far from a mesh's surface, a distance may be
 * smaller in size than the true one.
 */
FFX_API ffx_status ffx_shape_get_distances(const ffx_shape *shape, const ffx_vec3 *points,
                                           size_t count, float *distances, ffx_vec3 *normals);

/** @} */

/**
 * @defgroup particles Particles
 * The liquid itself. Solvers, emitters, turbulence and the preview all work on these sets.
 *
 * Only solver steps, removal and restores reorder a set; adding appends. Follow a particle by its
 * id.
 * @{
 */

/**
 * A set of equal particles, each with a position, a velocity, an id and named attributes. It holds
 * at most 2^30; a call that would add more is #FFX_ERROR_LIMIT.
 */
typedef struct ffx_particles ffx_particles;

/** Settings of a particle set. Only a restore changes them. */
typedef struct ffx_particles_config {
    uint32_t size; /**< Set by ffx_particles_defaults(). */
    /** Metres, from 1e-6 to 1e4. Each particle stands for spacing^3 of liquid. Default 0.02. */
    float spacing;
    float density;      /**< Of the liquid at rest, in kg/m^3, from 0.001 to 1e6. Default 1000. */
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

/** Releases the caller's reference to the set. */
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
 * `velocities` are in m/s, and may be NULL for particles at rest. `ids` is for imported caches, and
 * must be unique in the set and below 2^63; with NULL, each gets an id above all that the set has
 * held. The next solver step removes those that lie in a solid or outside its domain.
 */
FFX_API ffx_status ffx_particles_add(ffx_particles *particles, const ffx_vec3 *positions,
                                     const ffx_vec3 *velocities, const uint64_t *ids, size_t count);

/**
 * Fills a bounded shape, as it is posed now, with a lattice of particles that move at `velocity`,
 * in m/s. Space that the set already occupies is skipped. A half-space or a shell is
 * #FFX_ERROR_ARGUMENT. Bounds with room for over 2^33 particles are #FFX_ERROR_LIMIT.
 */
FFX_API ffx_status ffx_particles_fill(ffx_particles *particles, const ffx_shape *shape,
                                      ffx_vec3 velocity);

/**
 * Removes the particles whose centres lie in `shape`, as it is posed now, and keeps the order of
 * the rest. `removed`, unless NULL, gets their number. A shell is #FFX_ERROR_ARGUMENT.
 */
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

/** Copies out the ids, in the order of the positions. */
FFX_API ffx_status ffx_particles_get_ids(const ffx_particles *particles, uint64_t *ids,
                                         size_t capacity);

/** Replaces every position. `count` must be the set's. */
FFX_API ffx_status ffx_particles_set_positions(ffx_particles *particles, const ffx_vec3 *positions,
                                               size_t count);

/** Replaces every velocity, in m/s. `count` must be the set's. */
FFX_API ffx_status ffx_particles_set_velocities(ffx_particles *particles,
                                                const ffx_vec3 *velocities, size_t count);

/**
 * Creates or overwrites an attribute of 1 to 9 floats a particle, which then follows the particles
 * through every reordering.
 *
 * `values` holds each particle's components together, and `count`, its length in floats, must be
 * `components` times the set's count. They need only be finite. A name has 1 to 63 bytes and does
 * not start with "ffx.". A set holds up to 32 attributes, the solvers' own included; more is
 * #FFX_ERROR_LIMIT.
 */
FFX_API ffx_status ffx_particles_set_attribute(ffx_particles *particles, const char *name,
                                               int32_t components, const float *values,
                                               size_t count);

/** Copies out an attribute, each particle's components together. `capacity` counts floats. */
FFX_API ffx_status ffx_particles_get_attribute(const ffx_particles *particles, const char *name,
                                               float *values, size_t capacity);

/** Gives how many floats each particle has of the attribute `name`, from 1 to 9. */
FFX_API ffx_status ffx_particles_get_attribute_components(const ffx_particles *particles,
                                                          const char *name, int32_t *components);

/** Drops an attribute. */
FFX_API ffx_status ffx_particles_remove_attribute(ffx_particles *particles, const char *name);

/**
 * The name of attribute number `index`, or NULL past the last. The library's own attributes are not
 * listed. The string is the library's, and is valid until the set is next modified.
 */
FFX_API const char *ffx_particles_attribute_name(const ffx_particles *particles, size_t index);

/**
 * Writes positions, velocities, ids, attributes and settings in the format that the path's
 * extension names, in any letter case: `.vtk` (binary legacy VTK 4.2) or `.ply` (binary). Another
 * extension, or an attribute named x, y, z, vx, vy, vz, velocity, id or id_high, is
 * #FFX_ERROR_ARGUMENT.
 *
 * The file is written under a temporary name in its folder and then renamed, so nobody sees a part
 * of it. A failure, such as a full disk, is #FFX_ERROR_IO and leaves an earlier file as it was.
 */
FFX_API ffx_status ffx_particles_write(const ffx_particles *particles, const char *path);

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
    ffx_vec3 position; /**< Centre of the opening, in metres. Default (0, 0, 0). */
    /** Of the jet, in m/s, normal to the opening. 0 stops it. Default (0, -1, 0). */
    ffx_vec3 velocity;
    float radius; /**< Metres. 0 (default) means 3 particle spacings. */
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

/** Releases the caller's reference to the emitter. */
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
 * and the solver lets each in at its own moment. Over 2^24 particles across the opening is
 * #FFX_ERROR_LIMIT. After a failure nothing has been added.
 */
FFX_API ffx_status ffx_emitter_step(ffx_emitter *emitter, ffx_particles *particles, double dt);

/** Fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_emitter_get_stats(const ffx_emitter *emitter, ffx_emitter_stats *stats,
                                         size_t size);

/** @} */

/**
 * @defgroup flip FLIP liquid
 * Large, lively, inviscid liquid: particles carry it, and a sparse grid keeps it incompressible.
 * @{
 */

/** A FLIP solver, for 2D and 3D sets. It keeps no liquid state between steps. */
typedef struct ffx_flip ffx_flip;

/** How velocity returns from the grid to the particles. */
typedef enum ffx_transfer {
    FFX_TRANSFER_FLIP = 0, /**< The grid's change, blended with PIC by `pic_time`. Lively. */
    FFX_TRANSFER_PIC = 1,  /**< The grid's velocity. Smooth, and viscous at small steps. */
    FFX_TRANSFER_APIC = 2, /**< The grid's velocity and gradient. Smooth, and keeps vortices. */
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
    uint32_t size; /**< Set by ffx_flip_defaults(). */
    /** The closed tank, whose walls lie exactly here. It must be set. In 2D its z is ignored. */
    ffx_box domain;
    ffx_vec3 gravity; /**< In m/s^2. Default (0, -9.81, 0). */
    float cell_size;  /**< Metres, from 1 to 16 particle spacings. 0 (default) means 2 spacings. */
    int32_t transfer; /**< An #ffx_transfer. Default #FFX_TRANSFER_FLIP. */
    /**
     * Seconds in which #FFX_TRANSFER_FLIP damps motion finer than the grid: a substep keeps the
     * share exp(-dt / pic_time) of it. 0 (default) means 5 sqrt(cell_size / g), and a blend that
     * spares the motion which the grid resolves.
     */
    float pic_time;
    /**
     * Cells that liquid, or a collider that can reach it, may cross in a substep. One particle in
     * 10,000 may go twice as far. The strain that a substep may bring is in proportion. From 0.01
     * to 100. Default 4.
     */
    float max_cfl;
    /** The longest substep, in seconds. 0 (default) leaves the choice to the solver. */
    double max_substep;

    int32_t pressure_solver; /**< An #ffx_pressure_solver. Default #FFX_PRESSURE_MULTIGRID. */
    /**
     * The solve stops when no cell changes its volume by more than this fraction in a substep, and
     * the largest error is also below this fraction of what it was. From 1e-9 to 1. Default 0.001.
     */
    float tolerance;
    int32_t max_iterations; /**< Iterations or sweeps a substep, 1 to 100,000. Default 200. */
    float over_relaxation;  /**< Of #FFX_PRESSURE_GAUSS_SEIDEL, from 1 to 1.99. Default 1.9. */

    int32_t drift_correction; /**< An #ffx_drift_correction. Default #FFX_DRIFT_POSITION. */
    /**
     * Share of the density error removed in a substep, 0 to 2; less in one that is shorter than
     * 0.25 sqrt(cell_size / g). Default 0.03.
     */
    float drift_rate;
    int32_t push_apart_passes; /**< Passes that part overlapping particles, up to 100. Default 0. */
    /**
     * Pushing apart keeps twice this between particles, and this from solids. In metres, at most
     * one particle spacing; 0 (default) means 0.4 spacings.
     */
    float particle_radius;
    /** Of the domain's walls: from 0, free slip (the default), to 1, no slip. */
    float wall_friction;
    /**
     * Multigrid iterations of #FFX_DRIFT_POSITION, 1 to 100. Default 1: the next substep sees what
     * is left.
     */
    int32_t drift_iterations;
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
    /**
     * The m^3 of liquid that had no room in the last substep, because a collider without mass or an
     * emitter forced it into a sealed space. It is compressed, and no force on a collider says so.
     */
    double excess_volume;
} ffx_flip_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_flip_defaults(ffx_flip_config *config, size_t size);

/** Makes a solver. Its time and memory follow the liquid, not the domain. */
FFX_API ffx_status ffx_flip_create(ffx_context *context, const ffx_flip_config *config,
                                   ffx_flip **flip);

/** Releases the caller's reference to the solver. */
FFX_API void ffx_flip_destroy(ffx_flip *flip);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_flip_get_config(const ffx_flip *flip, ffx_flip_config *config, size_t size);

/** Replaces the settings. */
FFX_API ffx_status ffx_flip_set_config(ffx_flip *flip, const ffx_flip_config *config);

/** Makes `shape` an obstacle, and keeps it alive. Each step reads its pose and velocity. */
FFX_API ffx_status ffx_flip_add_collider(ffx_flip *flip, ffx_shape *shape);

/** Removes a collider that was added, and releases the reference to it. */
FFX_API ffx_status ffx_flip_remove_collider(ffx_flip *flip, const ffx_shape *shape);

/**
 * Gives the liquid's mean load on a collider over the last step: `force` in N, and `torque` in N m
 * about the shape's position, in world axes. Either may be NULL.
 *
 * It leaves out the shape's own weight. After a coupled step it includes the load of the cloths. In
 * 2D the liquid is one spacing thick.
 */
FFX_API ffx_status ffx_flip_get_collider_force(const ffx_flip *flip, const ffx_shape *shape,
                                               ffx_vec3 *force, ffx_vec3 *torque);

/**
 * After a step, plain or coupled, sets the pose and velocity of each collider with mass to those at
 * the step's end. This modifies the shapes, and spares the caller the integration.
 *
 * A body whose centre of mass is in the domain rests on its walls, without bouncing and with a
 * friction coefficient of 0.5. A sphere, capsule or cylinder has a rolling resistance of 0.02. Any
 * other contact is the caller's, who may correct the pose and velocity afterwards. A body that has
 * taken no step, or has been teleported since, is left alone. So is one that would pass 10^12 m or
 * m/s, which is #FFX_ERROR_UNSTABLE.
 */
FFX_API ffx_status ffx_flip_move_bodies(ffx_flip *flip);

/**
 * Advances `particles` by `dt` seconds, and reorders them. Particles that were added since the last
 * step and lie in a solid or outside the domain are removed.
 *
 * A domain over 4 million cells long is #FFX_ERROR_LIMIT. Gauss-Seidel with a collider that has
 * mass is #FFX_ERROR_UNSUPPORTED.
 */
FFX_API ffx_status ffx_flip_step(ffx_flip *flip, ffx_particles *particles, double dt);

/** Fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_flip_get_stats(const ffx_flip *flip, ffx_flip_stats *stats, size_t size);

/** The name of stage number `index` of a step, or NULL past the last. The string is static. */
FFX_API const char *ffx_flip_stage_name(size_t index);

/** Gives the wall-clock seconds that the last step spent in the stage `name`. */
FFX_API ffx_status ffx_flip_get_stage_time(const ffx_flip *flip, const char *name, double *seconds);

/** @} */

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
    FFX_SPH_DFSPH = 0,  /**< Divergence-free SPH: incompressible, with long substeps. */
    FFX_SPH_WCSPH = 1,  /**< Weakly compressible, by Tait's equation of state. */
    FFX_SPH_MULLER = 2, /**< In proportion to compression, with the kernels of Müller et al. */
} ffx_sph_method;

/** Settings of an SPH solver. All of them may change between steps. */
typedef struct ffx_sph_config {
    uint32_t size;  /**< Set by ffx_sph_defaults(). */
    int32_t method; /**< An #ffx_sph_method. Default #FFX_SPH_DFSPH. */
    /** The closed tank, whose walls lie exactly here. It must be set. In 2D its z is ignored. */
    ffx_box domain;
    ffx_vec3 gravity;      /**< m/s^2. Default (0, -9.81, 0). */
    float viscosity;       /**< Kinematic, in m^2/s. Default 1e-6, water's; honey has 0.007. */
    float surface_tension; /**< N/m. Default 0; water has 0.072, which shows below a centimetre. */
    /** Of the domain's walls: from 0, free slip (the default), to 1, no slip. */
    float wall_friction;
    /** Damps jitter between particles that approach; from 0 to 1. Default 0.05. */
    float artificial_viscosity;
    /** Spacings that anything may cross in a substep, 0.01 to 2. Default 0.8. */
    float max_cfl;
    /** The longest substep, in seconds. 0 (default) leaves the choice to the solver. */
    double max_substep;

    /**
     * #FFX_SPH_DFSPH: the mean compression that may remain, as a fraction, from 1e-6 to 0.1.
     * Default 0.001.
     */
    float density_tolerance;
    /**
     * #FFX_SPH_DFSPH: the mean compression that the velocities may cause in a substep, as a
     * fraction, from 1e-6 to 0.1. Default 0.001.
     */
    float divergence_tolerance;
    /** Iterations of one DFSPH or implicit viscosity solve, 2 to 100,000. Default 100. */
    int32_t max_iterations;
    /**
     * For WCSPH and Müller's method, in m/s. The cost of a step is in proportion to it, and liquid
     * at a depth d is compressed by g d / sound_speed^2. 0 (default) means 60 sqrt(g spacing), with
     * g at least 9.81 m/s^2: that gives 1% at a depth of 36 particles. Surface tension adds
     * 225 surface_tension / (density spacing) to its square.
     */
    float sound_speed;
} ffx_sph_config;

/** What the last step did. */
typedef struct ffx_sph_stats {
    uint32_t size;       /**< Set by ffx_sph_get_stats(). */
    uint32_t substeps;   /**< Substeps completed. */
    double advanced;     /**< Simulated seconds; less than `dt` only after a failure. */
    uint64_t removed;    /**< Newly added particles that lay in a solid or outside the domain. */
    uint32_t searches;   /**< Times that the particles were sorted and their neighbours found. */
    float sound_speed;   /**< The sound speed in use, in m/s; 0 for #FFX_SPH_DFSPH. */
    uint32_t iterations; /**< Of the divergence and density solves, over all substeps. */
    uint32_t viscosity_iterations; /**< Of the implicit solve, which only thick liquids need. */
    int32_t converged;             /**< 0 if a solve reached `max_iterations`. */
    /** The largest error that a density solve left, as `density_tolerance` measures it. */
    float density_error;
    /** The largest error that a divergence solve left, as `divergence_tolerance` measures it. */
    float divergence_error;
    uint32_t contacts; /**< Particles that touched a wall or collider in the last substep. */
    /**
     * The m^3 of liquid that had no room in the last substep, as when an emitter overfills a closed
     * tank. It is compressed. This is 0 while the liquid as a whole is compressed by less than 1%.
     */
    double excess_volume;
} ffx_sph_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_sph_defaults(ffx_sph_config *config, size_t size);

/** Makes a solver. */
FFX_API ffx_status ffx_sph_create(ffx_context *context, const ffx_sph_config *config,
                                  ffx_sph **sph);

/** Releases the caller's reference to the solver. */
FFX_API void ffx_sph_destroy(ffx_sph *sph);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_sph_get_config(const ffx_sph *sph, ffx_sph_config *config, size_t size);

/** Replaces the settings. */
FFX_API ffx_status ffx_sph_set_config(ffx_sph *sph, const ffx_sph_config *config);

/** Makes `shape` an obstacle, and keeps it alive. Each step reads its pose and velocity. */
FFX_API ffx_status ffx_sph_add_collider(ffx_sph *sph, ffx_shape *shape);

/** Removes a collider that was added, and releases the reference to it. */
FFX_API ffx_status ffx_sph_remove_collider(ffx_sph *sph, const ffx_shape *shape);

/**
 * Gives the liquid's mean load on a collider over the last step: `force` in N, and `torque` in N m
 * about the shape's position, in world axes. Either may be NULL.
 *
 * It leaves out the shape's own weight. After a coupled step it includes the load of the cloths. In
 * 2D the liquid is one spacing thick.
 */
FFX_API ffx_status ffx_sph_get_collider_force(const ffx_sph *sph, const ffx_shape *shape,
                                              ffx_vec3 *force, ffx_vec3 *torque);

/** As ffx_flip_move_bodies(). */
FFX_API ffx_status ffx_sph_move_bodies(ffx_sph *sph);

/**
 * Advances `particles` by `dt` seconds, and reorders them. Particles that were added since the last
 * step and lie in a solid or outside the domain are removed, and those near a collider are shifted
 * to fit it. The domain must be at least one particle spacing wide.
 *
 * It writes the attributes "density" (kg/m^3; low at a free surface) and "pressure" (Pa above the
 * air's; never negative), as they were at the start of the last substep. Tens of thousands of
 * particles in one place are #FFX_ERROR_LIMIT.
 */
FFX_API ffx_status ffx_sph_step(ffx_sph *sph, ffx_particles *particles, double dt);

/** Fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_sph_get_stats(const ffx_sph *sph, ffx_sph_stats *stats, size_t size);

/** The name of stage number `index` of a step, or NULL past the last. The string is static. */
FFX_API const char *ffx_sph_stage_name(size_t index);

/** Gives the wall-clock seconds that the last step spent in the stage `name`. */
FFX_API ffx_status ffx_sph_get_stage_time(const ffx_sph *sph, const char *name, double *seconds);

/** @} */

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
    FFX_CLOTH_XPBD = 1,   /**< One sweep of XPBD a substep: the same fabric in longer substeps. */
} ffx_cloth_method;

/** Settings of a cloth. All of them but `weld` may change between steps. */
typedef struct ffx_cloth_config {
    uint32_t size;       /**< Set by ffx_cloth_defaults(). */
    int32_t method;      /**< An #ffx_cloth_method. Default #FFX_CLOTH_XPBD. */
    ffx_vec3 gravity;    /**< m/s^2. Default (0, -9.81, 0). */
    float areal_density; /**< kg/m^2, from 1e-6 to 1e6. Default 0.2. */
    /** Tension per metre of width, per unit of strain, in N/m; positive. Default 1000. */
    float stretch_stiffness;
    /** Shear modulus of grids and quads, in N/m. Triangles resist by their edges. Default 50. */
    float shear_stiffness;
    /** Bending moment per metre of width, per unit of curvature, in N m. Default 2e-5. */
    float bend_stiffness;
    /** Of each spring, as a fraction of critical damping, from 0 to 1. Default 0.2. */
    float damping;
    /** How far edges and diagonals may stretch, as a fraction. 0 is no limit. Default 0.1. */
    float strain_limit;
    /** kg/m^3. The default, 0, turns air forces off; air at sea level has 1.2. */
    float air_density;
    ffx_vec3 wind; /**< Velocity of the air, in m/s. Default 0; any other needs an `air_density`. */
    float normal_drag;     /**< Coefficient for flow across the sheet; lifts too. Default 1.2. */
    float tangential_drag; /**< Coefficient for flow along the sheet. Default 0.05. */
    /**
     * 1 (default) applies `strain_limit` to each vertex's distance from its nearest pin as well,
     * so that a load far heavier than the cloth cannot stretch it much further. 0 does not.
     */
    int32_t tethers;
    /** The longest substep, in seconds. 0 (default) leaves the choice to the solver. */
    double max_substep;
    /**
     * Seconds, up to 0.002 and to any `max_substep`. Trades stiffness for speed: the fabric is
     * softened as far as substeps of this length need to be stable. The default, 0, keeps the
     * stiffness true.
     */
    double target_substep;
    /**
     * The distance in metres that it keeps from shapes, walls and other layers. 0 (default) means
     * 1/5 of the mean edge or 1/200 of the square root of the area, whichever is less.
     */
    float thickness;
    float friction; /**< Coulomb's coefficient on shapes and walls. Default 0.4. */
    /** Coulomb's coefficient between layers of cloth. Two cloths use their mean. Default 0.4. */
    float layer_friction;
    /** 1 (default) keeps the cloth from passing through itself. 0 does not, and is faster. */
    int32_t self_collision;
    /**
     * 1 (default) joins the vertices that the mesh repeats along its seams, and counts a repeated
     * face once. 0 takes the mesh as it is. It is fixed when the cloth is made.
     */
    int32_t weld;
    /** Cloth that stays slower than this, in m/s, falls asleep. 0 never does. Default 0.002. */
    float sleep_speed;
    /**
     * The points that hold a cloth are its pins, its attachments and its skin's bounded targets.
     * They have jumped if a move of at most 0.25 s changes their velocity by more than this, in
     * m/s, or suddenly turns them by over half a radian at more than this many rad/s. They then
     * carry the cloth along instead of pulling it, and the colliders that jump with them are not
     * swept. An attachment's shape that is teleported counts as moving in 2 ms. A velocity that
     * the caller sets is never a jump, and a cloth that only lies on colliders is never carried.
     * 0 means that nothing jumps. Default 20.
     */
    double jump_speed;
} ffx_cloth_config;

/** What the last step did, and the state that the cloth is in. */
typedef struct ffx_cloth_stats {
    uint32_t size;     /**< Set by ffx_cloth_get_stats(). */
    uint32_t substeps; /**< Substeps completed. */
    double advanced;   /**< Simulated seconds; less than `dt` only after a failure. */
    uint32_t springs;  /**< Structural and shear springs together. */
    uint32_t pins;     /**< Pinned vertices. */
    float max_strain;  /**< Of the most stretched edge or diagonal, as a fraction; at least 0. */
    float max_speed;   /**< Of the fastest vertex, in m/s. */
    int32_t sleeping;  /**< 1 if the cloth is asleep, or else 0. */
    uint32_t stitches; /**< Pairs of ffx_cloth_sew() that are not welded yet. */
} ffx_cloth_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_cloth_defaults(ffx_cloth_config *config, size_t size);

/**
 * Makes a cloth at rest in the shape of `mesh`, which is copied and must have some area.
 *
 * A mesh from ffx_mesh_create_grid(), and the quads of one from ffx_mesh_create_polygons() or
 * ffx_mesh_read(), behave as woven fabric, which shears easily. Slivers, triangles without area,
 * mixed winding and separate pieces are all accepted. A vertex that no triangle uses has no mass
 * and stays where it is. Over 2^26 vertices or triangles is #FFX_ERROR_LIMIT.
 *
 * With `weld`, vertices that coincide up to rounding are one vertex of the cloth, as are those that
 * were sewn. All keep their indices, and report the same motion and equal shares of the mass. To
 * pin or attach one is to do so to all. Their forces add up, positions and velocities that are
 * given to them are averaged, and the least of their distances from a skin counts.
 */
FFX_API ffx_status ffx_cloth_create(ffx_context *context, const ffx_mesh *mesh,
                                    const ffx_cloth_config *config, ffx_cloth **cloth);

/** Releases the caller's reference to the cloth. */
FFX_API void ffx_cloth_destroy(ffx_cloth *cloth);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_cloth_get_config(const ffx_cloth *cloth, ffx_cloth_config *config,
                                        size_t size);

/** Replaces the settings. */
FFX_API ffx_status ffx_cloth_set_config(ffx_cloth *cloth, const ffx_cloth_config *config);

/**
 * Stops `count` vertices and holds them where they are, whether pinned before or not. `indices` are
 * below the vertex count, and may repeat.
 */
FFX_API ffx_status ffx_cloth_pin(ffx_cloth *cloth, const uint32_t *indices, size_t count);

/** Lets `count` pinned or attached vertices go, with their velocity. Free ones are left alone. */
FFX_API ffx_status ffx_cloth_unpin(ffx_cloth *cloth, const uint32_t *indices, size_t count);

/** The number of pinned vertices; 0 for NULL. */
FFX_API size_t ffx_cloth_pin_count(const ffx_cloth *cloth);

/** Copies out the indices of the pinned vertices, in rising order. */
FFX_API ffx_status ffx_cloth_get_pins(const ffx_cloth *cloth, uint32_t *indices, size_t capacity);

/**
 * Sends `count` pinned vertices in straight lines, at steady speeds, to `targets`. They arrive
 * after `seconds` (at least 1e-9) of stepping, alone or coupled, and stop there. To animate pins,
 * call this before each step with that step's `dt`. A vertex that is not pinned is
 * #FFX_ERROR_ARGUMENT.
 */
FFX_API ffx_status ffx_cloth_move_pins(ffx_cloth *cloth, const uint32_t *indices,
                                       const ffx_vec3 *targets, size_t count, double seconds);

/**
 * Keeps `count` pinned vertices moving at `velocities`, in m/s, until they are told otherwise. A
 * vertex that is not pinned is #FFX_ERROR_ARGUMENT.
 */
FFX_API ffx_status ffx_cloth_set_pin_velocities(ffx_cloth *cloth, const uint32_t *indices,
                                                const ffx_vec3 *velocities, size_t count);

/**
 * Makes `count` vertices follow `shape`, from where they now are in its frame as it is now posed.
 * On a mesh each follows the nearest point of the surface, however that deforms. A shape with mass
 * feels their pull.
 *
 * The shape becomes a collider if it is none yet. Pins on these vertices are removed.
 * ffx_cloth_unpin(), ffx_cloth_pin() and ffx_cloth_remove_collider() end an attachment.
 */
FFX_API ffx_status ffx_cloth_attach(ffx_cloth *cloth, const uint32_t *indices, size_t count,
                                    ffx_shape *shape);

/**
 * Keeps each vertex within `max_distances` metres of `targets`, such as its place on an animated
 * character. A distance may be 0, or infinite for a free vertex. During the next step the targets
 * move steadily from those of the last step to these, and then stay. Pins ignore them. `count` must
 * be the cloth's, or 0 to remove the skin.
 */
FFX_API ffx_status ffx_cloth_set_skin(ffx_cloth *cloth, const ffx_vec3 *targets,
                                      const float *max_distances, size_t count);

/**
 * Sews `count` pairs of vertices together for good; `vertex_pairs` holds 2 `count` indices. Steps
 * draw each pair together at about 1 m/s. Once half of the open pairs have met, the next step first
 * welds those, even if it then fails. The seam then bends like the fabric, is flat at rest, and
 * holds liquid. A vertex that no triangle uses is #FFX_ERROR_ARGUMENT, and so are pairs that would
 * join the two ends of an edge.
 */
FFX_API ffx_status ffx_cloth_sew(ffx_cloth *cloth, const uint32_t *vertex_pairs, size_t count);

/**
 * Makes the whole cloth jump, as at a cut in an animation: it rotates about the origin, and then
 * moves by `position`. Velocities, pins, their targets and the skin go with it. The quaternion is
 * normalised, and must not be 0.
 *
 * Those of its colliders that are given the same jump before the next step, by pose or by vertices,
 * sweep only the rest of their move. Any others that have moved are not swept in that step.
 */
FFX_API ffx_status ffx_cloth_teleport(ffx_cloth *cloth, ffx_vec3 position, ffx_quat rotation);

/**
 * Puts a force in newtons on each vertex, until the next call. `count` must be the cloth's, or 0
 * to remove them all. Force on a pinned vertex goes to the pins.
 */
FFX_API ffx_status ffx_cloth_set_forces(ffx_cloth *cloth, const ffx_vec3 *forces, size_t count);

/** Copies out the force of ffx_cloth_set_forces() on each vertex, in N; 0 if there is none. */
FFX_API ffx_status ffx_cloth_get_forces(const ffx_cloth *cloth, ffx_vec3 *forces, size_t capacity);

/**
 * Gives the force in newtons that the cloth put on all its pins together, as a mean over the last
 * step. For a cloth that hangs at rest, it is the weight of the cloth and its load.
 */
FFX_API ffx_status ffx_cloth_get_pin_force(const ffx_cloth *cloth, ffx_vec3 *force);

/**
 * Makes `shape` an obstacle, and keeps it alive. Each step reads its pose and velocity. One with
 * mass falls under the cloth's gravity. The friction is the cloth's, not the shape's.
 *
 * A coupled cloth meets the liquid solver's colliders anyway, so do not add those here.
 */
FFX_API ffx_status ffx_cloth_add_collider(ffx_cloth *cloth, ffx_shape *shape);

/** Removes a collider that was added, and releases the reference to it. */
FFX_API ffx_status ffx_cloth_remove_collider(ffx_cloth *cloth, const ffx_shape *shape);

/**
 * Gives the cloth's force on a collider in N, and its torque about the shape's position in N m, as
 * means over the last step. Either output may be NULL.
 */
FFX_API ffx_status ffx_cloth_get_collider_force(const ffx_cloth *cloth, const ffx_shape *shape,
                                                ffx_vec3 *force, ffx_vec3 *torque);

/** As ffx_flip_move_bodies(), for the cloth's own colliders. Cloth has no walls to rest on. */
FFX_API ffx_status ffx_cloth_move_bodies(ffx_cloth *cloth);

/**
 * Advances the cloth by `dt` seconds. The progress callback is told, and a failure goes back to,
 * the start of each run of substeps, which spans at most 2 ms. Cloth that is crushed until each
 * vertex is near over 4096 edges and triangles is #FFX_ERROR_LIMIT.
 */
FFX_API ffx_status ffx_cloth_step(ffx_cloth *cloth, double dt);

/** The number of vertices; 0 for NULL. */
FFX_API size_t ffx_cloth_vertex_count(const ffx_cloth *cloth);

/** Copies out the positions, in metres. */
FFX_API ffx_status ffx_cloth_get_positions(const ffx_cloth *cloth, ffx_vec3 *positions,
                                           size_t capacity);

/**
 * Copies out the velocities, in m/s. After a step they include no jump. Between
 * ffx_cloth_move_pins() and the step, a pin has the velocity that takes it to its target.
 */
FFX_API ffx_status ffx_cloth_get_velocities(const ffx_cloth *cloth, ffx_vec3 *velocities,
                                            size_t capacity);

/** Copies out the masses in kg, pinned or not: a third of each triangle's goes to each corner. */
FFX_API ffx_status ffx_cloth_get_masses(const ffx_cloth *cloth, float *masses, size_t capacity);

/**
 * Moves every vertex, pins too, and keeps the rest shape. It is a jump, which pushes nothing on the
 * way. `count` must be the cloth's.
 */
FFX_API ffx_status ffx_cloth_set_positions(ffx_cloth *cloth, const ffx_vec3 *positions,
                                           size_t count);

/**
 * Replaces the velocities, in m/s, but for pinned and unused vertices. `count` must be the cloth's.
 */
FFX_API ffx_status ffx_cloth_set_velocities(ffx_cloth *cloth, const ffx_vec3 *velocities,
                                            size_t count);

/**
 * Makes a mesh of the cloth as it is now, with its velocities, which the caller destroys. It has
 * the faces, quads and attributes of the mesh that the cloth was made from. Its normals are smooth
 * across welded seams.
 */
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

/**
 * @defgroup coupling Liquid and cloth
 * Steps a liquid and cloth together, so that each pushes the other.
 * @{
 */

/** Joins any number of cloths to the liquid solver that it steps. */
typedef struct ffx_coupling ffx_coupling;

/** How the liquid feels the cloth. */
typedef enum ffx_coupling_method {
    /** Through boundary samples on the cloth, contact, and continuous collision detection. */
    FFX_COUPLING_SAMPLES = 0,
    /** Without the samples. It is faster, but particles crowd against the cloth. */
    FFX_COUPLING_CCD = 1,
} ffx_coupling_method;

/** Settings of a coupling. All of them may change between steps. */
typedef struct ffx_coupling_config {
    uint32_t size;  /**< Set by ffx_coupling_defaults(). */
    int32_t method; /**< An #ffx_coupling_method. Default #FFX_COUPLING_SAMPLES. */
    /**
     * Metres, from 1/4 to 1 particle spacing. 0 (default) means 1, and is the only value that
     * #FFX_COUPLING_CCD takes.
     */
    float sample_spacing;
    /** Drag between liquid and cloth, from 0 (free slip) to 1. Default 0.2. */
    float friction;
} ffx_coupling_config;

/** What the last step did. The solver and each cloth have their own stats for it too. */
typedef struct ffx_coupling_stats {
    uint32_t size;             /**< Set by ffx_coupling_get_stats(). */
    uint32_t substeps;         /**< Of the liquid, completed. */
    double advanced;           /**< Simulated seconds; less than `dt` only after a failure. */
    uint64_t contact_substeps; /**< The shorter substeps of the cloth and its contact forces. */
    uint64_t samples;          /**< Boundary samples on all cloths; 0 while no liquid is near. */
    uint64_t corrections;      /**< Particles that crossed the cloth and were put back. */
    /**
     * Substeps in which a particle had more than 256 samples near it and ignored the rest. The
     * cloth is crumpled, or far finer than the liquid. Always 0 on an OpenCL device.
     */
    uint64_t crowded;
} ffx_coupling_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_coupling_defaults(ffx_coupling_config *config, size_t size);

/** Makes a coupling that has no cloth yet. */
FFX_API ffx_status ffx_coupling_create(ffx_context *context, const ffx_coupling_config *config,
                                       ffx_coupling **coupling);

/** Releases the caller's reference to the coupling. */
FFX_API void ffx_coupling_destroy(ffx_coupling *coupling);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_coupling_get_config(const ffx_coupling *coupling,
                                           ffx_coupling_config *config, size_t size);

/** Replaces the settings. */
FFX_API ffx_status ffx_coupling_set_config(ffx_coupling *coupling,
                                           const ffx_coupling_config *config);

/** Adds a cloth, and keeps it alive. Adding it twice is #FFX_ERROR_ARGUMENT. */
FFX_API ffx_status ffx_coupling_add_cloth(ffx_coupling *coupling, ffx_cloth *cloth);

/** Removes a cloth. One that was not added is #FFX_ERROR_ARGUMENT. */
FFX_API ffx_status ffx_coupling_remove_cloth(ffx_coupling *coupling, const ffx_cloth *cloth);

/**
 * Advances `particles` with `sph`, and every cloth, by `dt` seconds. It takes the place of
 * ffx_sph_step() and ffx_cloth_step(). It has their failures, and the progress callback is that of
 * the solver's context. A 2D set is #FFX_ERROR_UNSUPPORTED.
 *
 * Each cloth keeps its own gravity. It also meets the other cloths, and the solver's walls and
 * colliders.
 */
FFX_API ffx_status ffx_coupling_step_sph(ffx_coupling *coupling, ffx_sph *sph,
                                         ffx_particles *particles, double dt);

/**
 * Like ffx_coupling_step_sph(), with `flip` and in place of ffx_flip_step(). FLIP takes no samples,
 * so `method` and `sample_spacing` must be at their defaults; others are #FFX_ERROR_UNSUPPORTED.
 */
FFX_API ffx_status ffx_coupling_step_flip(ffx_coupling *coupling, ffx_flip *flip,
                                          ffx_particles *particles, double dt);

/**
 * Advances every cloth by `dt` seconds without any liquid. It takes the place of ffx_cloth_step()
 * for cloths that are to collide with each other, as they do in every step of a coupling. Of the
 * coupling's stats it sets only `advanced`.
 */
FFX_API ffx_status ffx_coupling_step_cloth(ffx_coupling *coupling, double dt);

/** Fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_coupling_get_stats(const ffx_coupling *coupling, ffx_coupling_stats *stats,
                                          size_t size);

/** The name of stage number `index` of a step, or NULL past the last. The string is static. */
FFX_API const char *ffx_coupling_stage_name(size_t index);

/** Gives the wall-clock seconds that the last step spent in the stage `name`. */
FFX_API ffx_status ffx_coupling_get_stage_time(const ffx_coupling *coupling, const char *name,
                                               double *seconds);

/** @} */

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
    /**
     * Scales the height of new waves, from 0 (none start) to 10. At 1 (default) they start with an
     * amplitude of 0.12 of their wavelength.
     */
    float strength;
    /**
     * Of the waves, in m/s. 0 (default) means that of a deep-water wave of the given `wavelength`.
     */
    float speed;
    /**
     * Heights decay as exp(-damping t), in 1/s. 0 (default) means 0.02 speed / point spacing. Less
     * than half of that is raised to half, which the waves need to stay stable.
     */
    float damping;
    /**
     * Of the shortest waves that start, in metres. At least 4 point spacings; 0 (default) means 6.
     */
    float wavelength;
    /** From 1 (default) to 4. Each further octave is twice as long and as high as the last. */
    int32_t octaves;
    /**
     * Waves start where the surface curves more sharply than a sphere of this radius, in metres. 0
     * (default) means 12 particle spacings.
     */
    float curvature_radius;
    /**
     * Heights are clamped to this, in metres. 0 (default) means 0.2 of the longest wavelength,
     * times `strength` if that is above 1.
     */
    float max_height;
    /** Rounds in each step that smooth the points and even them out, from 1 to 32. Default 4. */
    int32_t rounds;
    /**
     * The points lie about 2 particle spacings outside the liquid. ffx_turbulence_get_points()
     * moves them back in by this many spacings, from 0 (default) to 2. 1 suits drawing them with
     * the liquid.
     */
    float inset;
} ffx_turbulence_config;

/** What the last step did. After a failed step only `points` is not 0. */
typedef struct ffx_turbulence_stats {
    uint32_t size;       /**< Set by ffx_turbulence_get_stats(). */
    uint32_t substeps;   /**< Of the wave equation. */
    double advanced;     /**< Simulated seconds. */
    uint64_t points;     /**< On the surface now. */
    uint64_t added;      /**< Points that the step added. */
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

/** Releases the caller's reference to the turbulence. */
FFX_API void ffx_turbulence_destroy(ffx_turbulence *turbulence);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_turbulence_get_config(const ffx_turbulence *turbulence,
                                             ffx_turbulence_config *config, size_t size);

/** Replaces the settings. */
FFX_API ffx_status ffx_turbulence_set_config(ffx_turbulence *turbulence,
                                             const ffx_turbulence_config *config);

/**
 * Makes `shape`, a solid or a shell, a wall, and keeps it alive. As for a solver, its pose is that
 * at the start of a step and it moves with its velocity, so step both before you set the next pose.
 */
FFX_API ffx_status ffx_turbulence_add_collider(ffx_turbulence *turbulence, ffx_shape *shape);

/** Removes a collider that was added, and releases the reference to it. */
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
FFX_API ffx_status ffx_turbulence_get_points(const ffx_turbulence *turbulence,
                                             ffx_particles **points);

/**
 * Replaces the waves by ones at rest, to paint ripples or to calm the surface. `heights` is in
 * metres, in the order of ffx_turbulence_get_points(), and `count` must be the number of points.
 * The normals follow at the next step.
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

/**
 * @defgroup mesher Surface
 * The surface of any 3D liquid as a mesh: closed, manifold and facing outwards, with a normal and
 * a velocity at each vertex. Each particle counts as its spacing cubed of liquid.
 * @{
 */

/** Settings, walls and scratch for meshing. It keeps nothing of one build for the next. */
typedef struct ffx_mesher ffx_mesher;

/** Settings of a mesher. All of them may change between builds. */
typedef struct ffx_mesher_config {
    uint32_t size; /**< Set by ffx_mesher_defaults(). */
    /** The tank. The mesh lies flat on its walls and never leaves it. All 0 (default): none. */
    ffx_box domain;
    /**
     * The size of the triangles, in metres. 0 (default) means half the particle spacing; above 0.7
     * spacings single drops can slip through the grid. It is at least 1/8 of a spacing, and is
     * rounded down to 8 spacings over a whole number, and to 2 spacings at most.
     */
    float cell_size;
    /**
     * Scales the height below which bumps count as the particles' scatter and are flattened, from
     * 0 (none are) to 4. Default 1.
     */
    float smoothing;
    /** 1 gives the mesh each attribute of the particles, as a mean of the nearest. Default 0. */
    int32_t attributes;
} ffx_mesher_config;

/** What the last build made. All 0 if it failed on the way. */
typedef struct ffx_mesher_stats {
    uint32_t size;      /**< Set by ffx_mesher_get_stats(). */
    float cell_size;    /**< The cell size in use, in metres. */
    uint64_t vertices;  /**< Of the mesh. */
    uint64_t triangles; /**< Of the mesh. */
    double volume;      /**< That the mesh encloses, in m^3. */
} ffx_mesher_stats;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_mesher_defaults(ffx_mesher_config *config, size_t size);

/** Makes a mesher. */
FFX_API ffx_status ffx_mesher_create(ffx_context *context, const ffx_mesher_config *config,
                                     ffx_mesher **mesher);

/** Releases the caller's reference to the mesher. Its meshes live on. */
FFX_API void ffx_mesher_destroy(ffx_mesher *mesher);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_mesher_get_config(const ffx_mesher *mesher, ffx_mesher_config *config,
                                         size_t size);

/** Replaces the settings. */
FFX_API ffx_status ffx_mesher_set_config(ffx_mesher *mesher, const ffx_mesher_config *config);

/**
 * Makes `shape` a wall, and keeps it alive. A build takes it as it is posed then, so set the pose
 * of a moving shape for the next step before you build. A shell keeps the mesh on its wet side.
 */
FFX_API ffx_status ffx_mesher_add_collider(ffx_mesher *mesher, ffx_shape *shape);

/** Removes a collider that was added, and releases the reference to it. */
FFX_API ffx_status ffx_mesher_remove_collider(ffx_mesher *mesher, const ffx_shape *shape);

/**
 * Makes the mesh of `particles`, which the caller destroys. Every edge has two triangles, which run
 * counter-clockwise as seen from outside. Normals are unit vectors, and velocities are those of the
 * nearest particles, in m/s. An empty set gives an empty mesh.
 *
 * `turbulence` may be NULL. Otherwise it has just been stepped with these particles: cells are then
 * no larger than its point spacing, its waves displace the mesh, and the attribute "height" says by
 * how many metres outwards.
 *
 * Turbulence of another spacing is #FFX_ERROR_ARGUMENT, and a 2D set is #FFX_ERROR_UNSUPPORTED.
 * #FFX_ERROR_LIMIT means a `cell_size` below an eighth of the spacing, a particle over 7.6 million
 * spacings from the bulk, or over 2^30 triangles. The progress callback can cancel it. After a
 * failure the mesher can be used again.
 */
FFX_API ffx_status ffx_mesher_build(ffx_mesher *mesher, const ffx_particles *particles,
                                    const ffx_turbulence *turbulence, ffx_mesh **mesh);

/** Fills `stats`, whose sizeof is `size`. */
FFX_API ffx_status ffx_mesher_get_stats(const ffx_mesher *mesher, ffx_mesher_stats *stats,
                                        size_t size);

/** The name of stage number `index` of a build, or NULL past the last. The string is static. */
FFX_API const char *ffx_mesher_stage_name(size_t index);

/** Gives the wall-clock seconds that the last build spent in the stage `name`. */
FFX_API ffx_status ffx_mesher_get_stage_time(const ffx_mesher *mesher, const char *name,
                                             double *seconds);

/** @} */

/**
 * @defgroup preview Preview
 * Draws a scene into memory, without a window or a GPU.
 *
 * For each frame: clear, draw each thing, and get the pixels. Things hide each other by depth, and
 * water shows what is behind it, in whichever order they are drawn. A colour is an #ffx_vec3 of
 * sRGB red, green and blue, each from 0 to 1.
 * @{
 */

/** A camera and the image that it has seen so far. */
typedef struct ffx_preview ffx_preview;

/** How a camera maps the scene to the image. */
typedef enum ffx_projection {
    FFX_PROJECTION_PERSPECTIVE = 0, /**< Rays spread from the eye. */
    /** Rays are parallel. The scale is the one that a perspective view has at its target. */
    FFX_PROJECTION_ORTHOGRAPHIC = 1,
} ffx_projection;

/** Settings of a preview. All of them may change between frames. */
typedef struct ffx_preview_config {
    uint32_t size;         /**< Set by ffx_preview_defaults(). */
    int32_t width;         /**< Pixels, 1 to 8192. Default 640. */
    int32_t height;        /**< Pixels, 1 to 8192. Default 360. */
    int32_t supersampling; /**< Samples along each side of a pixel, 1 to 4. Default 2. */
    int32_t projection;    /**< An #ffx_projection. Default perspective. */
    ffx_vec3 eye;          /**< Where the camera is, in metres. Default (0, 0, 3). */
    ffx_vec3 target;     /**< The point in the middle of the image; not `eye`. Default (0, 0, 0). */
    ffx_vec3 up;         /**< Towards the sky; not along the line of sight. Default (0, 1, 0). */
    float field_of_view; /**< From top to bottom, in radians, 0.001 to 3. Default 0.6. */
    /**
     * Metres ahead of the eye at which the view begins. 0 (default) means 1/1000 of the way to
     * `target`.
     */
    float near_distance;
    /**
     * Metres of water that hide about half of what is behind. 0 (default) means 1/12 of the view's
     * height.
     */
    float clarity;
    ffx_vec3 background; /**< The colour where nothing is drawn. Default a pale grey. */
} ffx_preview_config;

/** What particles are drawn as. */
typedef enum ffx_look {
    /** Splats if the set has a "normal" attribute of 3 components, or else a surface. */
    FFX_LOOK_WATER = 0,
    FFX_LOOK_SPHERES = 1, /**< An opaque ball each. */
    FFX_LOOK_SURFACE = 2, /**< A body of water with a smoothed surface and pale spray. */
    /**
     * A water surface of blended discs that face along the "normal" attribute. Draw the coarse
     * liquid as well, to give it a body: splats show through up to two spacings of that.
     */
    FFX_LOOK_SPLATS = 3,
} ffx_look;

/** How to draw a particle set. */
typedef struct ffx_preview_style {
    uint32_t size;  /**< Set by ffx_preview_style_defaults(). */
    int32_t look;   /**< An #ffx_look. Default water. */
    ffx_vec3 color; /**< Of a ball, or of deep water. Default a sea blue. */
    /**
     * Metres. 0 (default) means 0.5 spacings for spheres, 1 for a surface (2 in 2D), 1.5 for
     * splats.
     */
    float radius;
    /** The speed, in m/s, at which the colour has faded to white. 0 (default) leaves it alone. */
    float white_speed;
} ffx_preview_style;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_preview_defaults(ffx_preview_config *config, size_t size);

/**
 * Sets `eye` and `target` so that the camera looks along `direction`, of any length but 0, and
 * `box`, which may be flat, just fits the image. Set the other fields first: a `direction` along
 * `up` is #FFX_ERROR_ARGUMENT. For an orthographic view of a deep box it narrows `field_of_view`
 * too, to keep the eye outside.
 */
FFX_API ffx_status ffx_preview_frame_box(ffx_preview_config *config, ffx_box box,
                                         ffx_vec3 direction);

/** Fills `style`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_preview_style_defaults(ffx_preview_style *style, size_t size);

/** Makes a preview with a clear image. It holds about 70 bytes a sample. */
FFX_API ffx_status ffx_preview_create(ffx_context *context, const ffx_preview_config *config,
                                      ffx_preview **preview);

/** Releases the caller's reference to the preview. */
FFX_API void ffx_preview_destroy(ffx_preview *preview);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_preview_get_config(const ffx_preview *preview, ffx_preview_config *config,
                                          size_t size);

/** Replaces the settings and clears the image. After any failure both are as they were. */
FFX_API ffx_status ffx_preview_set_config(ffx_preview *preview, const ffx_preview_config *config);

/** Starts a new image, of the background alone. */
FFX_API ffx_status ffx_preview_clear(ffx_preview *preview);

/**
 * Draws a 2D or 3D set. A NULL `style` means the defaults. A particle that reaches nearer than
 * `near_distance` is left out whole. #FFX_LOOK_SPLATS on a set without normals is
 * #FFX_ERROR_ARGUMENT. Covering the image over 16,384 times is #FFX_ERROR_LIMIT.
 */
FFX_API ffx_status ffx_preview_draw_particles(ffx_preview *preview, const ffx_particles *particles,
                                              const ffx_preview_style *style);

/**
 * Draws both sides of a mesh, shaded smoothly except at sharp creases. Covering the image over
 * 16,384 times is #FFX_ERROR_LIMIT.
 */
FFX_API ffx_status ffx_preview_draw_mesh(ffx_preview *preview, const ffx_mesh *mesh,
                                         ffx_vec3 color);

/** Draws a shape as it is posed now, and as the solvers see it. */
FFX_API ffx_status ffx_preview_draw_shape(ffx_preview *preview, const ffx_shape *shape,
                                          ffx_vec3 color);

/** Draws the edges of `box`, which may be flat, and a tiled floor on the face opposite to `up`. */
FFX_API ffx_status ffx_preview_draw_tank(ffx_preview *preview, ffx_box box);

/**
 * Copies out what has been drawn since the image was cleared: rows from the top, each pixel as red,
 * green, blue and an alpha of 255. `capacity` counts bytes, and 4 x width x height are needed. It
 * shades the water in the preview's own memory, so it needs exclusive use too.
 */
FFX_API ffx_status ffx_preview_get_pixels(ffx_preview *preview, uint8_t *rgba, size_t capacity);

/** @} */

/**
 * @defgroup checkpoint Checkpoints
 * Saves a simulation to a file or to memory, and restores it. The resumed run equals the
 * uninterrupted one to the bit, with the same release, device and SIMD path.
 *
 * A restore goes into the handles that were saved, or into like ones made anew: shapes of the same
 * type and size, and cloths of the same mesh. It replaces settings, state, poses, pins, and the
 * lists of colliders and cloths. A context's settings and stage times are not saved. A checkpoint
 * opens on any device and SIMD path, and in any later release.
 * @{
 */

/** A list of named handles that are saved and restored together. It keeps them alive. */
typedef struct ffx_checkpoint ffx_checkpoint;

/** Makes an empty list. On a big-endian processor it is #FFX_ERROR_UNSUPPORTED. */
FFX_API ffx_status ffx_checkpoint_create(ffx_context *context, ffx_checkpoint **checkpoint);

/** Releases the caller's reference to the list. */
FFX_API void ffx_checkpoint_destroy(ffx_checkpoint *checkpoint);

/**
 * Lists a set under `name`, which is copied and has 1 to 63 bytes. A name or a handle that is
 * listed already is #FFX_ERROR_ARGUMENT. The order does not matter.
 */
FFX_API ffx_status ffx_checkpoint_add_particles(ffx_checkpoint *checkpoint, const char *name,
                                                ffx_particles *particles);

/** Lists an emitter, as ffx_checkpoint_add_particles() does a set. */
FFX_API ffx_status ffx_checkpoint_add_emitter(ffx_checkpoint *checkpoint, const char *name,
                                              ffx_emitter *emitter);

/** Lists a shape, as ffx_checkpoint_add_particles() does a set. */
FFX_API ffx_status ffx_checkpoint_add_shape(ffx_checkpoint *checkpoint, const char *name,
                                            ffx_shape *shape);

/** Lists a FLIP solver, as ffx_checkpoint_add_particles() does a set. */
FFX_API ffx_status ffx_checkpoint_add_flip(ffx_checkpoint *checkpoint, const char *name,
                                           ffx_flip *flip);

/** Lists an SPH solver, as ffx_checkpoint_add_particles() does a set. */
FFX_API ffx_status ffx_checkpoint_add_sph(ffx_checkpoint *checkpoint, const char *name,
                                          ffx_sph *sph);

/** Lists a cloth, as ffx_checkpoint_add_particles() does a set. */
FFX_API ffx_status ffx_checkpoint_add_cloth(ffx_checkpoint *checkpoint, const char *name,
                                            ffx_cloth *cloth);

/** Lists a coupling, as ffx_checkpoint_add_particles() does a set. */
FFX_API ffx_status ffx_checkpoint_add_coupling(ffx_checkpoint *checkpoint, const char *name,
                                               ffx_coupling *coupling);

/** Lists turbulence, as ffx_checkpoint_add_particles() does a set. */
FFX_API ffx_status ffx_checkpoint_add_turbulence(ffx_checkpoint *checkpoint, const char *name,
                                                 ffx_turbulence *turbulence);

/** Lists a mesher, as ffx_checkpoint_add_particles() does a set. */
FFX_API ffx_status ffx_checkpoint_add_mesher(ffx_checkpoint *checkpoint, const char *name,
                                             ffx_mesher *mesher);

/**
 * Copies `size` bytes of the caller's own, such as the frame number, which later saves include. A
 * restore replaces them by those that were saved.
 */
FFX_API ffx_status ffx_checkpoint_set_note(ffx_checkpoint *checkpoint, const void *note,
                                           size_t size);

/** The bytes in the note; 0 for NULL. */
FFX_API size_t ffx_checkpoint_note_size(const ffx_checkpoint *checkpoint);

/** Copies out the note. `capacity` counts bytes. */
FFX_API ffx_status ffx_checkpoint_get_note(const ffx_checkpoint *checkpoint, void *note,
                                           size_t capacity);

/**
 * Saves the listed handles to a file, and does not change how they go on. Every collider and cloth
 * that one of them refers to must be listed too, or it is #FFX_ERROR_ARGUMENT.
 *
 * A failure (#FFX_ERROR_IO) or a crash leaves an earlier file whole.
 */
FFX_API ffx_status ffx_checkpoint_save(const ffx_checkpoint *checkpoint, const char *path);

/**
 * Gives the bytes that a save of the handles, as they are now, would take. A collider or a cloth
 * that is not listed is #FFX_ERROR_ARGUMENT here too.
 */
FFX_API ffx_status ffx_checkpoint_get_size(const ffx_checkpoint *checkpoint, size_t *size);

/**
 * Puts what ffx_checkpoint_save() would write into `bytes`, and its length into `size`, unless that
 * is NULL. `bytes` needs no alignment, and ffx_checkpoint_get_size() gives the `capacity` that it
 * needs, in bytes. It allocates only for state on a device.
 */
FFX_API ffx_status ffx_checkpoint_save_bytes(const ffx_checkpoint *checkpoint, void *bytes,
                                             size_t capacity, size_t *size);

/**
 * Restores the listed handles from a file: all of them, or after any failure none. Meanwhile the
 * whole file is held in memory, in the list's context.
 *
 * A file that cannot be read is #FFX_ERROR_IO. One that is truncated, altered, of a later format or
 * holds impossible values is #FFX_ERROR_FORMAT. One whose names, kinds, shapes or meshes are not
 * those of the list is #FFX_ERROR_ARGUMENT.
 */
FFX_API ffx_status ffx_checkpoint_restore(ffx_checkpoint *checkpoint, const char *path);

/** Like ffx_checkpoint_restore(), from the `size` bytes of a save, which need no alignment. */
FFX_API ffx_status ffx_checkpoint_restore_bytes(ffx_checkpoint *checkpoint, const void *bytes,
                                                size_t size);

/** @} */

#ifdef __cplusplus
}
#endif

#endif
