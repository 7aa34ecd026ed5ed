/* The rules that the header states once, held against each module. */
#include "support/testing.h"

static const ffx_vec3 zero = {0, 0, 0}, x_axis = {1, 0, 0}, z_axis = {0, 0, 1};

/* `call` is refused, and leaves NULL in `made`, which held something else. */
#define assert_gives_null(type, call)                                                              \
    do {                                                                                           \
        __typeof__(type) *made = (void *)&made;                                                    \
        ck_assert_int_eq(call, FFX_ERROR_ARGUMENT);                                                \
        ck_assert_ptr_null(made);                                                                  \
    } while (0)

START_TEST(a_failed_call_gives_null_for_its_handle)
{
    assert_gives_null(ffx_context, ffx_context_create(NULL, &made));
    assert_gives_null(ffx_mesh, ffx_mesh_create(context, NULL, 1, NULL, 0, &made));
    assert_gives_null(ffx_mesh,
                      ffx_mesh_create_polygons(context, NULL, 0, NULL, 3, NULL, 1, &made));
    assert_gives_null(ffx_mesh, ffx_mesh_create_grid(context, zero, zero, zero, 2, 2, &made));
    assert_gives_null(ffx_mesh, ffx_mesh_read(context, NULL, &made));
    assert_gives_null(ffx_mesh, ffx_mesh_read_vertices(context, NULL, &made));
    assert_gives_null(ffx_shape, ffx_shape_create_box(context, zero, zero, &made));
    assert_gives_null(ffx_shape, ffx_shape_create_sphere(context, zero, -1, &made));
    assert_gives_null(ffx_shape, ffx_shape_create_capsule(context, zero, zero, -1, &made));
    assert_gives_null(ffx_shape, ffx_shape_create_cylinder(context, zero, zero, 1, &made));
    assert_gives_null(ffx_shape, ffx_shape_create_half_space(context, zero, zero, &made));
    assert_gives_null(ffx_shape, ffx_shape_create_mesh(context, NULL, NULL, &made));
    assert_gives_null(ffx_particles, ffx_particles_create(context, NULL, &made));
    assert_gives_null(ffx_emitter, ffx_emitter_create(context, NULL, &made));
    assert_gives_null(ffx_flip, ffx_flip_create(context, NULL, &made));
    assert_gives_null(ffx_sph, ffx_sph_create(context, NULL, &made));
    assert_gives_null(ffx_cloth, ffx_cloth_create(context, NULL, NULL, &made));
    assert_gives_null(ffx_mesh, ffx_cloth_get_mesh(NULL, &made));
    assert_gives_null(ffx_particles, ffx_cloth_sample(NULL, 1, &made));
    assert_gives_null(ffx_coupling, ffx_coupling_create(context, NULL, &made));
    assert_gives_null(ffx_turbulence, ffx_turbulence_create(context, NULL, &made));
    assert_gives_null(ffx_particles, ffx_turbulence_get_points(NULL, &made));
    assert_gives_null(ffx_mesher, ffx_mesher_create(context, NULL, &made));
    assert_gives_null(ffx_mesh, ffx_mesher_build(NULL, NULL, NULL, &made));
    assert_gives_null(ffx_preview, ffx_preview_create(context, NULL, &made));
}
END_TEST

START_TEST(a_contexts_settings_make_another_like_it)
{
    ffx_context_config asked = test_context_config(), found, again;
    asked.memory_limit = 1 << 20;
    ffx_context *first, *second;
    assert_ok(ffx_context_create(&asked, &first));
    assert_ok(ffx_context_get_config(first, &found, sizeof found));
    ck_assert_uint_eq(found.memory_limit, 1 << 20);
    ck_assert_int_gt(found.threads, 0);
    ck_assert_int_ne(found.simd, FFX_SIMD_AUTO);

    assert_ok(ffx_context_create(&found, &second));
    assert_ok(ffx_context_get_config(second, &again, sizeof again));
    ck_assert_mem_eq(&found, &again, sizeof found);
    ffx_context_destroy(first);
    ffx_context_destroy(second);
}
END_TEST

START_TEST(pins_are_read_back_in_order)
{
    ffx_mesh *sheet;
    ffx_cloth *cloth;
    ffx_cloth_config config;
    assert_ok(ffx_mesh_create_grid(context, zero, x_axis, z_axis, 3, 3, &sheet));
    assert_ok(ffx_cloth_defaults(&config, sizeof config));
    assert_ok(ffx_cloth_create(context, sheet, &config, &cloth));
    assert_ok(ffx_cloth_get_pins(cloth, NULL, 0));
    assert_ok(ffx_cloth_pin(cloth, (uint32_t[]){8, 2, 8, 0}, 4));
    assert_ok(ffx_cloth_unpin(cloth, (uint32_t[]){0, 5}, 2));

    uint32_t pins[2];
    ck_assert_uint_eq(ffx_cloth_pin_count(cloth), 2);
    assert_fails(ffx_cloth_get_pins(cloth, pins, 1), FFX_ERROR_CAPACITY, "needs 2");
    assert_ok(ffx_cloth_get_pins(cloth, pins, 2));
    ck_assert(pins[0] == 2 && pins[1] == 8);
    ffx_cloth_destroy(cloth);
    ffx_mesh_destroy(sheet);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_failed_call_gives_null_for_its_handle);
    tcase_add_test(tests, a_contexts_settings_make_another_like_it);
    tcase_add_test(tests, pins_are_read_back_in_order);
}
