/* Every kernel of implicit viscosity and surface tension. */
#include "support/testing.h"

#include "scenes/sph/sticky.h"
#include "scenes/sph/viscous.h"

/* In 2D with walls alone, over two work groups, and in 3D with colliders. */
START_TEST(a_substep_runs)
{
    const sticky_setup setup = {FFX_SPH_WCSPH, 2 + _i, 0.01f, 0.072f, _i ? 2 : 10, _i};
    sticky_scene scene = sticky_create(context, setup);
    assert_ok(ffx_emitter_step(scene.liquid.emitter, scene.liquid.water, 1e-3));
    assert_ok(ffx_sph_step(scene.liquid.sph, scene.liquid.water, STICKY_SUBSTEP));
    assert_between(viscous_stats(&scene.liquid).viscosity_iterations, 3, 10);
    sticky_destroy(&scene);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_substep_runs, 0, 2);
}
