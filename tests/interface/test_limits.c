/* Small inputs that ask for enormous work or memory are refused, and change nothing. The memory
 * peak shows that the refusal came before the work. tests/validate/limits.c has the slower ones. */
#include "core/memory.h"
#include "core/substeps.h"
#include "platform/heap.h"
#include "scenes/cloth/cloth_sheets.h"
#include "scenes/liquid/flip_tank.h"
#include "scenes/sph/sph_scenes.h"
#include "scenes/tangles.h"
#include "support/shortage.h"

#include <stdio.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define MB 1e6
#define FRAME (1.0 / 60)

#define assert_limit(call, words) assert_fails(call, FFX_ERROR_LIMIT, words)
#define assert_peak_below(owner, bytes) assert_between((double)(owner)->memory_peak, 0, bytes)

static ffx_context *limited_context(double bytes)
{
    ffx_context_config config = test_context_config();
    config.memory_limit = (uint64_t)bytes;
    ffx_context *made;
    assert_ok(ffx_context_create(&config, &made));
    return made;
}

static ffx_status fill_box(ffx_particles *water, ffx_vec3 size)
{
    ffx_shape *box;
    assert_ok(ffx_shape_create_box(NULL, v3_all(0), size, &box));
    const ffx_status status = ffx_particles_fill(water, box, v3_all(0));
    ffx_shape_destroy(box);
    return status;
}

static uint64_t hash_cloth(const ffx_cloth *cloth)
{
    ffx_vec3 *positions = sheet_positions(cloth);
    const uint64_t hash =
        scene_hash(0, positions, ffx_cloth_vertex_count(cloth) * sizeof *positions);
    free(positions);
    return hash;
}

/* Memory */

START_TEST(the_machine_is_measured_as_the_kernel_reports_it)
{
    struct sysinfo machine;
    ck_assert_int_eq(sysinfo(&machine), 0);
    const double total = ((double)machine.totalram + (double)machine.totalswap) * machine.mem_unit;
    const ffx_heap_room room = ffx_heap_measure();
    assert_between((double)room.total, 100 * MB, total);
    assert_between((double)room.free, 10 * MB, (double)room.total * 31 / 32);
}
END_TEST

START_TEST(more_than_the_machine_has_is_refused_with_any_limit)
{
    const ffx_heap_room room = ffx_heap_measure();
    assert_fails(ffx_check_budget(context, room.total), FFX_ERROR_MEMORY, "GB free");
    assert_ok(ffx_check_budget(context, room.free / 2));
    ffx_context *bold = limited_context(1e18);
    assert_ok(ffx_check_budget(bold, room.total));
    assert_fails(ffx_check_budget(bold, 2 * room.total), FFX_ERROR_MEMORY, "the machine has");
    ffx_context_destroy(bold);
    ck_assert_ptr_null(ffx_allocate(context, (size_t)1 << 50, 1));
    ck_assert_ptr_nonnull(strstr(ffx_last_error(), "the machine has"));

    test_allocator allocator = {0};
    ffx_context_config config = test_context_config();
    test_allocator_install(&allocator, &config); /* An allocator may have memory elsewhere. */
    ffx_context *own;
    assert_ok(ffx_context_create(&config, &own));
    assert_ok(ffx_check_budget(own, 2 * room.total));
    ffx_context_destroy(own);
}
END_TEST

START_TEST(what_needs_many_arrays_is_refused_before_the_first)
{
    ffx_context *small = limited_context(4 * MB);
    ffx_mesh *mesh;
    assert_fails(ffx_mesh_create_grid(small, v3_all(0), v3(1, 0, 0), v3(0, 0, 1), 400, 400, &mesh),
                 FFX_ERROR_MEMORY, "memory_limit");
    assert_ok(ffx_mesh_create_grid(context, v3_all(0), v3(1, 0, 0), v3(0, 0, 1), 100, 100, &mesh));
    const ffx_cloth_config fabric = sheet_defaults();
    ffx_cloth *cloth;
    assert_fails(ffx_cloth_create(small, mesh, &fabric, &cloth), FFX_ERROR_MEMORY, "memory_limit");
    assert_peak_below(small, 0.01 * MB);
    ffx_mesh_destroy(mesh);

    /* Each drop of four particles needs a piece of grid to itself. */
    const ffx_flip_config config = flip_tank_config(v3_all(100));
    liquid_tank tank = flip_tank_create(small, &config, 0.02f, 3);
    for (uint64_t i = 0; i < 800; i++)
        assert_ok(ffx_particles_add(tank.water, (ffx_vec3[]){v3_scale(tangle_point(i / 4), 100)},
                                    NULL, NULL, 1));
    assert_fails(ffx_flip_step(tank.flip, tank.water, FRAME), FFX_ERROR_MEMORY, "memory_limit");
    ck_assert_uint_eq(ffx_particles_count(tank.water), 800);
    assert_peak_below(small, 1.5 * MB);
    ffx_mesher_config settings;
    ffx_mesher *mesher;
    assert_ok(ffx_mesher_defaults(&settings, sizeof settings));
    assert_ok(ffx_mesher_create(small, &settings, &mesher));
    assert_fails(ffx_mesher_build(mesher, tank.water, NULL, &mesh), FFX_ERROR_MEMORY,
                 "memory_limit");
    assert_peak_below(small, 1.5 * MB);
    ffx_mesher_destroy(mesher);
    tank_destroy(&tank);
    ffx_context_destroy(small);
}
END_TEST

/* The estimate that refuses a cloth must never exceed the truth. */
START_TEST(a_cloth_that_just_fits_is_made)
{
    enum {
        COUNT = 2000
    };
    static ffx_vec3 vertices[COUNT] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    static ffx_triangle triangles[COUNT] = {{0, 1, 2}};
    ffx_mesh *mesh;
    assert_ok(ffx_mesh_create(context, vertices, _i ? COUNT : 3, triangles, _i ? 1 : COUNT, &mesh));
    ffx_cloth_config config = sheet_defaults();
    config.self_collision = 0;
    double limit = 0;
    for (int round = 0; round < 2; round++) {
        ffx_context *owner = limited_context(limit);
        ffx_cloth *cloth;
        assert_ok(ffx_cloth_create(owner, mesh, &config, &cloth));
        limit = (double)owner->memory_peak;
        ffx_cloth_destroy(cloth);
        ffx_context_destroy(owner);
    }
    ffx_mesh_destroy(mesh);
}
END_TEST

/* Particles */

START_TEST(a_huge_fill_is_refused)
{
    ffx_context *small = limited_context(100 * MB);
    ffx_particles *water = scene_water(small, 0.02f, 3);
    assert_ok(fill_box(water, v3_all(0.1f)));
    const uint64_t before = scene_hash_particles(water);
    assert_limit(fill_box(water, v3_all(200)), "room for 1e+12 particles");
    assert_limit(fill_box(water, v3_all(40)), "about 8e+09 particles");
    assert_limit(fill_box(water, v3(0.02f, 1800, 1800)), "about 8.1e+09 particles");
    assert_fails(fill_box(water, v3_all(20)), FFX_ERROR_MEMORY, "memory_limit");
    assert_ok(fill_box(water, v3(0.001f, 1e6f, 1e6f))); /* Too thin to hold any. */
    ck_assert(scene_hash_particles(water) == before);
    assert_peak_below(small, 0.1 * MB);
    ffx_particles_destroy(water);
    ffx_context_destroy(small);
}
END_TEST

/* A rod along the diagonal of 60,000 x 60,000 lattice points holds those of three diagonals. */
START_TEST(a_thin_shape_in_huge_bounds_is_filled)
{
    ffx_particles *water = scene_water(context, 1, 2);
    ffx_shape *rod;
    assert_ok(ffx_shape_create_capsule(context, v3(1, 1, 0), v3(59999, 59999, 0), 1, &rod));
    assert_ok(ffx_particles_fill(water, rod, v3_all(0)));
    ck_assert_uint_eq(ffx_particles_count(water), 60000 + 2 * 59999);
    assert_peak_below(context, 10 * MB);
    ffx_shape_destroy(rod);
    ffx_particles_destroy(water);
}
END_TEST

START_TEST(a_huge_jet_is_refused)
{
    ffx_context *small = limited_context(500 * MB);
    ffx_particles *water = scene_water(small, 0.02f, 3);
    ffx_emitter_config config;
    ffx_emitter *emitter;
    assert_ok(ffx_emitter_defaults(&config, sizeof config));
    config.radius = 40;
    assert_ok(ffx_emitter_create(small, &config, &emitter));
    assert_fails(ffx_emitter_step(emitter, water, 0.1), FFX_ERROR_MEMORY, "memory_limit");
    assert_limit(ffx_emitter_step(emitter, water, 100), "dt of 100 s");
    config.radius = 50;
    assert_ok(ffx_emitter_set_config(emitter, &config));
    assert_limit(ffx_emitter_step(emitter, water, FRAME), "radius is 50 m");
    ck_assert_uint_eq(ffx_particles_count(water), 0);
    assert_peak_below(small, 0.01 * MB);
    ffx_emitter_destroy(emitter);
    ffx_particles_destroy(water);
    ffx_context_destroy(small);
}
END_TEST

START_TEST(a_pile_of_particles_is_neither_searched_nor_drawn_huge)
{
    ffx_particles *pile = tangle_pile(context, 100000);
    const uint64_t before = scene_hash_particles(pile);
    const ffx_sph_config tank = sph_tank_config(v3_all(1));
    ffx_sph *sph;
    assert_ok(ffx_sph_create(context, &tank, &sph));
    assert_limit(ffx_sph_step(sph, pile, FRAME), "100000 points share a cell");
    ck_assert(scene_hash_particles(pile) == before);
    assert_peak_below(context, 30 * MB); /* Their lists alone would take 100 MB. */
    ffx_sph_destroy(sph);

    ffx_preview_config config;
    ffx_preview_style style;
    ffx_preview *preview;
    assert_ok(ffx_preview_defaults(&config, sizeof config));
    assert_ok(ffx_preview_style_defaults(&style, sizeof style));
    config.width = config.height = 32;
    assert_ok(ffx_preview_create(context, &config, &preview));
    uint8_t clear[4 * 32 * 32], after[sizeof clear];
    assert_ok(ffx_preview_get_pixels(preview, clear, sizeof clear));
    style.radius = 1;
    assert_limit(ffx_preview_draw_particles(preview, pile, &style), "smaller radius");
    ffx_mesh *heap = tangle_tetrahedra(context, 20000, false);
    config.eye = v3(0.5f, 0.5f, 2);
    config.target = v3_all(0.5f);
    assert_ok(ffx_preview_set_config(preview, &config));
    assert_limit(ffx_preview_draw_mesh(preview, heap, v3_all(1)), "80000 triangles");
    assert_ok(ffx_preview_get_pixels(preview, after, sizeof after));
    ck_assert_mem_eq(clear, after, sizeof clear);
    ffx_mesh_destroy(heap);
    ffx_preview_destroy(preview);
    ffx_particles_destroy(pile);
}
END_TEST

/* Substeps */

START_TEST(a_larger_scene_may_take_fewer_substeps)
{
    ck_assert_uint_eq(ffx_most_substeps(0), 1000000);
    ck_assert_uint_eq(ffx_most_substeps(20000), 1000000);
    ck_assert_uint_eq(ffx_most_substeps(125000), 160000);
    ck_assert_uint_eq(ffx_most_substeps(1 << 30), 20000);

    /* 40,000 particles, whose step would take 600,000 substeps. */
    liquid_tank tank = tank_create(tank_setup_of(context, _i ? TANK_FLIP : TANK_DFSPH, 2),
                                   (ffx_box){{0}, {4, 4, 0}});
    assert_ok(fill_box(tank.water, v3(4, 4, 1)));
    const uint64_t before = scene_hash_particles(tank.water);
    assert_limit(tank.flip ? ffx_flip_step(tank.flip, tank.water, 15000)
                           : ffx_sph_step(tank.sph, tank.water, 5000),
                 "is 500000; take shorter steps");
    ck_assert(scene_hash_particles(tank.water) == before);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_wild_setting_is_refused_before_the_first_substep)
{
    ffx_sph_config config = sph_tank_config(v3_all(1));
    config.method = _i == 0 ? FFX_SPH_WCSPH : FFX_SPH_DFSPH;
    config.sound_speed = _i == 0 ? 1e9f : 0;
    config.gravity.y = _i == 1 ? -1e12f : -10;
    config.surface_tension = _i == 2 ? 1e12f : 0;
    config.max_substep = _i == 3 ? 1e-9 : 0;
    sph_scene scene = sph_scene_create(context, &config, 0.02f, 3, v3_all(0.1f));
    if (_i == 4)
        assert_ok(ffx_particles_add(scene.water, &(ffx_vec3){0.5f, 0.5f, 0.5f},
                                    &(ffx_vec3){1e9f, 0, 0}, NULL, 1));
    const uint64_t before = scene_hash_particles(scene.water);
    assert_limit(ffx_sph_step(scene.sph, scene.water, 1), _i == 3 ? "raise max_substep" : "huge");
    ck_assert(scene_hash_particles(scene.water) == before);
    sph_scene_destroy(&scene);
}
END_TEST

/* The liquid's substeps are few here, and each would give the cloth fewer than it may take. */
START_TEST(a_coupling_counts_the_substeps_of_its_cloth)
{
    const ffx_sph_config tank = sph_tank_config(v3_all(1));
    sph_scene scene = sph_scene_create(context, &tank, 0.02f, 3, v3_all(0.1f));
    ffx_cloth_config fabric = sheet_defaults();
    fabric.max_substep = 1e-7;
    sph_scene_add_cloth(context, &scene,
                        sph_sheet_create(context, &fabric, v3(0, 0.5f, 0), 1, 10, false));
    const ffx_flip_config config = flip_tank_config(v3_all(1));
    ffx_flip *flip;
    assert_ok(ffx_flip_create(context, &config, &flip));
    const uint64_t before = scene_hash_particles(scene.water) ^ hash_cloth(scene.cloth);
    const char *words = "1e+08 cloth substeps";
    assert_limit(ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, 10), words);
    assert_limit(ffx_coupling_step_flip(scene.coupling, flip, scene.water, 10), words);
    assert_limit(ffx_coupling_step_cloth(scene.coupling, 10), words);
    ck_assert((scene_hash_particles(scene.water) ^ hash_cloth(scene.cloth)) == before);
    assert_ok(ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, 1e-6));
    ffx_flip_destroy(flip);
    sph_scene_destroy(&scene);
}
END_TEST

/* Meshes */

START_TEST(a_heap_of_triangles_makes_no_shape)
{
    ffx_mesh *heap = tangle_tetrahedra(context, 9000, true);
    ffx_shape_mesh_config config;
    assert_ok(ffx_shape_mesh_defaults(&config, sizeof config));
    config.shell = _i;
    ffx_shape *shape;
    assert_limit(ffx_shape_create_mesh(context, heap, &config, &shape), "36000 triangles");
    assert_peak_below(context, 14 * MB);
    ffx_mesh_destroy(heap);
}
END_TEST

START_TEST(counts_are_checked_before_the_arrays_are_read)
{
    const ffx_vec3 point = {0};
    const uint32_t three = 3, corners[3] = {0};
    ffx_mesh *mesh;
    assert_limit(ffx_mesh_create_polygons(context, &point, SIZE_MAX, corners, 3, &three, 1, &mesh),
                 "at most 1073741824");
    assert_limit(ffx_mesh_create_polygons(context, &point, 1, corners, SIZE_MAX, &three, 1, &mesh),
                 "at most 1073741824");
    assert_limit(ffx_mesh_create_polygons(context, &point, 1, corners, 3, &three, SIZE_MAX, &mesh),
                 "at most 1073741824");
}
END_TEST

/* The files are holes, which take no room on the disk. */
START_TEST(a_huge_file_is_refused_at_its_start)
{
    char path[] = "/tmp/fluidfx_limits_XXXXXX";
    const int file = mkstemp(path);
    unlink(path);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    ck_assert_int_eq(write(file, "\x89PNG\r\n", 6), 6);
    ffx_mesh *mesh;
    ck_assert_int_eq(ftruncate(file, (off_t)1 << 32), 0);
    assert_fails(ffx_mesh_read(context, path, &mesh), FFX_ERROR_FORMAT, "line 1");
    ck_assert_int_eq(ftruncate(file, ((off_t)1 << 33) + 1), 0);
    assert_limit(ffx_mesh_read(context, path, &mesh), "8589934593 bytes");
    assert_peak_below(context, 0.01 * MB);
    close(file);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_machine_is_measured_as_the_kernel_reports_it);
    tcase_add_test(tests, more_than_the_machine_has_is_refused_with_any_limit);
    tcase_add_test(tests, what_needs_many_arrays_is_refused_before_the_first);
    tcase_add_loop_test(tests, a_cloth_that_just_fits_is_made, 0, 2);
    tcase_add_test(tests, a_huge_fill_is_refused);
    tcase_add_test(tests, a_thin_shape_in_huge_bounds_is_filled);
    tcase_add_test(tests, a_huge_jet_is_refused);
    tcase_add_test(tests, a_pile_of_particles_is_neither_searched_nor_drawn_huge);
    tcase_add_loop_test(tests, a_larger_scene_may_take_fewer_substeps, 0, 2);
    tcase_add_loop_test(tests, a_wild_setting_is_refused_before_the_first_substep, 0, 5);
    tcase_add_test(tests, a_coupling_counts_the_substeps_of_its_cloth);
    tcase_add_loop_test(tests, a_heap_of_triangles_makes_no_shape, 0, 2);
    tcase_add_test(tests, counts_are_checked_before_the_arrays_are_read);
    tcase_add_test(tests, a_huge_file_is_refused_at_its_start);
}
