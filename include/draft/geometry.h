/**
 * @defgroup mesh Meshes
 * Triangle meshes, for colliders, cloth and the preview.
 * @{
 */

/** A triangle mesh. It never changes once made. */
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
 * Makes a flat sheet of `columns` x `rows` vertices (at least 2 each) that spans the edges `u` and
 * `v` from `origin`. The vertex in column i and row j has index j * columns + i, and the
 * triangles face along the cross product of `u` and `v`.
 */
FFX_API ffx_status ffx_mesh_create_grid(ffx_context *context, ffx_vec3 origin, ffx_vec3 u,
                                        ffx_vec3 v, size_t columns, size_t rows, ffx_mesh **mesh);

/**
 * Reads the vertices and faces of a Wavefront OBJ file, in any locale. Polygons are cut into
 * triangles, and all objects and groups join one mesh.
 *
 * A file that cannot be read is #FFX_ERROR_IO. One that is broken or has no faces is
 * #FFX_ERROR_FORMAT, and the message gives the line.
 */
FFX_API ffx_status ffx_mesh_read(ffx_context *context, const char *path, ffx_mesh **mesh);

/** Gives up the caller's hold on the mesh. */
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

/** @} */

/**
 * @defgroup shape Shapes
 * Solids that serve as colliders, as regions to fill, and as drains.
 *
 * A shape's world point is position + rotation x its point as made. In a 2D scene a shape is its
 * section with the plane z = 0.
 * @{
 */

/** A solid with a pose and a velocity. */
typedef struct ffx_shape ffx_shape;

/** Makes a box from two corners. In a 2D scene its extent along z is ignored. */
FFX_API ffx_status ffx_shape_create_box(ffx_context *context, ffx_vec3 lower, ffx_vec3 upper,
                                        ffx_shape **shape);

/** Makes a sphere. */
FFX_API ffx_status ffx_shape_create_sphere(ffx_context *context, ffx_vec3 center, float radius,
                                           ffx_shape **shape);

/** Makes a capsule: all points within `radius` of the segment from `a` to `b`. */
FFX_API ffx_status ffx_shape_create_capsule(ffx_context *context, ffx_vec3 a, ffx_vec3 b,
                                            float radius, ffx_shape **shape);

/** Makes a cylinder whose flat ends are centred on `a` and `b`. */
FFX_API ffx_status ffx_shape_create_cylinder(ffx_context *context, ffx_vec3 a, ffx_vec3 b,
                                             float radius, ffx_shape **shape);

/** Makes a half-space. Its surface passes through `point`, and `normal` points out of the solid. */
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
} ffx_shape_mesh_config;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_shape_mesh_defaults(ffx_shape_mesh_config *config, size_t size);

/**
 * Makes the solid that a mesh encloses, from a copy of it. A NULL `config` means the defaults.
 *
 * The mesh may have either or mixed winding, repeated vertices, overlapping pieces and small holes.
 * A piece that faces inwards and lies wholly within others is a cavity. A mesh that encloses no
 * volume, such as a sheet, is #FFX_ERROR_ARGUMENT.
 */
FFX_API ffx_status ffx_shape_create_mesh(ffx_context *context, const ffx_mesh *mesh,
                                         const ffx_shape_mesh_config *config, ffx_shape **shape);

/** Gives up the caller's hold on the shape. */
FFX_API void ffx_shape_destroy(ffx_shape *shape);

/**
 * Sets where the shape is at the start of the next step. The quaternion is normalised.
 *
 * If a solver's last step left the shape elsewhere, the next one sweeps it through the difference
 * too, pushing what lies in the way, and ends where this pose and the velocity lead.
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
