/* Particles, the emitter, and the liquid solvers, alone and coupled. */
#include "particles/particles.h"
#include "properties/moves.h"
#include "properties/observe.h"

/* Particles */

static void vary_particles(ffx_particles_config *config)
{
    const float units = world.crowded ? 0.35f : 1;
    config->spacing = chance(0.8f) ? units * dice.unit : metres(units, 2 * units);
    VARY(density, real(100, 10000));
    VARY(dimensions, integer(2, 3));
}

HAS_SETTINGS(particles, PARTICLES);
CREATES(particles, PARTICLES);
HAS_STATS(particles, PARTICLES);
COUNTS(ffx_particles_count, PARTICLES);

/* The particles from `first` on are new, and their ids were generated. */
static void require_rising_ids(const ffx_particles *set, size_t first)
{
    uint64_t *ids = scene_ids(set), highest = 0;
    for (size_t i = 0; i < ffx_particles_count(set); i++) {
        require(i < first || i == 0 || ids[i] > highest);
        highest = ids[i] > highest ? ids[i] : highest;
    }
    free(ids);
}

MOVE(ffx_particles_add, 5)
{
    ffx_particles *set = changing(PARTICLES);
    const size_t before = ffx_particles_count(set), count = roll(40);
    uint64_t *ids = chance(0.3f) ? block_of(count * sizeof *ids) : NULL;
    const uint64_t first = go_to_extremes() ? INT64_MAX - count + 1 : roll(2000);
    for (size_t i = 0; ids && i < count; i++)
        ids[i] = first + i;
    if (ids && count > 1 && cheat())
        ids[1] = chance(0.5f) ? ids[0] : UINT64_MAX;
    const bool doomed = dice.doomed;
    const ffx_vec3 *velocities = chance(0.5f) ? vectors(count, velocity) : NULL;
    dice.doomed = velocities ? dice.doomed : doomed;
    if (!CALL(ffx_particles_add, set, vectors(count, point), velocities, ids,
              cheat() ? SIZE_MAX >> roll(33) : count))
        return;
    require(ffx_particles_count(set) == before + count);
    if (!ids)
        require_rising_ids(set, before);
}

MOVE(ffx_particles_fill, 6)
{
    ffx_particles *set = changing(PARTICLES);
    const size_t before = ffx_particles_count(set);
    if (CALL(ffx_particles_fill, set, reading(SHAPE), velocity()))
        require_rising_ids(set, before);
}

MOVE(ffx_particles_remove_inside, 2)
{
    ffx_particles *set = changing(PARTICLES);
    const size_t before = ffx_particles_count(set);
    size_t *removed = output(sizeof *removed, OPTIONAL);
    if (CALL(ffx_particles_remove_inside, set, reading(SHAPE), removed) && removed)
        require(ffx_particles_count(set) + *removed == before);
}

PLAIN(ffx_particles_clear, 1, changing(PARTICLES));
GETS_ARRAY(ffx_particles_get_positions, PARTICLES, ffx_particles_count, ffx_vec3, FLOATS);
GETS_ARRAY(ffx_particles_get_velocities, PARTICLES, ffx_particles_count, ffx_vec3, FLOATS);
GETS_ARRAY(ffx_particles_get_ids, PARTICLES, ffx_particles_count, uint64_t, BYTES);
SETS_VECTORS(ffx_particles_set_positions, 2, PARTICLES, ffx_particles_count, point);
SETS_VECTORS(ffx_particles_set_velocities, 2, PARTICLES, ffx_particles_count, velocity);
HAS_ATTRIBUTES(particles, PARTICLES, ffx_particles_count);
PLAIN(ffx_particles_write, 2, reading(PARTICLES), path_ending(chance(0.5f) ? "vtk" : "ply"));

/* Emitter */

static void vary_emitter(ffx_emitter_config *config)
{
    config->position = point();
    config->velocity = v3_scale(velocity(), 3);
    config->radius = chance(0.2f) ? 0 : metres(0.3f, 2);
}

HAS_SETTINGS(emitter, EMITTER);
CREATES(emitter, EMITTER);
CHANGES_SETTINGS(emitter, EMITTER);
HAS_STATS(emitter, EMITTER);

MOVE(ffx_emitter_step, 8)
{
    ffx_emitter *emitter = changing(EMITTER);
    ffx_particles *set = changing(PARTICLES);
    const size_t before = ffx_particles_count(set);
    const bool emitted = CALL(ffx_emitter_step, emitter, set, seconds());
    require(ffx_particles_count(set) ==
            before + (emitted ? STATS_OF(emitter, emitter).emitted : 0));
    if (emitted)
        require_rising_ids(set, before);
}

/* What holds of any step of a liquid. */

typedef struct step {
    ffx_particles *set;
    double dt;
    size_t count;
    uint64_t hash;
} step;

static step any_step(void)
{
    step s = {.set = changing(PARTICLES)};
    s.dt = seconds();
    s.count = ffx_particles_count(s.set);
    s.hash = s.set && s.dt == 0 ? observe(PARTICLES, s.set) : 0;
    return s;
}

/* But for what still waits behind a nozzle. */
static void require_within(const ffx_particles *set, ffx_box domain)
{
    const float size = v3_length(domain.lower) + v3_length(domain.upper);
    const ffx_box flat = {ffx_particles_flatten(set, domain.lower),
                          ffx_particles_flatten(set, domain.upper)};
    const ffx_box room = box_expand(flat, 1e-3f * set->config.spacing + 1e-6f * size);
    ffx_vec3 *positions = scene_positions(set);
    for (size_t i = 0; i < set->admitted; i++)
        if (!box_contains(room, positions[i]))
            broken("a particle at (%g, %g, %g) is outside the domain", positions[i].x,
                   positions[i].y, positions[i].z);
    free(positions);
}

static void require_step(step s, double advanced, uint64_t removed)
{
    require_advance(s.dt, advanced);
    if (ffx_particles_count(s.set) + removed != s.count)
        broken("%zu of %zu particles are left, but the stats say that %ju were removed",
               ffx_particles_count(s.set), s.count, (uintmax_t)removed);
    require(s.dt > 0 || observe(PARTICLES, s.set) == s.hash);
}

static void require_flip_step(const ffx_flip *flip, step s)
{
    const ffx_flip_stats stats = STATS_OF(flip, flip);
    require_step(s, stats.advanced, stats.removed);
    require(isfinite(stats.residual));
    ffx_flip_config config;
    must(ffx_flip_get_config(flip, &config, sizeof config));
    if (world.status == FFX_OK && s.dt > 0)
        require_within(s.set, config.domain);
}

static void require_sph_step(const ffx_sph *sph, step s)
{
    const ffx_sph_stats stats = STATS_OF(sph, sph);
    require_step(s, stats.advanced, stats.removed);
    require(isfinite(stats.sound_speed + stats.density_error + stats.divergence_error));
    ffx_sph_config config;
    must(ffx_sph_get_config(sph, &config, sizeof config));
    if (world.status == FFX_OK && s.dt > 0)
        require_within(s.set, config.domain);
}

#define STEPS(kind, KIND)                                                                          \
    MOVE(ffx_##kind##_step, 14)                                                                    \
    {                                                                                              \
        ffx_##kind *solver = changing(KIND);                                                       \
        const step s = any_step();                                                                 \
        if (CALL(ffx_##kind##_step, solver, s.set, s.dt) || !was_refused())                        \
            require_##kind##_step(solver, s);                                                      \
    }                                                                                              \
    MOVE(ffx_coupling_step_##kind, 10)                                                             \
    {                                                                                              \
        ffx_coupling *coupling = changing(COUPLING);                                               \
        ffx_##kind *solver = changing(KIND);                                                       \
        may_change_all(CLOTH);                                                                     \
        const step s = any_step();                                                                 \
        if (!CALL(ffx_coupling_step_##kind, coupling, solver, s.set, s.dt) && was_refused())       \
            return;                                                                                \
        require_##kind##_step(solver, s);                                                          \
        require_advance(s.dt, STATS_OF(coupling, coupling).advanced);                              \
    }                                                                                              \
    DEFINED

/* FLIP */

static void vary_flip(ffx_flip_config *config)
{
    config->domain = tank();
    VARY(gravity, vector(15));
    VARY(cell_size, metres(1, 4));
    config->transfer = enumerator(3);
    VARY(pic_time, real(0, 1));
    VARY(max_cfl, real(0.5f, 8));
    VARY(max_substep, seconds());
    VARY(pressure_solver, enumerator(2));
    VARY(tolerance, real(1e-4f, 0.1f));
    config->max_iterations = integer(1, 20);
    VARY(over_relaxation, real(1, 1.99f));
    VARY(drift_correction, enumerator(2));
    VARY(drift_rate, real(0, 2));
    VARY(push_apart_passes, integer(0, 2));
    VARY(particle_radius, metres(0.1f, 0.35f));
    VARY(wall_friction, real(0, 1));
    VARY(drift_iterations, integer(1, 3));
}

HAS_SETTINGS(flip, FLIP);
CREATES(flip, FLIP);
CHANGES_SETTINGS(flip, FLIP);
HAS_COLLIDERS(flip, FLIP);
REPORTS_FORCES(flip, FLIP);
STEPS(flip, FLIP);
HAS_STATS(flip, FLIP);
HAS_STAGES(flip, FLIP);

/* SPH */

static void vary_sph(ffx_sph_config *config)
{
    config->method = enumerator(3);
    config->domain = tank();
    VARY(gravity, vector(15));
    VARY(viscosity, real(0, 0.5f));
    VARY(surface_tension, real(0, 0.5f));
    VARY(wall_friction, real(0, 1));
    VARY(artificial_viscosity, real(0, 1));
    VARY(max_cfl, real(0.2f, 2));
    VARY(max_substep, seconds());
    VARY(density_tolerance, real(1e-4f, 0.1f));
    VARY(divergence_tolerance, real(1e-4f, 0.1f));
    config->max_iterations = integer(2, 12);
    VARY(sound_speed, real(1, 30));
}

HAS_SETTINGS(sph, SPH);
CREATES(sph, SPH);
CHANGES_SETTINGS(sph, SPH);
HAS_COLLIDERS(sph, SPH);
REPORTS_FORCES(sph, SPH);
STEPS(sph, SPH);
HAS_STATS(sph, SPH);
HAS_STAGES(sph, SPH);
