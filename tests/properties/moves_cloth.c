/* Cloth, and the coupling but for its steps with a liquid. */
#include "properties/moves.h"

static void vary_cloth(ffx_cloth_config *config)
{
    config->method = chance(0.3f) ? enumerator(2) : FFX_CLOTH_XPBD;
    VARY(gravity, vector(15));
    VARY(areal_density, real(0.1f, 2));
    config->stretch_stiffness = real(1, 5000 * dice.unit); /* Soft cloth needs few substeps. */
    config->shear_stiffness = real(0, 500 * dice.unit);
    VARY(bend_stiffness, real(0, 1e-4f));
    VARY(damping, real(0, 1));
    VARY(strain_limit, real(0, 0.3f));
    if (chance(0.3f)) {
        config->air_density = real(0.1f, 3);
        config->wind = vector(10);
    }
    VARY(normal_drag, real(0, 2));
    VARY(tangential_drag, real(0, 1));
    VARY(tethers, enumerator(2));
    VARY(max_substep, seconds());
    VARY(target_substep, real(0, 0.002f));
    VARY(thickness, metres(0, 0.3f));
    VARY(friction, real(0, 2));
    VARY(layer_friction, real(0, 2));
    VARY(self_collision, enumerator(2));
    if (chance(0.1f))
        config->weld = enumerator(2);
    VARY(sleep_speed, real(0, 1));
    VARY(jump_speed, real(0, 30));
}

HAS_SETTINGS(cloth, CLOTH);
PLAIN(ffx_cloth_create, 4, any_context(), reading(MESH), any_cloth_config(), new_handle(CLOTH));
CHANGES_SETTINGS(cloth, CLOTH);

/* Mostly the first few, so that what one move pins another can move. */
static const uint32_t *some_vertices(const ffx_cloth *cloth, size_t count)
{
    const size_t vertices = ffx_cloth_vertex_count(cloth);
    uint32_t *chosen = (uint32_t *)indices(count, vertices);
    const bool few = chance(0.7f);
    for (size_t i = 0; few && chosen && i < count; i++)
        chosen[i] = chosen[i] < vertices ? chosen[i] % 2 : chosen[i];
    return chosen;
}

MOVE(ffx_cloth_pin, 5)
{
    ffx_cloth *cloth = changing(CLOTH);
    const size_t count = roll(chance(0.9f) ? 6 : 200);
    CALL(ffx_cloth_pin, cloth, some_vertices(cloth, count), count);
}

MOVE(ffx_cloth_unpin, 2)
{
    ffx_cloth *cloth = changing(CLOTH);
    const size_t count = roll(4);
    CALL(ffx_cloth_unpin, cloth, some_vertices(cloth, count), count);
}

MOVE(ffx_cloth_move_pins, 3)
{
    ffx_cloth *cloth = changing(CLOTH);
    const size_t count = roll(3);
    CALL(ffx_cloth_move_pins, cloth, some_vertices(cloth, count), vectors(count, point), count,
         20 * seconds());
}

MOVE(ffx_cloth_set_pin_velocities, 3)
{
    ffx_cloth *cloth = changing(CLOTH);
    const size_t count = roll(3);
    CALL(ffx_cloth_set_pin_velocities, cloth, some_vertices(cloth, count), vectors(count, velocity),
         count);
}

MOVE(ffx_cloth_attach, 3)
{
    ffx_cloth *cloth = changing(CLOTH);
    const size_t count = roll(6);
    CALL(ffx_cloth_attach, cloth, some_vertices(cloth, count), count, reading(SHAPE));
}

MOVE(ffx_cloth_sew, 4)
{
    ffx_cloth *cloth = changing(CLOTH);
    const size_t count = roll(4);
    CALL(ffx_cloth_sew, cloth, some_vertices(cloth, 2 * count), count);
}

PLAIN(ffx_cloth_teleport, 2, changing(CLOTH), vector(dice.unit), rotation());

static ffx_vec3 force(void)
{
    return vector(10 * dice.unit * dice.unit);
}

static size_t all_or_none(const ffx_cloth *cloth)
{
    return chance(0.8f) ? ffx_cloth_vertex_count(cloth) : 0;
}

MOVE(ffx_cloth_set_skin, 2)
{
    ffx_cloth *cloth = changing(CLOTH);
    const size_t count = all_or_none(cloth);
    float *distances = block_of(count * sizeof *distances);
    for (size_t i = 0; i < count; i++)
        distances[i] = chance(0.5f) ? INFINITY : (float)roll(4) * dice.unit;
    if (count > 0 && cheat())
        distances[roll(count)] = chance(0.5f) ? -1 : NAN;
    CALL(ffx_cloth_set_skin, cloth, vectors(count, point), distances, count ? exactly(count) : 0);
}

SETS_VECTORS(ffx_cloth_set_forces, 2, CLOTH, all_or_none, force);
GETS_ARRAY(ffx_cloth_get_forces, CLOTH, ffx_cloth_vertex_count, ffx_vec3, FLOATS);
PLAIN(ffx_cloth_get_pin_force, 2, reading(CLOTH), FLOATS_OUT(ffx_vec3));
COUNTS(ffx_cloth_pin_count, CLOTH);
GETS_ARRAY(ffx_cloth_get_pins, CLOTH, ffx_cloth_pin_count, uint32_t, BYTES);
HAS_COLLIDERS(cloth, CLOTH);
REPORTS_FORCES(cloth, CLOTH);

MOVE(ffx_cloth_step, 12)
{
    ffx_cloth *cloth = changing(CLOTH);
    const double dt = seconds();
    if (CALL(ffx_cloth_step, cloth, dt) || !was_refused())
        require_advance(dt, STATS_OF(cloth, cloth).advanced);
}

COUNTS(ffx_cloth_vertex_count, CLOTH);
GETS_ARRAY(ffx_cloth_get_positions, CLOTH, ffx_cloth_vertex_count, ffx_vec3, FLOATS);
GETS_ARRAY(ffx_cloth_get_velocities, CLOTH, ffx_cloth_vertex_count, ffx_vec3, FLOATS);
GETS_ARRAY(ffx_cloth_get_masses, CLOTH, ffx_cloth_vertex_count, float, FLOATS);
SETS_VECTORS(ffx_cloth_set_positions, 1, CLOTH, ffx_cloth_vertex_count, point);
SETS_VECTORS(ffx_cloth_set_velocities, 2, CLOTH, ffx_cloth_vertex_count, velocity);
PLAIN(ffx_cloth_get_mesh, 1, reading(CLOTH), new_handle(MESH));
PLAIN(ffx_cloth_sample, 1, reading(CLOTH), metres(1, 2), new_handle(PARTICLES));
HAS_STATS(cloth, CLOTH);
HAS_STAGES(cloth, CLOTH);

/* Coupling */

static void vary_coupling(ffx_coupling_config *config)
{
    VARY(method, enumerator(2));
    if (chance(0.1f))
        config->sample_spacing = metres(0.3f, 1);
    VARY(friction, real(0, 1));
}

HAS_SETTINGS(coupling, COUPLING);
CREATES(coupling, COUPLING);
CHANGES_SETTINGS(coupling, COUPLING);
PLAIN(ffx_coupling_add_cloth, 4, changing(COUPLING), reading(CLOTH));
PLAIN(ffx_coupling_remove_cloth, 1, changing(COUPLING), reading(CLOTH));

MOVE(ffx_coupling_step_cloth, 5)
{
    ffx_coupling *coupling = changing(COUPLING);
    may_change_all(CLOTH);
    const double dt = seconds();
    if (CALL(ffx_coupling_step_cloth, coupling, dt) || !was_refused())
        require_advance(dt, STATS_OF(coupling, coupling).advanced);
}

HAS_STATS(coupling, COUPLING);
HAS_STAGES(coupling, COUPLING);
