/* Every allocation fails in turn, in scenes that together use every module. Each call must say so
 * and leave the scene as it was, and its repetition must lead to the same result. */
#include "cloth/cloth.h"
#include "scenes/cloth/cloth_drapes.h"
#include "support/shortage.h"

#include <stdio.h>
#include <unistd.h>

#define SPACING 0.02f
#define DT 4e-4 /* One substep of any liquid here, so that a failed step has not advanced. */

static const ffx_box tank = {{0, 0, 0}, {0.12f, 0.16f, 0.12f}};
static char folder[] = "/tmp/fluidfx_shortage_XXXXXX";
static int variant;

#define DEFAULTS(kind, config)                                                                     \
    ffx_##kind##_config config;                                                                    \
    must(ffx_##kind##_defaults(&(config), sizeof(config)))

/* Frees the mesh. */
static uint64_t fold_mesh(uint64_t hash, ffx_mesh *mesh)
{
    const size_t count = ffx_mesh_vertex_count(mesh);
    ffx_vec3 *vertices = calloc(count + 1, sizeof *vertices);
    must(ffx_mesh_get_vertices(mesh, vertices, count));
    hash = scene_hash(hash + ffx_mesh_triangle_count(mesh), vertices, count * sizeof *vertices);
    free(vertices);
    ffx_mesh_destroy(mesh);
    return hash;
}

/* Frees the set. */
static uint64_t fold_particles(uint64_t hash, ffx_particles *set)
{
    hash = hash_u64(hash) ^ scene_hash_particles(set);
    ffx_particles_destroy(set);
    return hash;
}

static struct stepped {
    const ffx_particles *water;
    const ffx_cloth *cloths[2];
    bool pushes_apart; /* That comes before a substep, and takes no time. */
} stepped;

/* In any order of the particles, since a failed step may have sorted them. */
static uint64_t stepped_state(void)
{
    uint64_t sum = 0;
    if (stepped.water) {
        ffx_vec3 *x = scene_positions(stepped.water), *v = scene_velocities(stepped.water);
        uint64_t *ids = scene_ids(stepped.water);
        for (size_t i = 0; i < ffx_particles_count(stepped.water); i++) {
            const ffx_vec3 state[] = {v[i], v3_add(x[i], v3_all(0))}; /* Without -0. */
            sum += scene_hash(ids[i], state, stepped.pushes_apart ? 0 : sizeof state);
        }
        free(x), free(v), free(ids);
    }
    for (int k = 0; k < 2 && stepped.cloths[k]; k++) {
        const ffx_cloth *cloth = stepped.cloths[k];
        const size_t bytes = cloth->vertex_count * sizeof *cloth->position;
        /* The pins' force must not count a run that was undone. */
        ck_assert(cloth->advanced > 0 || cloth->pin_impulse[1] == 0);
        sum = scene_hash(sum, cloth->position, bytes);
        /* Each step aims the first vertex anew, if it moves. */
        sum = scene_hash(sum, cloth->velocity + 1, bytes - sizeof *cloth->velocity);
    }
    return sum;
}

#define assert_step_recovers(call)                                                                 \
    do {                                                                                           \
        shortage_watch(stepped_state);                                                             \
        assert_recovers(call);                                                                     \
        shortage_watch(NULL);                                                                      \
    } while (0)

/* For scenes in which a failure loses a warm start, so that the bits may differ. Frees the set. */
static uint64_t count_calm_particles(ffx_particles *water)
{
    ffx_particles_stats stats;
    must(ffx_particles_get_stats(water, &stats, sizeof stats));
    assert_between(stats.max_speed, 0.1, 10);
    ffx_particles_destroy(water);
    return stats.count;
}

/* Frees the cloth. Its first vertex is pinned, and moves at 6 cm/s. */
static void assert_cloth_has_run(ffx_cloth *cloth, double seconds)
{
    ffx_cloth_stats stats;
    must(ffx_cloth_get_stats(cloth, &stats, sizeof stats));
    assert_near(stats.advanced, DT, 1e-12);
    assert_between(stats.max_speed, 0.05, 10);
    ffx_mesh *mesh;
    assert_recovers(ffx_cloth_get_mesh(cloth, &mesh));
    assert_near(cloth->position[0].xyz.x, 0.01 + 0.06 * seconds, 1e-7);
    assert_near(cloth->pin_targets[0].time_left, 1 - seconds, 1e-12);
    ffx_mesh_destroy(mesh);
    ffx_cloth_destroy(cloth);
}

/* Nineteen particles against a wall, with an attribute. */
static ffx_particles *puddle(ffx_context *in, int dimensions)
{
    DEFAULTS(particles, config);
    config.dimensions = dimensions;
    ffx_particles *water;
    ffx_shape *block;
    assert_recovers(ffx_particles_create(in, &config, &water));
    assert_recovers(
        ffx_particles_add(water, &(ffx_vec3){0.1f, 0.13f, 0.1f}, NULL, &(uint64_t){7}, 1));
    assert_recovers(ffx_particles_set_attribute(water, "uv", 2, (const float[]){1, 2}, 2));
    assert_recovers(ffx_shape_create_box(in, v3_all(0), v3(0.06f, 0.04f, 0.06f), &block));
    assert_recovers(ffx_particles_fill(water, block, v3(0.1f, 0.2f, 0)));
    ffx_shape_destroy(block);
    return water;
}

/* Adds liquid that waits behind a nozzle, enough that the solvers' arrays must grow. */
static void pour(ffx_context *in, ffx_particles *water)
{
    DEFAULTS(emitter, config);
    config.position = v3(0.06f, 0.15f, 0.06f);
    config.velocity = v3(0, -2, 0);
    ffx_emitter *tap;
    assert_recovers(ffx_emitter_create(in, &config, &tap));
    assert_recovers(ffx_emitter_step(tap, water, 0.006));
    ffx_emitter_destroy(tap);
    scene_fill_box(in, water, v3(0, 0.06f, 0), v3(0.08f, 0.1f, 0.08f));
}

/* A ball with mass and a shell, both with friction, that touch the puddle. */
static void make_colliders(ffx_context *in, ffx_shape *shapes[2])
{
    assert_recovers(ffx_shape_create_sphere(in, v3(0.08f, 0.025f, 0.02f), 0.025f, &shapes[0]));
    assert_recovers(ffx_shape_set_mass(shapes[0], 0.05f, v3(0.08f, 0.025f, 0.02f), NULL));
    ffx_mesh *wall;
    assert_recovers(
        ffx_mesh_create_grid(in, v3(0, 0, 0.057f), v3(0.1f, 0, 0), v3(0, 0.1f, 0), 2, 2, &wall));
    DEFAULTS(shape_mesh, config);
    config.shell = 1;
    assert_recovers(ffx_shape_create_mesh(in, wall, &config, &shapes[1]));
    ffx_vec3 vertices[4];
    must(ffx_mesh_get_vertices(wall, vertices, 4));
    vertices[3].z += 0.002f;
    assert_recovers(ffx_shape_set_vertices(shapes[1], vertices, 4));
    ffx_mesh_destroy(wall);
    for (int k = 0; k < 2; k++)
        must(ffx_shape_set_friction(shapes[k], 0.5f));
}

#define ADD_COLLIDERS(add, owner, in)                                                              \
    do {                                                                                           \
        ffx_shape *shapes[2];                                                                      \
        make_colliders(in, shapes);                                                                \
        for (int k = 0; k < 2; k++) {                                                              \
            assert_recovers(add(owner, shapes[k]));                                                \
            ffx_shape_destroy(shapes[k]);                                                          \
        }                                                                                          \
    } while (0)

static ffx_flip *make_flip(ffx_context *in, int flavour)
{
    DEFAULTS(flip, config);
    config.domain = tank;
    config.wall_friction = 0.3f;
    config.transfer = flavour == 1 ? FFX_TRANSFER_APIC : FFX_TRANSFER_FLIP;
    config.push_apart_passes = flavour == 1;
    config.pressure_solver = flavour == 2 ? FFX_PRESSURE_GAUSS_SEIDEL : FFX_PRESSURE_MULTIGRID;
    config.drift_correction = flavour == 2 ? FFX_DRIFT_VELOCITY : FFX_DRIFT_POSITION;
    ffx_flip *flip;
    assert_recovers(ffx_flip_create(in, &config, &flip));
    if (flavour != 2)
        ADD_COLLIDERS(ffx_flip_add_collider, flip, in);
    return flip;
}

static ffx_sph *make_sph(ffx_context *in, int method, bool sticky)
{
    DEFAULTS(sph, config);
    config.domain = tank;
    config.method = method;
    config.sound_speed = method == FFX_SPH_DFSPH ? 0 : 5;
    config.viscosity = sticky ? 1 : 0;
    config.surface_tension = sticky ? 0.072f : 0;
    config.wall_friction = 0.3f;
    ffx_sph *sph;
    assert_recovers(ffx_sph_create(in, &config, &sph));
    ADD_COLLIDERS(ffx_sph_add_collider, sph, in);
    return sph;
}

/* A pinned sheet: a grid, or else plain triangles. */
static ffx_cloth *make_cloth(ffx_context *in, float height, bool woven)
{
    const ffx_vec3 corners[] = {{0.01f, height, 0.01f},
                                {0.07f, height, 0.01f},
                                {0.07f, height, 0.07f},
                                {0.01f, height, 0.07f}};
    ffx_mesh *mesh;
    if (woven)
        assert_recovers(
            ffx_mesh_create_grid(in, corners[0], v3(0.06f, 0, 0), v3(0, 0, 0.06f), 4, 4, &mesh));
    else
        assert_recovers(
            ffx_mesh_create(in, corners, 4, (ffx_triangle[]){{0, 1, 2}, {0, 2, 3}}, 2, &mesh));
    DEFAULTS(cloth, config);
    config.method = woven ? FFX_CLOTH_XPBD : FFX_CLOTH_FORCES;
    config.air_density = 1.2f;
    config.stretch_stiffness = 100;
    ffx_cloth *cloth;
    assert_recovers(ffx_cloth_create(in, mesh, &config, &cloth));
    ffx_mesh_destroy(mesh);
    assert_recovers(ffx_cloth_pin(cloth, (uint32_t[]){0, 3}, 2));
    assert_recovers(ffx_cloth_move_pins(cloth, (uint32_t[]){0}, corners + 1, 1, 1));
    return cloth;
}

static uint64_t meshes_and_files(ffx_context *in)
{
    const ffx_vec3 dart[] = {{0, 0, 0}, {2, 1, 0}, {0, 2, 0}, {1, 1, 0}, {0.1f, 0.5f, 0}};
    ffx_mesh *mesh, *read, *cloud;
    assert_recovers(ffx_mesh_create_polygons(in, dart, 5, (uint32_t[]){0, 1, 2, 3, 4}, 5,
                                             (uint32_t[]){5}, 1, &mesh));
    ffx_vec3 normals[5];
    assert_recovers(ffx_mesh_get_normals(mesh, normals, 5));
    assert_recovers(ffx_mesh_set_normals(mesh, normals, 5));
    assert_recovers(ffx_mesh_set_velocities(mesh, dart, 5));
    assert_recovers(ffx_mesh_set_attribute(mesh, "uv", 2, (float[10]){0}, 10));
    assert_recovers(ffx_mesh_write(mesh, "mesh.ply"));
    assert_recovers(ffx_mesh_write(mesh, "mesh.vtk"));
    assert_recovers(ffx_mesh_write(mesh, "mesh.obj"));
    assert_recovers(ffx_mesh_read(in, "mesh.obj", &read));
    assert_recovers(ffx_mesh_read_vertices(in, "mesh.obj", &cloud));
    ffx_particles *water = puddle(in, 3);
    assert_recovers(ffx_particles_write(water, "water.ply"));
    assert_recovers(ffx_particles_write(water, "water.vtk"));
    const char *const names[] = {"mesh.ply", "mesh.vtk", "mesh.obj", "water.ply", "water.vtk"};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        ck_assert_int_eq(remove(names[k]), 0);
    return fold_particles(fold_mesh(fold_mesh(fold_mesh(0, mesh), read), cloud), water);
}

static uint64_t shapes(ffx_context *in)
{
    /* Two tetrahedra that overlap. */
    const ffx_vec3 vertices[] = {{0, 0, 0},
                                 {1, 0, 0},
                                 {0, 0.3f, 0},
                                 {0, 0, 0.3f},
                                 {0.1f, 0.05f, 0.05f},
                                 {0.4f, 0.05f, 0.05f},
                                 {0.1f, 0.3f, 0.05f},
                                 {0.1f, 0.05f, 0.3f}};
    const ffx_triangle faces[] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3},
                                  {4, 6, 5}, {4, 5, 7}, {4, 7, 6}, {5, 6, 7}};
    ffx_mesh *mesh;
    must(ffx_mesh_create(in, vertices, 8, faces, 8, &mesh));
    DEFAULTS(shape_mesh, config);
    config.resolution = 8;
    ffx_shape *made[4];
    assert_recovers(ffx_shape_create_mesh(in, mesh, &config, &made[0]));
    assert_recovers(ffx_shape_create_capsule(in, v3_all(0), v3_all(1), 1, &made[1]));
    assert_recovers(ffx_shape_create_cylinder(in, v3_all(0), v3_all(1), 1, &made[2]));
    assert_recovers(ffx_shape_create_half_space(in, v3_all(0), v3_all(1), &made[3]));
    float figures[6];
    assert_recovers(ffx_shape_get_moments(made[0], &figures[4], NULL, NULL));
    const ffx_vec3 point = v3_all(0.15f);
    assert_recovers(ffx_shape_get_distances(made[0], &point, 1, &figures[5], NULL));
    assert_recovers(ffx_shape_set_vertices(made[0], vertices, 8));
    for (int k = 0; k < 4; k++) {
        assert_recovers(ffx_shape_get_distances(made[k], &point, 1, &figures[k], NULL));
        ffx_shape_destroy(made[k]);
    }
    return fold_mesh(scene_hash(0, figures, sizeof figures), mesh);
}

static uint64_t flip_liquid(ffx_context *in)
{
    ffx_particles *water = puddle(in, variant == 2 ? 2 : 3);
    ffx_flip *flip = make_flip(in, variant);
    stepped = (struct stepped){water, .pushes_apart = variant == 1};
    assert_step_recovers(ffx_flip_step(flip, water, DT));
    pour(in, water);
    assert_step_recovers(ffx_flip_step(flip, water, DT));
    ffx_flip_destroy(flip);
    return stepped.pushes_apart ? count_calm_particles(water) : fold_particles(0, water);
}

static uint64_t sph_liquid(ffx_context *in)
{
    ffx_particles *water = puddle(in, variant == FFX_SPH_MULLER ? 2 : 3);
    ffx_sph *sph = make_sph(in, variant, variant != FFX_SPH_MULLER);
    stepped = (struct stepped){.water = water};
    assert_step_recovers(ffx_sph_step(sph, water, DT));
    pour(in, water);
    assert_step_recovers(ffx_sph_step(sph, water, DT));
    ffx_sph_destroy(sph);
    return variant == FFX_SPH_MULLER ? fold_particles(0, water) : count_calm_particles(water);
}

static uint64_t cloth_alone(ffx_context *in)
{
    ffx_cloth *cloth = make_cloth(in, 0.0505f, true);
    stepped = (struct stepped){.cloths = {cloth}};
    ADD_COLLIDERS(ffx_cloth_add_collider, cloth, in);
    assert_recovers(ffx_cloth_set_forces(cloth, (ffx_vec3[16]){[5] = {0, -0.01f, 0}}, 16));
    assert_step_recovers(ffx_cloth_step(cloth, DT));
    ffx_vec3 folded[16];
    must(ffx_cloth_get_positions(cloth, folded, 16));
    for (int k = 0; k < 8; k++)
        folded[8 + k] = v3_add(folded[k < 4 ? 4 + k : k - 4], v3(0.001f, 0.0002f, 0.001f));
    assert_recovers(ffx_cloth_set_positions(cloth, folded, 16));
    assert_step_recovers(ffx_cloth_step(cloth, DT));
    ffx_particles *samples;
    assert_recovers(ffx_cloth_sample(cloth, SPACING, &samples));
    assert_cloth_has_run(cloth, 2 * DT);
    ffx_particles_destroy(samples);
    return 0;
}

/* Its seam is welded when it is made, or else by its first step. */
static uint64_t dressed_cloth(ffx_context *in)
{
    const ffx_vec3 corners[] = {{0, 0, 0},    {0.1f, 0, 0}, {0, 0, 0.1f},
                                {0.1f, 0, 0}, {0, 0, 0.1f}, {0.1f, 0, 0.1f}};
    const float reach[] = {0.1f, 0.1f, 0.1f, 0.1f, 0.1f, 0.1f};
    ffx_mesh *mesh, *snapshot;
    must(ffx_mesh_create(NULL, corners, 6, (ffx_triangle[]){{0, 1, 2}, {3, 5, 4}}, 2, &mesh));
    must(ffx_mesh_set_attribute(mesh, "reach", 1, reach, 6));
    DEFAULTS(cloth, config);
    config.weld = variant;
    ffx_cloth *cloth;
    ffx_shape *ball;
    assert_recovers(ffx_cloth_create(in, mesh, &config, &cloth));
    assert_recovers(ffx_shape_create_sphere(in, v3(0, 0.1f, 0), 0.02f, &ball));
    assert_recovers(ffx_cloth_attach(cloth, (uint32_t[]){0, 3}, 2, ball));
    assert_recovers(ffx_cloth_set_skin(cloth, corners, reach, 6));
    assert_recovers(ffx_cloth_sew(cloth, (uint32_t[]){1, 3, 2, 4}, 2));
    assert_recovers(ffx_cloth_step(cloth, DT)); /* It may weld, and then fail. */
    ck_assert_uint_eq(cloth->welds.copy_count, 2);
    assert_recovers(ffx_cloth_get_mesh(cloth, &snapshot));
    ffx_mesh_destroy(mesh);
    ffx_shape_destroy(ball);
    ffx_cloth_destroy(cloth);
    return fold_mesh(0, snapshot);
}

/* Its lists of contacts outgrow what was set aside. */
static uint64_t pleated_cloth(ffx_context *in)
{
    ffx_cloth *cloth = drape_pleats(in, 12);
    stepped = (struct stepped){.cloths = {cloth}};
    assert_step_recovers(ffx_cloth_step(cloth, DT));
    const uint64_t hash = stepped_state();
    ffx_cloth_destroy(cloth);
    return hash;
}

enum {
    SPH_SAMPLES,
    FLIP,
    SPH_CCD,
    FLIP_PUSHING_APART,
    NO_LIQUID,
    COUPLINGS
};

static uint64_t coupled(ffx_context *in)
{
    ffx_particles *water = puddle(in, 3);
    const bool ccd = variant == SPH_CCD, pushes_apart = variant == FLIP_PUSHING_APART;
    ffx_sph *sph = variant == SPH_SAMPLES || ccd
                       ? make_sph(in, ccd ? FFX_SPH_WCSPH : FFX_SPH_DFSPH, false)
                       : NULL;
    ffx_flip *flip = variant == FLIP || pushes_apart ? make_flip(in, pushes_apart) : NULL;
    DEFAULTS(coupling, config);
    config.method = ccd ? FFX_COUPLING_CCD : FFX_COUPLING_SAMPLES;
    ffx_coupling *coupling;
    assert_recovers(ffx_coupling_create(in, &config, &coupling));
    ffx_cloth *cloths[2];
    stepped = (struct stepped){water, .pushes_apart = pushes_apart};
    for (int k = 0; k < 2; k++) {
        stepped.cloths[k] = cloths[k] = make_cloth(in, 0.035f + 0.0002f * (float)k, k == 1);
        assert_recovers(ffx_coupling_add_cloth(coupling, cloths[k]));
        if (k == 1)
            pour(in, water);
        if (sph)
            assert_step_recovers(ffx_coupling_step_sph(coupling, sph, water, DT));
        else if (flip)
            assert_step_recovers(ffx_coupling_step_flip(coupling, flip, water, DT));
        else
            assert_step_recovers(ffx_coupling_step_cloth(coupling, DT));
    }
    ffx_coupling_destroy(coupling);
    ffx_sph_destroy(sph);
    ffx_flip_destroy(flip);
    assert_cloth_has_run(cloths[0], 2 * DT);
    assert_cloth_has_run(cloths[1], DT);
    return count_calm_particles(water);
}

static ffx_turbulence *make_turbulence(ffx_context *in)
{
    DEFAULTS(turbulence, config);
    config.domain = tank;
    config.detail = 1;
    config.rounds = 1;
    ffx_turbulence *waves;
    assert_recovers(ffx_turbulence_create(in, &config, &waves));
    return waves;
}

static uint64_t turbulence(ffx_context *in)
{
    ffx_particles *water = puddle(in, 3), *points;
    ffx_turbulence *waves = make_turbulence(in);
    ADD_COLLIDERS(ffx_turbulence_add_collider, waves, in);
    assert_recovers(ffx_turbulence_step(waves, water, 0.01));
    pour(in, water);
    assert_recovers(ffx_turbulence_step(waves, water, 0.01));
    assert_recovers(ffx_turbulence_get_points(waves, &points));
    ck_assert_uint_gt(ffx_particles_count(points), 0);
    ffx_turbulence_destroy(waves);
    return fold_particles(fold_particles(0, points), water);
}

static uint64_t mesher(ffx_context *in)
{
    ffx_particles *water = puddle(in, 3);
    ffx_turbulence *waves = variant ? make_turbulence(in) : NULL;
    if (waves)
        assert_ok(ffx_turbulence_step(waves, water, 0.01));
    DEFAULTS(mesher, config);
    config.domain = tank;
    config.cell_size = SPACING;
    config.attributes = 1;
    ffx_mesher *made;
    assert_recovers(ffx_mesher_create(in, &config, &made));
    if (!waves)
        ADD_COLLIDERS(ffx_mesher_add_collider, made, in);
    ffx_mesh *mesh;
    assert_recovers(ffx_mesher_build(made, water, waves, &mesh));
    ck_assert_uint_gt(ffx_mesh_triangle_count(mesh), 0);
    ffx_mesher_destroy(made);
    ffx_turbulence_destroy(waves);
    return fold_particles(fold_mesh(0, mesh), water);
}

static uint64_t preview(ffx_context *in)
{
    DEFAULTS(preview, config);
    config.width = config.height = 4;
    config.supersampling = 1;
    must(ffx_preview_frame_box(&config, tank, v3(-1, -1, -2)));
    ffx_preview *view;
    assert_recovers(ffx_preview_create(in, &config, &view));
    config.width = config.height = 24;
    assert_recovers(ffx_preview_set_config(view, &config));

    ffx_particles *water = puddle(in, 3);
    assert_recovers(ffx_particles_set_attribute(water, "normal", 3, (float[57]){0, 1}, 57));
    ffx_preview_style style;
    must(ffx_preview_style_defaults(&style, sizeof style));
    for (style.look = FFX_LOOK_SPHERES; style.look <= FFX_LOOK_SPLATS; style.look++)
        assert_recovers(ffx_preview_draw_particles(view, water, &style));
    ffx_shape *solids[2];
    make_colliders(in, solids);
    for (int k = 0; k < 2; k++) {
        assert_recovers(ffx_preview_draw_shape(view, solids[k], v3_all(0.5f)));
        ffx_shape_destroy(solids[k]);
    }
    ffx_mesh *sheet;
    must(ffx_mesh_create_grid(in, v3_all(0), v3(0.1f, 0, 0), v3(0, 0.1f, 0), 6, 6, &sheet));
    assert_recovers(ffx_preview_draw_mesh(view, sheet, v3_all(1)));
    assert_recovers(ffx_preview_draw_tank(view, tank));
    uint8_t pixels[4 * 24 * 24];
    assert_recovers(ffx_preview_get_pixels(view, pixels, sizeof pixels));
    ffx_preview_destroy(view);
    return fold_particles(fold_mesh(scene_hash(0, pixels, sizeof pixels), sheet), water);
}

/* All that can be saved, with state. */
static uint64_t checkpoint(ffx_context *in)
{
    ffx_particles *water = puddle(in, 3);
    ffx_flip *flip = make_flip(in, 2);
    ffx_cloth *cloth = make_cloth(in, 0.035f, false);
    ffx_turbulence *waves = make_turbulence(in);
    ffx_shape *solids[2];
    make_colliders(in, solids);
    DEFAULTS(sph, liquid);
    DEFAULTS(emitter, nozzle);
    DEFAULTS(coupling, joint);
    DEFAULTS(mesher, meshing);
    liquid.domain = tank;
    ffx_sph *sph;
    ffx_emitter *tap;
    ffx_coupling *coupling;
    ffx_mesher *surface;
    must(ffx_sph_create(in, &liquid, &sph));
    must(ffx_emitter_create(in, &nozzle, &tap));
    must(ffx_coupling_create(in, &joint, &coupling));
    must(ffx_mesher_create(in, &meshing, &surface));
    must(ffx_sph_add_collider(sph, solids[1]) || ffx_cloth_add_collider(cloth, solids[0]) ||
         ffx_coupling_add_cloth(coupling, cloth) ||
         ffx_coupling_step_sph(coupling, sph, water, DT) || ffx_turbulence_step(waves, water, DT));

    ffx_checkpoint *list;
    assert_recovers(ffx_checkpoint_create(in, &list));
    assert_recovers(ffx_checkpoint_add_particles(list, "water", water));
    assert_recovers(ffx_checkpoint_add_emitter(list, "tap", tap));
    assert_recovers(ffx_checkpoint_add_shape(list, "ball", solids[0]));
    assert_recovers(ffx_checkpoint_add_shape(list, "wall", solids[1]));
    assert_recovers(ffx_checkpoint_add_flip(list, "flip", flip));
    assert_recovers(ffx_checkpoint_add_sph(list, "sph", sph));
    assert_recovers(ffx_checkpoint_add_cloth(list, "cloth", cloth));
    assert_recovers(ffx_checkpoint_add_coupling(list, "coupling", coupling));
    assert_recovers(ffx_checkpoint_add_turbulence(list, "waves", waves));
    assert_recovers(ffx_checkpoint_add_mesher(list, "mesher", surface));
    assert_recovers(ffx_checkpoint_set_note(list, "frame 1", 8));
    size_t size;
    assert_recovers(ffx_checkpoint_get_size(list, &size));
    char *bytes = malloc(2 * size);
    assert_recovers(ffx_checkpoint_save_bytes(list, bytes, size, NULL));
    assert_recovers(ffx_checkpoint_save(list, "shot.ffx"));

    stepped = (struct stepped){water, {cloth}, false};
    for (int from_file = 0; from_file < 2; from_file++) {
        must(ffx_particles_clear(water) || ffx_cloth_step(cloth, DT));
        if (from_file)
            assert_step_recovers(ffx_checkpoint_restore(list, "shot.ffx"));
        else
            assert_step_recovers(ffx_checkpoint_restore_bytes(list, bytes, size));
        must(ffx_checkpoint_save_bytes(list, bytes + size, size, NULL));
        ck_assert(memcmp(bytes, bytes + size, size) == 0);
    }
    must(ffx_coupling_step_sph(coupling, sph, water, DT));
    free(bytes);
    ck_assert_int_eq(remove("shot.ffx"), 0);
    ffx_checkpoint_destroy(list);
    ffx_emitter_destroy(tap);
    ffx_shape_destroy(solids[0]);
    ffx_shape_destroy(solids[1]);
    ffx_flip_destroy(flip);
    ffx_sph_destroy(sph);
    ffx_cloth_destroy(cloth);
    ffx_coupling_destroy(coupling);
    ffx_turbulence_destroy(waves);
    ffx_mesher_destroy(surface);
    return fold_particles(0, water);
}

START_TEST(files_and_checkpoints_survive)
{
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    assert_survives_each_failed_allocation(_i ? checkpoint : meshes_and_files);
    ck_assert_msg(rmdir(folder) == 0, "a failed write has left a file in %s", folder);
}
END_TEST

#define SURVIVES(scene)                                                                            \
    START_TEST(scene##_survives)                                                                   \
    {                                                                                              \
        variant = _i;                                                                              \
        assert_survives_each_failed_allocation(scene);                                             \
    }                                                                                              \
    END_TEST

SURVIVES(shapes)
SURVIVES(flip_liquid)
SURVIVES(sph_liquid)
SURVIVES(cloth_alone)
SURVIVES(dressed_cloth)
SURVIVES(pleated_cloth)
SURVIVES(coupled)
SURVIVES(turbulence)
SURVIVES(mesher)
SURVIVES(preview)

START_TEST(rarer_couplings_survive)
{
    variant = _i;
    assert_survives_each_failed_allocation(coupled);
}
END_TEST

START_TEST(the_memory_limit_is_survived_too)
{
    assert_survives_each_memory_limit(flip_liquid);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, files_and_checkpoints_survive, 0, 2);
    tcase_add_test(tests, shapes_survives);
    tcase_add_loop_test(tests, flip_liquid_survives, 0, 3);
    tcase_add_loop_test(tests, sph_liquid_survives, 0, 3);
    tcase_add_test(tests, cloth_alone_survives);
    tcase_add_loop_test(tests, dressed_cloth_survives, 0, 2);
    tcase_add_test(tests, pleated_cloth_survives);
    tcase_add_loop_test(tests, coupled_survives, 0, SPH_CCD);
    tcase_add_loop_test(tests, rarer_couplings_survive, SPH_CCD, COUPLINGS);
    tcase_add_test(tests, turbulence_survives);
    tcase_add_loop_test(tests, mesher_survives, 0, 2);
    tcase_add_test(tests, preview_survives);
    tcase_add_test(tests, the_memory_limit_is_survived_too);
}
