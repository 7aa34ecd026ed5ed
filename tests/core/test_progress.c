/* Every long call reports its progress, can be cancelled, and can then be carried on. */
#include "scenes/tour.h"
#include "support/testing.h"

#include <limits.h>
#include <time.h>

#define DT 0.008
#define GRAVITY 9.81

typedef struct watcher {
    int reports, cancel_at;
    double last;
} watcher;

static watcher seen;

static int32_t watch(void *user, double fraction)
{
    (void)user;
    assert_between(fraction, seen.last, 1);
    seen.last = fraction;
    return seen.reports++ == seen.cancel_at;
}

static void cancel_at(int report)
{
    seen = (watcher){.cancel_at = report};
}

static ffx_context *watched_every(double interval)
{
    ffx_context_config config = test_context_config();
    config.progress = watch;
    config.progress_interval = interval;
    ffx_context *watched;
    must(ffx_context_create(&config, &watched));
    cancel_at(-1);
    return watched;
}

/* A drop and a sheet, which fall freely. */
static tour falling(ffx_context *in)
{
    const tour t = tour_create(in);
    must(ffx_particles_clear(t.water));
    scene_fill_box(in, t.water, v3(0.1f, 0.28f, 0.1f), v3(0.16f, 0.34f, 0.16f));
    must(ffx_cloth_unpin(t.sheet, &(uint32_t){0}, 1));
    must(ffx_cloth_set_velocities(t.sheet, (ffx_vec3[36]){0}, 36));
    must(ffx_flip_remove_collider(t.flip, t.rock));
    must(ffx_sph_remove_collider(t.sph, t.rock));
    ffx_flip_config flip;
    must(ffx_flip_get_config(t.flip, &flip, sizeof flip));
    flip.max_substep = DT / 4;
    must(ffx_flip_set_config(t.flip, &flip));
    ffx_sph_config sph;
    must(ffx_sph_get_config(t.sph, &sph, sizeof sph));
    sph.max_substep = DT / 4;
    must(ffx_sph_set_config(t.sph, &sph));
    return t;
}

typedef enum stepper {
    FLIP,
    SPH,
    COUPLED_FLIP,
    COUPLED_SPH,
    COUPLED_CLOTH,
    CLOTH,
    STEPPERS
} stepper;

#define STEP(kind, handle, call)                                                                   \
    do {                                                                                           \
        const ffx_status status = call;                                                            \
        ffx_##kind##_stats stats;                                                                  \
        must(ffx_##kind##_get_stats(handle, &stats, sizeof stats));                                \
        *advanced = stats.advanced;                                                                \
        return status;                                                                             \
    } while (0)

static ffx_status step(const tour *t, stepper by, double dt, double *advanced)
{
    if (by == FLIP)
        STEP(flip, t->flip, ffx_flip_step(t->flip, t->water, dt));
    if (by == SPH)
        STEP(sph, t->sph, ffx_sph_step(t->sph, t->water, dt));
    if (by == COUPLED_FLIP)
        STEP(coupling, t->coupling, ffx_coupling_step_flip(t->coupling, t->flip, t->water, dt));
    if (by == COUPLED_SPH)
        STEP(coupling, t->coupling, ffx_coupling_step_sph(t->coupling, t->sph, t->water, dt));
    if (by == COUPLED_CLOTH)
        STEP(coupling, t->coupling, ffx_coupling_step_cloth(t->coupling, dt));
    STEP(cloth, t->sheet, ffx_cloth_step(t->sheet, dt));
}

static void assert_fallen_for(const tour *t, stepper by, double seconds)
{
    ffx_vec3 drop[27], sheet[36];
    must(ffx_particles_get_velocities(t->water, drop, 27));
    must(ffx_cloth_get_velocities(t->sheet, sheet, 36));
    for (int i = 0; i < 27; i++)
        assert_near(drop[i].y, by < COUPLED_CLOTH ? -GRAVITY * seconds : 0, 1e-3);
    for (int i = 0; i < 36; i++)
        assert_near(sheet[i].y, by > SPH ? -GRAVITY * seconds : 0, 1e-3);
}

START_TEST(a_cancelled_step_is_finished_by_the_rest)
{
    ffx_context *watched = watched_every(0);
    const tour t = falling(watched);
    double done, rest;
    cancel_at(0);
    assert_fails(step(&t, _i, DT, &done), FFX_ERROR_CANCELLED, "cancelled it at 0%");
    assert_near(done, 0, 0);
    assert_fallen_for(&t, _i, 0);

    cancel_at(2);
    assert_fails(step(&t, _i, DT, &done), FFX_ERROR_CANCELLED, "cancelled");
    assert_between(done, DT / 10, DT / 2);
    assert_near(seen.last, done / DT, 1e-12);
    assert_fallen_for(&t, _i, done);

    cancel_at(-1);
    assert_ok(step(&t, _i, DT - done, &rest));
    assert_near(done + rest, DT, 1e-15);
    assert_fallen_for(&t, _i, DT);
    tour_destroy(&t);
    ffx_context_destroy(watched);
}
END_TEST

/* Each of these happens whole or not at all, and gives a hash of what it leaves. */

static ffx_status ripple(const tour *t, uint64_t *hash)
{
    const ffx_status status = ffx_turbulence_step(t->waves, t->water, 0.05);
    ffx_particles *points;
    must(ffx_turbulence_get_points(t->waves, &points));
    *hash = ffx_particles_count(points) > 0 ? scene_hash_particles(points) : 0;
    ffx_particles_destroy(points);
    return status;
}

static ffx_status build_mesh(const tour *t, uint64_t *hash)
{
    ffx_mesh *mesh;
    const ffx_status status = ffx_mesher_build(t->mesher, t->water, NULL, &mesh);
    *hash = mesh ? tour_hash_mesh(0, mesh) : 0;
    ffx_mesh_destroy(mesh);
    return status;
}

static ffx_status build_shape(const tour *t, uint64_t *hash)
{
    ffx_shape_mesh_config config;
    must(ffx_shape_mesh_defaults(&config, sizeof config));
    config.resolution = 8;
    ffx_mesh *mesh = tour_rock(t->context);
    ffx_shape *shape;
    const ffx_status status = ffx_shape_create_mesh(t->context, mesh, &config, &shape);
    float distance = 0;
    if (shape)
        must(ffx_shape_get_distances(shape, &(ffx_vec3){0.22f, 0.12f, 0.12f}, 1, &distance, NULL));
    *hash = shape ? scene_hash(0, &distance, sizeof distance) : 0;
    ffx_shape_destroy(shape);
    ffx_mesh_destroy(mesh);
    return status;
}

START_TEST(other_long_calls_leave_nothing_when_cancelled)
{
    ffx_status (*const calls[])(const tour *, uint64_t *) = {ripple, build_mesh, build_shape};
    ffx_context *watched = watched_every(0);
    const tour undisturbed = falling(context), t = falling(watched);
    uint64_t expected, hash;
    assert_ok(calls[_i](&undisturbed, &expected));
    ck_assert_uint_ne(expected, 0);
    int cancelled = 0;
    for (cancel_at(0); calls[_i](&t, &hash) == FFX_ERROR_CANCELLED; cancel_at(++cancelled))
        ck_assert_uint_eq(hash, 0);
    ck_assert_uint_eq(hash, expected);
    ck_assert_int_eq(seen.reports, cancelled);
    ck_assert_int_ge(cancelled, 3);
    assert_between(seen.last, 0.6, 1);
    tour_destroy(&undisturbed);
    tour_destroy(&t);
    ffx_context_stats stats;
    must(ffx_context_get_stats(watched, &stats, sizeof stats));
    ck_assert_uint_eq(stats.memory_used, 0);
    ffx_context_destroy(watched);
}
END_TEST

START_TEST(reports_wait_for_their_interval)
{
    double done;
    ffx_context *seldom = watched_every(1e6), *often = watched_every(0.001);
    const tour brief = falling(seldom), endless = falling(often);
    cancel_at(0);
    assert_ok(step(&brief, CLOTH, DT, &done));

    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    cancel_at(4);
    assert_fails(step(&endless, CLOTH, 100, &done), FFX_ERROR_CANCELLED, "cancelled");
    clock_gettime(CLOCK_MONOTONIC, &end);
    /* A slow machine only makes it longer. */
    assert_between(end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec), 0.005,
                   INT_MAX);

    ffx_context_config config = test_context_config();
    config.progress_interval = -1;
    ffx_context *none;
    assert_refused(ffx_context_create(&config, &none), "progress_interval is -1");
    tour_destroy(&brief);
    tour_destroy(&endless);
    ffx_context_destroy(seldom);
    ffx_context_destroy(often);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_cancelled_step_is_finished_by_the_rest, 0, STEPPERS);
    tcase_add_loop_test(tests, other_long_calls_leave_nothing_when_cancelled, 0, 3);
    tcase_add_test(tests, reports_wait_for_their_interval);
}
