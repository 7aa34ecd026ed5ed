/* Meshes and shapes. */
#include "properties/moves.h"

/* Meshes */

static const char *const formats[] = {"obj", "obj", "OBJ", "ply", "vtk"};

/* Past the limit, which must be checked before the array is read. */
static size_t or_too_many(size_t count)
{
    return cheat() ? SIZE_MAX >> roll(33) : count;
}

MOVE(ffx_mesh_create, 4)
{
    static const uint32_t tetrahedron[] = {0, 1, 2, 0, 3, 1, 1, 3, 2, 2, 3, 0};
    const bool closed = chance(0.6f);
    const size_t vertices = closed ? 4 + roll(2) : roll(12), triangles = closed ? 4 : roll(12);
    const void *corners = closed ? tetrahedron : indices(3 * triangles, vertices);
    CALL(ffx_mesh_create, any_context(), vectors(vertices, point), or_too_many(vertices), corners,
         or_too_many(triangles), new_handle(MESH));
}

MOVE(ffx_mesh_create_polygons, 2)
{
    const size_t vertices = 1 + roll(12), polygons = roll(4);
    uint32_t *sizes = block_of(polygons * sizeof *sizes);
    size_t corners = 0;
    for (size_t p = 0; p < polygons; p++)
        corners += sizes[p] = 3 + roll(6);
    if (polygons > 0 && cheat())
        sizes[0] = chance(0.5f) ? roll(3) : UINT32_MAX;
    CALL(ffx_mesh_create_polygons, any_context(), vectors(vertices, point), or_too_many(vertices),
         indices(corners, vertices), corners, sizes, polygons, new_handle(MESH));
}

MOVE(ffx_mesh_create_grid, 3)
{
    const ffx_box box = region();
    const ffx_vec3 size = v3_sub(box.upper, box.lower);
    const ffx_vec3 v = chance(0.5f) ? v3(0, 0, size.z) : vector(5 * dice.unit);
    dice.doomed = false; /* Not all of the box is used. */
    CALL(ffx_mesh_create_grid, any_context(), box.lower, v3(size.x, 0, 0), v, amount(2, 5),
         amount(2, 5), new_handle(MESH));
}

PLAIN(ffx_mesh_read, 2, any_context(), path_ending("obj"), new_handle(MESH));
PLAIN(ffx_mesh_read_vertices, 1, any_context(), path_ending(ONE_OF(formats)), new_handle(MESH));
PLAIN(ffx_mesh_write, 3, reading(MESH), path_ending(ONE_OF(formats)));
DESTROYS(ffx_mesh_destroy, MESH);
COUNTS(ffx_mesh_vertex_count, MESH);
COUNTS(ffx_mesh_triangle_count, MESH);
PLAIN(ffx_mesh_get_bounds, 1, reading(MESH), FLOATS_OUT(ffx_box));
GETS_ARRAY(ffx_mesh_get_vertices, MESH, ffx_mesh_vertex_count, ffx_vec3, FLOATS);
GETS_ARRAY(ffx_mesh_get_triangles, MESH, ffx_mesh_triangle_count, ffx_triangle, BYTES);
GETS_ARRAY(ffx_mesh_get_normals, MESH, ffx_mesh_vertex_count, ffx_vec3, FLOATS);
GETS_ARRAY(ffx_mesh_get_velocities, MESH, ffx_mesh_vertex_count, ffx_vec3, FLOATS);
SETS_VECTORS(ffx_mesh_set_normals, 1, MESH, ffx_mesh_vertex_count, velocity);
SETS_VECTORS(ffx_mesh_set_velocities, 1, MESH, ffx_mesh_vertex_count, velocity);
HAS_ATTRIBUTES(mesh, MESH, ffx_mesh_vertex_count);

/* Shapes */

MOVE(ffx_shape_create_box, 3)
{
    const ffx_box box = region();
    CALL(ffx_shape_create_box, any_context(), box.lower, box.upper, new_handle(SHAPE));
}

PLAIN(ffx_shape_create_sphere, 2, any_context(), point(), metres(1, 3), new_handle(SHAPE));
PLAIN(ffx_shape_create_capsule, 2, any_context(), point(), point(), metres(0.2f, 2),
      new_handle(SHAPE));
PLAIN(ffx_shape_create_cylinder, 2, any_context(), point(), point(), metres(0.2f, 2),
      new_handle(SHAPE));
PLAIN(ffx_shape_create_half_space, 1, any_context(), point(), vector(1), new_handle(SHAPE));
FILLS(ffx_shape_mesh_defaults, ffx_shape_mesh_config, BYTES, );

MOVE(ffx_shape_create_mesh, 5)
{
    ffx_shape_mesh_config config;
    must(ffx_shape_mesh_defaults(&config, sizeof config));
    config.shell = enumerator(2);
    if (config.shell != 1)
        config.resolution = cheat() ? 7 + 1018 * (int32_t)roll(2) : 8 + (int32_t)roll(4);
    if (cheat())
        config.size += 4;
    CALL(ffx_shape_create_mesh, any_context(), reading(MESH), &config, new_handle(SHAPE));
}

DESTROYS(ffx_shape_destroy, SHAPE);
PLAIN(ffx_shape_set_pose, 5, changing(SHAPE), vector(dice.unit), rotation());
PLAIN(ffx_shape_teleport, 2, changing(SHAPE), vector(3 * dice.unit), rotation());
PLAIN(ffx_shape_get_pose, 1, reading(SHAPE), OPTIONAL_OUT(ffx_vec3), OPTIONAL_OUT(ffx_quat));
PLAIN(ffx_shape_set_velocity, 4, changing(SHAPE), velocity(), vector(5));
PLAIN(ffx_shape_get_velocity, 1, reading(SHAPE), OPTIONAL_OUT(ffx_vec3), OPTIONAL_OUT(ffx_vec3));
PLAIN(ffx_shape_set_load, 4, changing(SHAPE), vector(5), vector(0.1f));
PLAIN(ffx_shape_get_load, 1, reading(SHAPE), OPTIONAL_OUT(ffx_vec3), OPTIONAL_OUT(ffx_vec3));
PLAIN(ffx_shape_set_friction, 3, changing(SHAPE), real(0, 1));
PLAIN(ffx_shape_get_friction, 1, reading(SHAPE), FLOATS_OUT(float));

MOVE(ffx_shape_set_mass, 4)
{
    const float typical = 3e4f * dice.unit * dice.unit * dice.unit;
    const float moment = typical * dice.unit * dice.unit;
    float inertia[9] = {0};
    const float mass = real(0.01f * typical, 3 * typical);
    const bool given = mass != 0 && chance(0.4f);
    for (int axis = 0; given && axis < 3; axis++)
        inertia[4 * axis] = real(moment, 4 * moment);
    if (given)
        inertia[1] = inertia[3] = real(0, moment / 2);
    CALL(ffx_shape_set_mass, changing(SHAPE), mass, point(), given ? inertia : NULL);
}

PLAIN(ffx_shape_get_mass, 1, reading(SHAPE), OPTIONAL_OUT(float), OPTIONAL_OUT(ffx_vec3),
      OPTIONAL_OUT(float[9]));
PLAIN(ffx_shape_get_moments, 1, reading(SHAPE), OPTIONAL_OUT(float), OPTIONAL_OUT(ffx_vec3),
      OPTIONAL_OUT(float[9]));

MOVE(ffx_shape_set_vertices, 5)
{
    ffx_shape *shape = changing(SHAPE);
    const size_t count = ffx_shape_vertex_count(shape);
    const bool gently = chance(0.7f);
    ffx_vec3 *vertices = (ffx_vec3 *)vectors(count, gently ? velocity : point);
    ffx_vec3 *now = block_of(count * sizeof *now);
    if (gently && vertices && ffx_shape_get_vertices(shape, now, count) == FFX_OK)
        for (size_t i = 0; i < count; i++)
            vertices[i] = v3_add_scaled(now[i], vertices[i], 0.03f * sqrtf(dice.unit));
    CALL(ffx_shape_set_vertices, shape, vertices, exactly(count));
}

COUNTS(ffx_shape_vertex_count, SHAPE);
GETS_ARRAY(ffx_shape_get_vertices, SHAPE, ffx_shape_vertex_count, ffx_vec3, FLOATS);

MOVE(ffx_shape_get_bounds, 1)
{
    ffx_box *box = output(sizeof *box, BYTES);
    if (CALL(ffx_shape_get_bounds, reading(SHAPE), box))
        require(box->lower.x <= box->upper.x && box->lower.y <= box->upper.y &&
                box->lower.z <= box->upper.z);
}

MOVE(ffx_shape_get_distances, 3)
{
    const size_t count = roll(20);
    ffx_vec3 *normals = output(count * sizeof *normals, FLOATS | OPTIONAL);
    if (CALL(ffx_shape_get_distances, reading(SHAPE), vectors(count, point), count,
             output(count * sizeof(float), FLOATS), normals))
        for (size_t i = 0; normals && i < count; i++)
            require(fabsf(v3_length(normals[i]) - 1) < 1e-3f);
}
