/* Cloth under heavy and small bodies, and between colliders that trap it. */
#include "cloth/cloth.h"
#include "scenes/cloth/cloth_drapes.h"
#include "scenes/cloth/cloth_sheets.h"
#include "scenes/families/families.h"
#include "support/testing.h"

#define FRAME (1.0 / 60)
#define G 9.81

static const ffx_quat unturned = {0, 0, 0, 1};

/* A level square of 1 m around the origin, with default settings, pinned along its border. */
static ffx_cloth *trampoline(size_t side)
{
    const ffx_cloth_config config = sheet_defaults();
    ffx_cloth *cloth =
        drape_grid(context, v3(-0.5f, 0, -0.5f), v3(1, 0, 0), v3(0, 0, 1), side, &config);
    for (uint32_t i = 0; i < side * side; i++)
        if (i < side || i >= side * (side - 1) || i % side == 0 || i % side == side - 1)
            assert_ok(ffx_cloth_pin(cloth, &i, 1));
    return cloth;
}

static ffx_shape *ball_at(ffx_cloth *cloth, ffx_vec3 position, float radius)
{
    ffx_shape *ball;
    assert_ok(ffx_shape_create_sphere(context, v3_all(0), radius, &ball));
    assert_ok(ffx_shape_set_pose(ball, position, unturned));
    assert_ok(ffx_cloth_add_collider(cloth, ball));
    return ball;
}

typedef struct fall {
    float lowest, strain; /* The extremes. */
    float energy;         /* The ball's greatest after the first frame, over that at the start. */
} fall;

/* Throws a ball down at the cloth from just above it. Energy counts from half a metre below. */
static fall throw_ball(ffx_cloth *cloth, ffx_vec3 at, float radius, float mass, float speed,
                       int frames)
{
    ffx_shape *ball = ball_at(cloth, v3(at.x, radius + 0.02f, at.z), radius);
    assert_ok(ffx_shape_set_mass(ball, mass, v3_all(0), NULL));
    assert_ok(ffx_shape_set_velocity(ball, v3(0, -speed, 0), v3_all(0)));
    const double start = speed * speed / 2 + G * (radius + 0.52);
    fall worst = {0};
    for (int frame = 0; frame < frames; frame++) {
        ffx_vec3 position, velocity;
        assert_ok(ffx_cloth_step(cloth, FRAME));
        assert_ok(ffx_cloth_move_bodies(cloth));
        assert_ok(ffx_shape_get_pose(ball, &position, NULL));
        assert_ok(ffx_shape_get_velocity(ball, &velocity, NULL));
        const double energy = v3_dot(velocity, velocity) / 2 + G * (position.y + 0.5);
        worst = (fall){min_f(position.y, worst.lowest),
                       max_f(sheet_stats(cloth).max_strain, worst.strain),
                       max_f((float)(energy / start), worst.energy)};
    }
    ffx_shape_destroy(ball);
    return worst;
}

START_TEST(it_catches_a_heavy_ball_within_twice_the_strain_limit)
{
    uint64_t state = 70 + (uint64_t)_i;
    const float mass = _i % 2 ? draw_uniform(&state, 20, 50) : draw_uniform(&state, 3, 8);
    const float speed = _i % 2 ? draw_uniform(&state, 0.5f, 2) : draw_uniform(&state, 4, 7);
    ffx_cloth *cloth = trampoline((size_t)draw_integer(&state, 14, 20));
    const ffx_vec3 at = v3_scale(draw_direction(&state, 3), 0.1f);
    const fall worst = throw_ball(cloth, at, draw_uniform(&state, 0.1f, 0.15f), mass, speed, 14);
    assert_between(worst.lowest, -0.25, -0.02);
    assert_between(worst.strain, 0.1, 0.2);
    assert_between(worst.energy, 0.9, 1.01);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* The cloth's edges are 8 to 12 cm long. */
START_TEST(it_catches_a_marble_between_its_edges)
{
    uint64_t state = 90 + (uint64_t)_i;
    ffx_cloth *cloth = trampoline((size_t)draw_integer(&state, 9, 13));
    const ffx_vec3 at = v3_scale(draw_direction(&state, 3), 0.25f);
    const float radius = draw_uniform(&state, 0.002f, 0.015f);
    const fall worst = throw_ball(cloth, at, radius, draw_uniform(&state, 0.002f, 0.05f),
                                  draw_uniform(&state, 0, 6), 30);
    assert_between(worst.lowest, -0.12, 0);
    assert_between(worst.energy, 0, 1.01);
    ffx_cloth_destroy(cloth);
}
END_TEST

static float greatest_height(const ffx_cloth *cloth)
{
    float most = 0;
    for (size_t i = 0; i < cloth->vertex_count; i++)
        most = max_f(fabsf(readable(cloth)->position[i].xyz.y), most);
    return most;
}

/* Two balls close on the sheet until they overlap by more than a radius, and part again. */
START_TEST(it_comes_out_of_a_pinch_whole)
{
    uint64_t state = 110 + (uint64_t)_i;
    ffx_cloth *cloth = trampoline((size_t)draw_integer(&state, 14, 20));
    const float radius = draw_uniform(&state, 0.1f, 0.15f), aside = draw_uniform(&state, 0, 0.05f);
    ffx_shape *jaws[2] = {ball_at(cloth, v3(aside, 0.3f, 0), radius),
                          ball_at(cloth, v3(-aside, -0.3f, 0), radius)};
    for (int frame = 1; frame <= 60; frame++) {
        const float height = 0.04f + 0.013f * fabsf((float)frame - 20);
        assert_ok(ffx_shape_set_pose(jaws[0], v3(aside, height, 0), unturned));
        assert_ok(ffx_shape_set_pose(jaws[1], v3(-aside, -height, 0), unturned));
        assert_ok(ffx_cloth_step(cloth, FRAME));
        assert_between(sheet_stats(cloth).max_strain, 0, frame < 45 ? 0.6 : 0.05);
    }
    assert_between(greatest_height(cloth), 0, 0.08);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(jaws[0]);
    ffx_shape_destroy(jaws[1]);
}
END_TEST

/* An animated ball goes on for a metre, which the pins do not allow. */
START_TEST(it_slips_off_a_collider_that_would_tear_it)
{
    uint64_t state = 130 + (uint64_t)_i;
    ffx_cloth *cloth = trampoline((size_t)draw_integer(&state, 14, 20));
    const ffx_vec3 at = v3_scale(draw_direction(&state, 3), 0.1f);
    ffx_shape *ball = ball_at(cloth, v3(at.x, -0.2f, at.z), draw_uniform(&state, 0.05f, 0.15f));
    for (int frame = 1; frame <= 60; frame++) {
        const float height = min_f(-0.2f + 0.04f * (float)frame, 1);
        assert_ok(ffx_shape_set_pose(ball, v3(at.x, height, at.z), unturned));
        assert_ok(ffx_cloth_step(cloth, FRAME));
    }
    assert_between(sheet_stats(cloth).max_strain, 0, 0.2);
    assert_between(greatest_height(cloth), 0, 0.3);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(ball);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, it_catches_a_heavy_ball_within_twice_the_strain_limit, 0, 4);
    tcase_add_loop_test(tests, it_catches_a_marble_between_its_edges, 0, 8);
    tcase_add_loop_test(tests, it_comes_out_of_a_pinch_whole, 0, 3);
    tcase_add_loop_test(tests, it_slips_off_a_collider_that_would_tear_it, 0, 3);
}
