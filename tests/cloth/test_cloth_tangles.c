/* Cloth that has crossed comes free, and the search for contacts copes with odd meshes. */
#include "cloth/group.h"
#include "scenes/cloth/cloth_drapes.h"
#include "scenes/cloth/cloth_sheets.h"
#include "support/testing.h"

#define FRAME (1.0 / 60)

enum {
    MOST_VERTICES = 1024
};

typedef struct panels {
    ffx_vec3 vertices[MOST_VERTICES];
    ffx_triangle triangles[2 * MOST_VERTICES];
    uint32_t vertex_count, triangle_count;
} panels;

static float draw(uint64_t *seed, float least, float most)
{
    return least + (most - least) * hash_unit((*seed)++);
}

/* Adds a panel about `center` with drawn diagonals and winding, and returns its first vertex. */
static uint32_t add_panel(panels *all, ffx_vec3 center, ffx_vec3 u, ffx_vec3 v, uint32_t side,
                          uint64_t *seed)
{
    const uint32_t first = all->vertex_count;
    for (uint32_t j = 0; j < side; j++)
        for (uint32_t i = 0; i < side; i++) {
            const float x = (float)i / (float)(side - 1), z = (float)j / (float)(side - 1);
            const uint32_t c = all->vertex_count++;
            all->vertices[c] = v3_add_scaled(v3_add_scaled(center, u, x - 0.5f), v, z - 0.5f);
            if (i == 0 || j == 0)
                continue;
            const uint32_t cell[4] = {c, c - 1, c - 1 - side, c - side};
            const int k = draw(seed, 0, 1) < 0.5f, turn = draw(seed, 0, 1) < 0.5f ? 1 : 3;
            all->triangles[all->triangle_count++] =
                (ffx_triangle){cell[k], cell[k + 1], cell[k + 2]};
            all->triangles[all->triangle_count++] = (ffx_triangle){
                cell[(k + 3) % 4], cell[(k + 3 + turn) % 4], cell[(k + 7 - turn) % 4]};
        }
    return first;
}

static ffx_cloth *cloth_of(ffx_context *in, const panels *all, const ffx_cloth_config *config)
{
    ffx_mesh *mesh;
    ffx_cloth *cloth;
    assert_ok(ffx_mesh_create(in, all->vertices, all->vertex_count, all->triangles,
                              all->triangle_count, &mesh));
    assert_ok(ffx_cloth_create(in, mesh, config, &cloth));
    ffx_mesh_destroy(mesh);
    return cloth;
}

static void run_for(ffx_cloth *cloth, int frames)
{
    for (int frame = 0; frame < frames; frame++)
        assert_ok(ffx_cloth_step(cloth, FRAME));
}

typedef enum tangle_kind {
    BULGE,  /* The middle of one sheet bulges through another. */
    CORNER, /* Its corner does. */
    WOVEN,  /* Two sheets lie in one place, and pass through each other all over. */
    ACROSS, /* One stands across the other's border. */
    TANGLE_KINDS
} tangle_kind;

/* Two sheets of one cloth that cross in their rest shape, and an unused vertex between them. */
static ffx_cloth *draw_tangle(ffx_context *in, uint64_t number, bool on_floor)
{
    uint64_t seed = 1000 * number;
    const tangle_kind kind = (tangle_kind)(number % TANGLE_KINDS);
    const float turn = draw(&seed, 0, 6.3f), width = draw(&seed, 0.06f, 0.12f);
    ffx_vec3 u = v3(0.4f * cosf(turn), 0, 0.4f * sinf(turn)), center = v3(0, 0.01f, 0);
    const ffx_vec3 v = v3(-u.z, 0, u.x);
    if (kind == WOVEN)
        center.y = 0.03f;
    if (kind == ACROSS) {
        center = v3_add_scaled(v3(0, draw(&seed, 0.02f, 0.04f), 0), v, 0.8f);
        u.y = draw(&seed, 0.05f, 0.4f);
    }
    panels all = {0};
    add_panel(&all, center, u, v, (uint32_t)draw(&seed, 9, 14), &seed);
    const ffx_vec3 peak = kind == CORNER ? all.vertices[0] : center;
    for (uint32_t i = 0; i < all.vertex_count; i++) {
        const float r = v3_distance(all.vertices[i], peak) / width;
        all.vertices[i].y += kind == WOVEN    ? draw(&seed, -0.002f, 0.002f)
                             : kind == ACROSS ? 0
                                              : 0.04f * expf(-r * r);
    }
    add_panel(&all, v3(0, 0.03f, 0), v3(0.6f, 0, 0), v3(0, 0, 0.6f), (uint32_t)draw(&seed, 10, 15),
              &seed);
    all.vertices[all.vertex_count++] = v3(0, 0.02f, 0);
    ffx_cloth_config config = sheet_defaults();
    if (!on_floor)
        config.gravity = v3_all(0);
    ffx_cloth *cloth = cloth_of(in, &all, &config);
    if (on_floor)
        drape_add_floor(in, cloth, 0);
    ck_assert_uint_gt(drape_crossings(cloth, cloth), 0);
    return cloth;
}

static void assert_comes_free(ffx_cloth *cloth)
{
    int frames = 0;
    for (; frames <= 60 && drape_crossings(cloth, cloth) > 0; frames += 3)
        run_for(cloth, 3);
    assert_between(frames, 0, 60);
}

/* Crossings part at 0.5 m/s, but keep stirring the cloth while they last. Its mean speed is to stay
 * under twice that. */
START_TEST(drawn_tangles_come_free_and_keep_their_momentum)
{
    ffx_cloth *cloth = draw_tangle(context, (uint64_t)_i, false);
    assert_comes_free(cloth);
    run_for(cloth, 6);
    ck_assert_uint_eq(drape_crossings(cloth, cloth), 0);
    ffx_vec3 momentum = v3_all(0);
    double mass = 0, energy = 0;
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        const ffx_vec3 velocity = readable(cloth)->velocity[i].xyz;
        momentum = v3_add_scaled(momentum, velocity, cloth->mass[i]);
        energy += 0.5 * cloth->mass[i] * v3_dot(velocity, velocity);
        mass += cloth->mass[i];
    }
    assert_between(v3_length(momentum) / mass, 0, 1e-3);
    assert_between(energy / mass, 0, 0.5);
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(drawn_tangles_on_a_floor_come_free_and_to_rest)
{
    ffx_cloth *cloth = draw_tangle(context, (uint64_t)_i + 25 * (uint64_t)TANGLE_KINDS, true);
    assert_comes_free(cloth);
    run_for(cloth, 30);
    ck_assert_uint_eq(drape_crossings(cloth, cloth), 0);
    assert_between(sheet_stats(cloth).max_speed, 0, 0.1);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* The lower sheet is pinned all over, so nothing can stop a pin of the upper one. */
START_TEST(cloth_that_a_pin_drags_through_comes_free_when_let_go)
{
    uint64_t seed = (uint64_t)_i;
    panels all = {0};
    add_panel(&all, v3(0.01f, 0.01f, 0.02f), v3(0.3f, 0, 0.05f), v3(-0.05f, 0, 0.3f), 11, &seed);
    const uint32_t lower = add_panel(&all, v3_all(0), v3(0.5f, 0, 0), v3(0, 0, 0.5f), 10, &seed);
    const ffx_cloth_config config = sheet_defaults();
    ffx_cloth *cloth = cloth_of(context, &all, &config);
    for (uint32_t i = lower; i < all.vertex_count; i++)
        assert_ok(ffx_cloth_pin(cloth, &i, 1));
    const uint32_t pin = _i ? 0 : 60;
    const ffx_vec3 target = v3_add(all.vertices[pin], v3(0, -0.04f, 0));
    assert_ok(ffx_cloth_pin(cloth, &pin, 1));
    assert_ok(ffx_cloth_move_pins(cloth, &pin, &target, 1, 0.1));
    run_for(cloth, 9);
    ck_assert_uint_gt(drape_crossings(cloth, cloth), 0);
    assert_ok(ffx_cloth_unpin(cloth, &pin, 1));
    assert_comes_free(cloth);
    for (uint32_t i = 0; i < lower; i++)
        assert_between(readable(cloth)->position[i].xyz.y, 0, INFINITY);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* Impact zones once held it stretched thirtyfold for good. */
START_TEST(cloth_that_pins_tear_away_shrinks_back)
{
    enum {
        SIDE = 12
    };
    ffx_cloth_config config = sheet_defaults();
    config.jump_speed = 0;
    ffx_cloth *cloth =
        drape_grid(context, v3_all(0), v3(0.5f, 0, 0), v3(0, -1, -0.1f), SIDE, &config);
    for (uint32_t i = 0; i < SIDE; i++) {
        const ffx_vec3 target = v3_add(readable(cloth)->position[i].xyz, v3(5, 0, 0));
        assert_ok(ffx_cloth_pin(cloth, &i, 1));
        assert_ok(ffx_cloth_move_pins(cloth, &i, &target, 1, FRAME));
    }
    run_for(cloth, 30);
    assert_between(sheet_stats(cloth).max_strain, 0, 2 * config.strain_limit);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* Two edges keep less than the gap, and a vertex meets a layer once, however the meshes line up. */
START_TEST(flat_layers_rest_on_about_one_contact_for_each_vertex)
{
    uint64_t seed = 3;
    panels all = {0};
    for (int layer = 0; layer < 3; layer++)
        add_panel(&all, v3_scale(v3(0.003f * (float)_i, 0.004f, 0.002f * (float)_i), (float)layer),
                  v3(0.4f, 0, 0), v3(0, 0, 0.4f), 12, &seed);
    ffx_cloth_config config = sheet_defaults();
    config.thickness = 0.004f;
    config.gravity = v3_all(0);
    ffx_cloth *cloth = cloth_of(NULL, &all, &config);
    assert_ok(ffx_cloth_step(cloth, 0.002));
    ffx_cloth_run *run = &cloth->group->run;
    run->contact_count = 0;
    assert_ok(ffx_self_collision_find_contacts(&cloth->group->collisions.search, run,
                                               FFX_TEST_PROXIMITY));
    assert_between((double)run->contact_count / (4 * 12 * 12), 0.8, 1.5);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* A flat ring that is cut open and closes by more than a turn. All of it is one patch. Its upper
 * end sags onto the pinned rest. */
START_TEST(the_sides_of_a_slit_rest_on_each_other)
{
    enum {
        SPOKES = 15,
        FREE = 3
    };
    panels all = {0};
    for (uint32_t k = 0; k < SPOKES; k++) {
        const float angle = 0.52f * (float)k, height = 0.001f * (float)k;
        for (int ring = 0; ring < 2; ring++)
            all.vertices[all.vertex_count++] =
                v3_add_scaled(v3(0, height, 0), v3(cosf(angle), 0, sinf(angle)),
                              ring ? 0.3f - 0.002f * (float)k : 0.1f + 0.002f * (float)k);
        if (k == 0)
            continue;
        all.triangles[all.triangle_count++] = (ffx_triangle){2 * k - 2, 2 * k - 1, 2 * k + 1};
        all.triangles[all.triangle_count++] = (ffx_triangle){2 * k - 2, 2 * k + 1, 2 * k};
    }
    const ffx_cloth_config config = sheet_defaults();
    ffx_cloth *cloth = cloth_of(context, &all, &config);
    ck_assert_uint_eq(cloth->patches.count, 1);
    for (uint32_t i = 0; i < 2 * (SPOKES - FREE); i++)
        assert_ok(ffx_cloth_pin(cloth, &i, 1));
    for (int frame = 0; frame < 20; frame++) {
        run_for(cloth, 1);
        ck_assert_uint_eq(drape_crossings(cloth, cloth), 0);
    }
    assert_between(readable(cloth)->position[2 * SPOKES - 1].xyz.y, 0.002, 0.008);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* In the mesh the upper panel lies all but on the lower one, or far from it. */
START_TEST(sewn_panels_keep_their_thickness_apart)
{
    enum {
        SIDE = 13,
        COUNT = SIDE * SIDE
    };
    const float thickness = 0.004f;
    uint64_t seed = 7;
    panels all = {0};
    add_panel(&all, v3_all(0), v3(0.4f, 0, 0), v3(0, 0, 0.4f), SIDE, &seed);
    add_panel(&all, v3(_i ? 1 : 0, 0.0005f, 0), v3(0.4f, 0, 0), v3(0, 0, 0.4f), SIDE, &seed);
    ffx_cloth_config config = sheet_defaults();
    config.thickness = thickness;
    ffx_cloth *cloth = cloth_of(context, &all, &config);
    drape_add_floor(context, cloth, -thickness);
    for (uint32_t i = 0; i < COUNT; i++)
        all.vertices[COUNT + i] = v3_add(all.vertices[i], v3(0, thickness, 0));
    assert_ok(ffx_cloth_set_positions(cloth, all.vertices, all.vertex_count));
    for (uint32_t i = 0; i < SIDE; i++)
        assert_ok(ffx_cloth_sew(cloth, (uint32_t[]){i, COUNT + i}, 1));
    run_for(cloth, 20);
    ck_assert_uint_eq(sheet_stats(cloth).stitches, 0);
    ck_assert_uint_eq(drape_crossings(cloth, cloth), 0);
    const ffx_vec4 *position = readable(cloth)->position;
    for (uint32_t j = SIDE - 3; j < SIDE - 1; j++)
        for (uint32_t i = j * SIDE + 1; i < (j + 1) * SIDE - 1; i++)
            assert_near(position[COUNT + i].xyz.y - position[i].xyz.y, thickness, 0.1 * thickness);
    ffx_cloth_destroy(cloth);
}
END_TEST

static uint64_t hash_after(ffx_cloth *cloth, int steps, double dt, bool keeps_lists)
{
    for (int step = 0; step < steps; step++) {
        assert_ok(ffx_cloth_step(cloth, dt));
        cloth->group->collisions.search.has_past &= keeps_lists;
    }
    const uint64_t hash =
        scene_hash(0, readable(cloth)->position, cloth->vertex_count * sizeof *cloth->position);
    ffx_cloth_destroy(cloth);
    return hash;
}

/* A checkpoint has no lists. */
START_TEST(the_age_of_lists_does_not_change_the_bits)
{
    const ffx_cloth_config config = sheet_defaults();
    uint64_t hashes[2];
    for (int keeps = 0; keeps < 2; keeps++)
        hashes[keeps] = _i == 0
                            ? hash_after(drape_over_sphere(context, 20, &config), 100, 0.008, keeps)
                        : _i == 1 ? hash_after(drape_pleats(context, 12), 20, 0.002, keeps)
                                  : hash_after(draw_tangle(context, WOVEN, true), 30, 0.008, keeps);
    ck_assert_uint_eq(hashes[0], hashes[1]);
}
END_TEST

static uint64_t hash_of_tangles(ffx_context *in)
{
    return hash_after(drape_pleats(in, 23), 2, 0.002, true) ^
           hash_after(draw_tangle(in, WOVEN, true), 3, FRAME, true);
}

START_TEST(threads_do_not_change_the_bits_of_tangles)
{
    assert_same_bits_at_any_thread_count(hash_of_tangles);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, drawn_tangles_come_free_and_keep_their_momentum, 0,
                        3 * TANGLE_KINDS);
    tcase_add_loop_test(tests, drawn_tangles_on_a_floor_come_free_and_to_rest, 0, ACROSS);
    tcase_add_loop_test(tests, cloth_that_a_pin_drags_through_comes_free_when_let_go, 0, 2);
    tcase_add_test(tests, cloth_that_pins_tear_away_shrinks_back);
    tcase_add_loop_test(tests, flat_layers_rest_on_about_one_contact_for_each_vertex, 0, 2);
    tcase_add_test(tests, the_sides_of_a_slit_rest_on_each_other);
    tcase_add_loop_test(tests, sewn_panels_keep_their_thickness_apart, 0, 2);
    tcase_add_loop_test(tests, the_age_of_lists_does_not_change_the_bits, 0, 3);
    tcase_add_test(tests, threads_do_not_change_the_bits_of_tangles);
}
