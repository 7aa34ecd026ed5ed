/* One fabric, however it is meshed: its bending, its wrinkles, and quads that come as triangles. */
#include "cloth/cloth.h"
#include "scenes/cloth/cloth_sheets.h"
#include "scenes/cloth/plain_mesh.h"
#include "support/testing.h"

#define G 9.81
#define FRAME (1.0 / 60)

typedef enum meshing {
    GRID,
    QUADS,
    SPLIT_QUADS, /* All diagonals run the same way. */
    ALTERNATING,
    SHIFTED_ROWS,    /* Near equilateral, with edges along the rows. */
    SHIFTED_COLUMNS, /* The same, along the columns. */
    SCATTERED,       /* Vertices up to 0.3 cells astray, and the shorter diagonal of each cell. */
    MESHINGS
} meshing;

/* A surface over the unit square, and how it is to be meshed. */
typedef struct patch {
    ffx_vec3 (*surface)(float s, float t);
    uint32_t columns, rows;
    bool closed; /* Its rows are rings. */
    meshing meshing;
    uint64_t seed;
} patch;

/* The border and the second row stay straight. */
static ffx_vec3 place_vertex(const patch *p, uint32_t i, uint32_t j)
{
    const uint64_t key = 2 * (p->seed << 20 | (j * p->columns + i));
    const bool inner_column = p->closed || (i > 0 && i + 1 < p->columns);
    const bool inner_row = j > 1 && j + 1 < p->rows;
    float s = (float)i, t = (float)j;
    if (inner_column && p->meshing == SHIFTED_ROWS)
        s += (float)(j % 2) / 2;
    if (inner_row && p->meshing == SHIFTED_COLUMNS)
        t += (float)(i % 2) / 2;
    if (p->meshing == SCATTERED) {
        s += inner_column ? 0.6f * (hash_unit(key) - 0.5f) : 0;
        t += inner_row ? 0.6f * (hash_unit(key + 1) - 0.5f) : 0;
    }
    return p->surface(s / (float)(p->columns - !p->closed), t / (float)(p->rows - 1));
}

/* Triangles are wound at random. */
static void add_cell(plain_mesh *mesh, const patch *p, uint32_t i, uint32_t j)
{
    const uint32_t a = j * p->columns + i, b = j * p->columns + (i + 1) % p->columns;
    const uint32_t cell[] = {a, b, b + p->columns, a + p->columns, a};
    const ffx_vec3 *at = mesh->vertices;
    if (mesh->sides == 4) {
        plain_add_face(mesh, cell);
        return;
    }
    const uint32_t first = p->meshing <= ALTERNATING
                               ? p->meshing == ALTERNATING && (i + j) % 2
                               : v3_distance(at[b], at[cell[3]]) < v3_distance(at[a], at[cell[2]]);
    for (uint32_t half = 0; half < 2; half++) {
        const uint32_t k = first + 2 * half, flip = hash_unit(2 * a + half) < 0.5f;
        plain_add_face(mesh,
                       (uint32_t[]){cell[k], cell[(k + 1 + flip) % 4], cell[(k + 2 - flip) % 4]});
    }
}

/* Except for GRID, a last vertex without faces keeps the mesh from being taken for a grid. */
static ffx_cloth *patch_create(const patch *p, const ffx_cloth_config *config)
{
    plain_mesh plain = {.sides = p->meshing <= QUADS ? 4 : 3};
    for (uint32_t k = 0; k < p->columns * p->rows; k++)
        plain_add_vertex(&plain, place_vertex(p, k % p->columns, k / p->columns));
    for (uint32_t j = 0; j + 1 < p->rows; j++)
        for (uint32_t i = 0; i + !p->closed < p->columns; i++)
            add_cell(&plain, p, i, j);
    if (p->meshing != GRID)
        plain_add_vertex(&plain, v3_all(-1));
    ffx_mesh *mesh = plain_to_mesh(context, &plain);
    ffx_cloth *cloth;
    assert_ok(ffx_cloth_create(context, mesh, config, &cloth));
    ffx_mesh_destroy(mesh);
    plain_free(&plain);
    return cloth;
}

static ffx_cloth_config without_contact(void)
{
    ffx_cloth_config config = sheet_defaults();
    config.self_collision = 0;
    return config;
}

static void pin_first(ffx_cloth *cloth, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        assert_ok(ffx_cloth_pin(cloth, &i, 1));
}

/* Brings the cloth to rest, by slowing it between short steps. */
static void settle(ffx_cloth *cloth, int steps, float keep)
{
    ffx_vec3 *velocities = calloc(cloth->vertex_count, sizeof *velocities);
    for (int step = 0; step < steps; step++) {
        assert_ok(ffx_cloth_get_velocities(cloth, velocities, cloth->vertex_count));
        for (size_t i = 0; i < cloth->vertex_count; i++)
            velocities[i] = v3_scale(velocities[i], keep);
        assert_ok(ffx_cloth_set_velocities(cloth, velocities, cloth->vertex_count));
        assert_ok(ffx_cloth_step(cloth, 0.004));
    }
    free(velocities);
}

static double kinetic_energy(const ffx_cloth *cloth)
{
    double energy = 0;
    for (size_t i = 0; i < cloth->vertex_count; i++)
        energy += cloth->mass[i] * pow(v3_length(readable(cloth)->velocity[i].xyz), 2) / 2;
    return energy;
}

/* Bending */

/* The slope of the chord of a heavy cantilever of unit length, for which weight / stiffness is
 * `load`. It integrates the elastica from the tip, whose angle it finds by bisection. */
static double elastica_chord(double load)
{
    double least = 0, most = FFX_PI / 2, reach = 0, drop = 0;
    for (int round = 0; round < 30; round++) {
        const double tip = (least + most) / 2, step = 1e-3;
        double angle = tip, curvature = 0;
        reach = drop = 0;
        for (int k = 0; k < 1000; k++) {
            angle -= curvature * step / 2;
            reach += cos(angle);
            drop += sin(angle);
            curvature += load * (k + 0.5) * step * cos(angle) * step;
            angle -= curvature * step / 2;
        }
        *(angle > 0 ? &most : &least) = tip;
    }
    return drop / reach;
}

static ffx_vec3 strip(float s, float t)
{
    return v3(0.12f * s, 0, 0.4f * t);
}

/* Peirce's test. A strip overhangs by twice its bending length, and so droops by 43 degrees. Two
 * pinned rows clamp it midway between them. Returns the stiffness that the droop shows, over the
 * setting. */
static double stiffness_by_cantilever(meshing kind, uint32_t rows, uint64_t seed)
{
    const patch p = {strip, 3 * (rows - 1) / 10 + 1, rows, false, kind, seed};
    ffx_cloth_config config = without_contact();
    const double root = 0.2 / (rows - 1), length = 0.4 - root;
    config.bend_stiffness = (float)(config.areal_density * G * pow(length / 2, 3));
    ffx_cloth *cloth = patch_create(&p, &config);
    pin_first(cloth, 2 * p.columns);
    settle(cloth, 300, 0.955f);
    double slope = 0;
    for (uint32_t i = (rows - 1) * p.columns; i < rows * p.columns; i++) {
        const ffx_vec3 tip = readable(cloth)->position[i].xyz;
        slope -= tip.y / (tip.z - root) / p.columns;
    }
    ffx_cloth_destroy(cloth);
    double least = 1, most = 64;
    for (int round = 0; round < 16; round++)
        *(elastica_chord(sqrt(least * most)) > slope ? &most : &least) = sqrt(least * most);
    return 8 / most;
}

START_TEST(bends_as_peirces_cantilever_on_any_mesh)
{
    const meshing kind = _i < SCATTERED ? (meshing)_i : SCATTERED;
    assert_near(stiffness_by_cantilever(kind, 11, _i), 1, 0.06);
    assert_near(stiffness_by_cantilever(kind, 21, _i), 1, 0.02);
}
END_TEST

static ffx_vec3 square(float s, float t)
{
    return v3(0.2f * s, 0, 0.2f * t);
}

/* A surface of uniform curvature stores B / 2 times its squared norm per unit area. For a small one
 * that is half the work of the forces, which one instant shows. */
START_TEST(stores_the_same_energy_in_any_direction)
{
    const patch p = {square, 25, 25, false, _i, 1};
    ffx_cloth_config config = without_contact();
    config.gravity = v3_all(0);
    config.bend_stiffness = 0.01f;
    config.stretch_stiffness = config.shear_stiffness = 1e-3f;
    for (int degrees = 0; degrees < 180; degrees += 22) {
        ffx_cloth *cloth = patch_create(&p, &config);
        ffx_vec3 *at = sheet_positions(cloth);
        const double angle = degrees * FFX_PI / 180, curvature = 0.1, instant = 1e-7;
        for (size_t i = 0; i < 625; i++) {
            const double across = cos(angle) * (at[i].x - 0.1) + sin(angle) * (at[i].z - 0.1);
            at[i].y = (float)(curvature * across * across / 2);
        }
        assert_ok(ffx_cloth_set_positions(cloth, at, cloth->vertex_count));
        assert_ok(ffx_cloth_step(cloth, instant));
        double energy = 0;
        for (size_t i = 0; i < 625; i++)
            energy -= cloth->mass[i] * readable(cloth)->velocity[i].xyz.y / instant * at[i].y / 2;
        /* Half a cell along two borders is free of moment. */
        assert_near(energy / (config.bend_stiffness * curvature * curvature / 2 * 0.04), 1, 0.06);
        free(at);
        ffx_cloth_destroy(cloth);
    }
}
END_TEST

static ffx_vec3 arch(float s, float t)
{
    return v3(0.1f * s, 0.1f * (1 - cosf(2 * t)), 0.1f * sinf(2 * t));
}

/* The mirror image has all lengths and unsigned angles of the rest shape. */
START_TEST(an_arch_that_is_bent_the_wrong_way_springs_back)
{
    const patch p = {arch, 5, 9, false, _i, 2};
    ffx_cloth_config config = without_contact();
    config.gravity = v3_all(0);
    config.bend_stiffness = 0.01f;
    ffx_cloth *cloth = patch_create(&p, &config);
    ffx_vec3 *rest = sheet_positions(cloth), *mirrored = sheet_positions(cloth);
    const ffx_vec3 normal = v3(0, cosf(0.125f), -sinf(0.125f)); /* Of the first row of cells. */
    for (size_t i = 10; i < 45; i++)
        mirrored[i] = v3_add_scaled(rest[i], normal, -2 * v3_dot(rest[i], normal));
    pin_first(cloth, 10);
    assert_ok(ffx_cloth_set_positions(cloth, mirrored, cloth->vertex_count));
    settle(cloth, 250, 0.8f);
    for (size_t i = 0; i < 45; i++)
        assert_near(v3_distance(readable(cloth)->position[i].xyz, rest[i]), 0, 1e-3);
    free(rest);
    free(mirrored);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* A hinge that a steady load holds beyond a right angle has a negative stiffness of its own, since
 * its force turns with it. Damping must still take energy from its swing. */
START_TEST(a_flap_that_hangs_far_from_rest_swings_less_and_less)
{
    const ffx_vec3 corners[] = {{0, 0, 0}, {0.03f, 0, 0}, {0, 0, -0.03f}, {0, 0, 0.03f}};
    ffx_cloth_config config = without_contact();
    config.gravity = v3(0, -3, -9);
    config.bend_stiffness = 3e-6f;
    ffx_mesh *mesh;
    ffx_cloth *cloth;
    assert_ok(
        ffx_mesh_create(context, corners, 4, (ffx_triangle[]){{0, 1, 2}, {0, 1, 3}}, 2, &mesh));
    assert_ok(ffx_cloth_create(context, mesh, &config, &cloth));
    pin_first(cloth, 3);
    settle(cloth, 200, 0.9f);
    assert_between(readable(cloth)->position[3].xyz.z, -0.03, -0.01);
    assert_ok(ffx_cloth_set_velocities(cloth, (ffx_vec3[4]){[3] = {0, 0.1f, 0}}, 4));
    double energies[2] = {0};
    for (int step = 0; step < 2000; step++) {
        assert_ok(ffx_cloth_step(cloth, 0.002));
        energies[step / 1000] += kinetic_energy(cloth);
    }
    assert_between(energies[1] / energies[0], 0, 1);
    ffx_mesh_destroy(mesh);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* Wrinkles */

static ffx_vec3 sleeve(float s, float t)
{
    const float radius = 0.15f + 0.0375f * sinf((float)FFX_PI * t), angle = 2 * (float)FFX_PI * s;
    return v3(0.6f * t, 0.192f + radius * cosf(angle), radius * sinf(angle));
}

/* Its folds should be about 2 cm high. But the mesh's edges are 4 and 5 cm long, and by chance a
 * fold may stand two of them high. */
START_TEST(a_curved_sleeve_lies_flat)
{
    const patch p = {sleeve, 24, 12, true, _i, 3};
    const ffx_cloth_config config = sheet_defaults();
    ffx_cloth *cloth = patch_create(&p, &config);
    ffx_shape *table;
    assert_ok(ffx_shape_create_half_space(context, v3_all(0), v3(0, 1, 0), &table));
    assert_ok(ffx_cloth_add_collider(cloth, table));
    for (int frame = 0; frame < 120; frame++)
        assert_ok(ffx_cloth_step(cloth, FRAME));
    double mean = 0, greatest = 0;
    for (size_t i = 0; i < 288; i++) {
        mean += readable(cloth)->position[i].xyz.y / 288;
        greatest = fmax(greatest, cloth->position[i].xyz.y);
    }
    assert_between(mean, 0, 0.025);
    assert_between(greatest, 0, 0.1);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(table);
}
END_TEST

static ffx_vec3 metre(float s, float t)
{
    return v3(s, 0, t);
}

/* The mean tension along the columns in N/m, at strains across and along them. It is the virial of
 * the forces, which one instant shows. */
static double tension_at(meshing kind, float across, float along)
{
    const patch p = {metre, 12, 12, false, kind, 4};
    ffx_cloth_config config = without_contact();
    config.gravity = v3_all(0);
    ffx_cloth *cloth = patch_create(&p, &config);
    ffx_vec3 *at = sheet_positions(cloth);
    for (size_t i = 0; i < 144; i++)
        at[i] = v3(at[i].x * (1 + across), 0, at[i].z * (1 + along));
    assert_ok(ffx_cloth_set_positions(cloth, at, cloth->vertex_count));
    const double instant = 1e-7;
    assert_ok(ffx_cloth_step(cloth, instant));
    double tension = 0;
    for (size_t i = 0; i < 144; i++)
        tension -= cloth->mass[i] * readable(cloth)->velocity[i].xyz.z / instant * at[i].z;
    free(at);
    ffx_cloth_destroy(cloth);
    return tension;
}

/* A stretch of 1% takes 10 N/m. Wrinkles along a load must not let the sheet grow longer, as
 * springs that only went slack would. */
START_TEST(wrinkles_yield_to_compression_and_still_bear_tension)
{
    assert_near(tension_at(_i, 0, -0.01f), 0, 0.1);
    assert_near(tension_at(_i, -0.01f, -0.01f), 0, 0.1);
    assert_near(tension_at(_i, -0.03f, 0.01f) / 10, 1, 0.2);
}
END_TEST

/* Its kinetic energy can only fall, though faces are crushed and hinges fold right over. */
START_TEST(a_shaken_shell_gains_no_energy)
{
    const patch p = {sleeve, 16, 9, true, QUADS + _i % (MESHINGS - QUADS), _i};
    ffx_cloth_config config = without_contact();
    config.gravity = v3_all(0);
    config.bend_stiffness = (float[]){0, 2e-5f, 1e-2f, 1}[_i / (MESHINGS - QUADS)];
    ffx_cloth *cloth = patch_create(&p, &config);
    ffx_vec3 velocities[145];
    for (uint64_t i = 0; i < 145; i++) {
        const ffx_vec3 random = {hash_unit(3 * i), hash_unit(3 * i + 1), hash_unit(3 * i + 2)};
        velocities[i] = v3_scale(v3_sub(random, v3_all(0.5f)), 30);
    }
    assert_ok(ffx_cloth_set_velocities(cloth, velocities, 145));
    const double before = kinetic_energy(cloth);
    for (int frame = 0; frame < 60; frame++) {
        assert_ok(ffx_cloth_step(cloth, FRAME));
        assert_between(kinetic_energy(cloth) / before, 0, frame < 50 ? 1 : 0.05);
    }
    ffx_cloth_destroy(cloth);
}
END_TEST

/* Quads */

/* Each quad has a spring more than its edges. */
START_TEST(only_triangles_that_were_quads_are_paired)
{
    const patch p = {sleeve, 24, 12, true, _i, 5};
    const ffx_cloth_config config = sheet_defaults();
    ffx_cloth *cloth = patch_create(&p, &config);
    const double quads = (double)(sheet_stats(cloth).springs - cloth->topology.edge_count);
    assert_near(quads / (24 * 11), _i <= ALTERNATING, _i <= ALTERNATING ? 0 : 0.1);
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(a_grid_in_triangles_is_that_grid)
{
    ffx_mesh *meshes[2];
    assert_ok(ffx_mesh_create_grid(context, v3(1, 2, 3), v3(0.3f, 0, 0.4f), v3(-0.4f, 0, 0.3f), 9,
                                   14, &meshes[0]));
    assert_ok(ffx_mesh_create(context, meshes[0]->vertices, meshes[0]->vertex_count,
                              meshes[0]->triangles, meshes[0]->triangle_count, &meshes[1]));
    const ffx_cloth_config config = without_contact();
    ffx_vec3 *ends[2];
    for (size_t k = 0; k < 2; k++) {
        ffx_cloth *cloth;
        assert_ok(ffx_cloth_create(context, meshes[k], &config, &cloth));
        pin_first(cloth, 2);
        assert_ok(ffx_cloth_step(cloth, 0.2));
        ends[k] = sheet_positions(cloth);
        ffx_cloth_destroy(cloth);
        ffx_mesh_destroy(meshes[k]);
    }
    ck_assert_mem_eq(ends[0], ends[1], sizeof(ffx_vec3) * 9 * 14);
    free(ends[0]);
    free(ends[1]);
}
END_TEST

START_TEST(irregular_triangles_take_few_more_substeps_than_a_grid)
{
    const ffx_cloth_config config = without_contact();
    uint32_t substeps[2];
    for (int k = 0; k < 2; k++) {
        ffx_cloth *cloth =
            patch_create(&(patch){metre, 50, 50, false, k ? SCATTERED : GRID, _i}, &config);
        assert_ok(ffx_cloth_step(cloth, FRAME));
        substeps[k] = sheet_stats(cloth).substeps;
        ffx_cloth_destroy(cloth);
    }
    assert_between((double)substeps[1] / substeps[0], 1, 1.35);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bends_as_peirces_cantilever_on_any_mesh, GRID, SCATTERED + 6);
    tcase_add_loop_test(tests, stores_the_same_energy_in_any_direction, GRID, MESHINGS);
    tcase_add_loop_test(tests, an_arch_that_is_bent_the_wrong_way_springs_back, QUADS, MESHINGS);
    tcase_add_test(tests, a_flap_that_hangs_far_from_rest_swings_less_and_less);
    tcase_add_loop_test(tests, a_curved_sleeve_lies_flat, QUADS, MESHINGS);
    tcase_add_loop_test(tests, wrinkles_yield_to_compression_and_still_bear_tension, QUADS,
                        MESHINGS);
    tcase_add_loop_test(tests, a_shaken_shell_gains_no_energy, 0, 4 * (MESHINGS - QUADS));
    tcase_add_loop_test(tests, only_triangles_that_were_quads_are_paired, QUADS, MESHINGS);
    tcase_add_test(tests, a_grid_in_triangles_is_that_grid);
    tcase_add_loop_test(tests, irregular_triangles_take_few_more_substeps_than_a_grid, 0, 3);
}
