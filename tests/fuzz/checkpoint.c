/* Any bytes, given the right length and checksum, are refused and change nothing, or give a shot
 * that saves again and that every operator can step. */
#include "fuzz/fuzz.h"
#include "scenes/shots.h"

#include <string.h>

#define DT 1e-4 /* Short, for the sake of the shortest substeps that a config can ask for. */

enum {
    REPORTS = 40,
    MEMORY_LIMIT = 32 << 20,
};

static int reports_left = INT32_MAX;

static int32_t cancel_soon(void *user, double fraction)
{
    (void)user;
    return fraction > 0 && --reports_left < 0;
}

static ffx_context *make_context(void)
{
    ffx_context_config config;
    expect(ffx_context_defaults(&config, sizeof config) == FFX_OK);
    config.memory_limit = MEMORY_LIMIT;
    config.progress = cancel_soon;
    ffx_context *context;
    expect(ffx_context_create(&config, &context) == FFX_OK);
    return context;
}

static void expect_saves_as(const shot *scene, shot_save wanted)
{
    const shot_save save = shot_saved(scene);
    expect(save.size == wanted.size && memcmp(save.bytes, wanted.bytes, save.size) == 0);
    free(save.bytes);
}

/* Any of these may fail, as they may on what the public calls accept. */
static void step(const shot *scene, uint64_t choice)
{
    ffx_mesh *mesh = NULL;
    ffx_particles *points = NULL;
    switch (choice % 6) {
    case 0:
        ffx_emitter_step(scene->tap, scene->water, DT);
        ffx_flip_step(scene->flip, scene->water, DT);
        break;
    case 1:
        ffx_particles_remove_inside(scene->water, scene->shapes[SHOT_BLOB], NULL);
        ffx_sph_step(scene->sph, scene->water, DT);
        break;
    case 2:
        ffx_coupling_step_sph(scene->coupling, scene->sph, scene->water, DT);
        break;
    case 3:
        ffx_coupling_step_flip(scene->coupling, scene->flip, scene->water, DT);
        break;
    case 4:
        ffx_cloth_step(scene->cloths[0], DT);
        ffx_coupling_step_cloth(scene->coupling, DT);
        break;
    default:
        ffx_turbulence_get_points(scene->waves, &points);
        ffx_mesher_build(scene->mesher, scene->water, scene->waves, &mesh);
        ffx_turbulence_step(scene->waves, scene->water, DT);
    }
    ffx_mesh_destroy(mesh);
    ffx_particles_destroy(points);
}

static void expect_sound(const shot *scene, uint64_t choice)
{
    const shot_save save = shot_saved(scene);
    expect(ffx_checkpoint_restore_bytes(scene->checkpoint, save.bytes, save.size) == FFX_OK);
    expect_saves_as(scene, save);
    free(save.bytes);
    reports_left = REPORTS;
    step(scene, choice);
    reports_left = INT32_MAX;
    ffx_vec3 *positions = scene_positions(scene->water);
    for (size_t i = 0; i < ffx_particles_count(scene->water); i++)
        expect(isfinite(positions[i].x) && isfinite(positions[i].y) && isfinite(positions[i].z));
    free(positions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static ffx_context *context;
    static shot scene;
    static shot_save start;
    if (!start.bytes) {
        ffx_context_destroy(context);
        context = make_context();
        scene = shot_begin(context, (shot_plan){"", SHOT_SPH, .puddle = true, .solids = true});
        shot_play(&scene, 2); /* Deforms the shapes, as most inputs do. */
        start = shot_saved(&scene);
    }
    const shot_save input = {malloc(size + 1), size};
    expect(input.bytes);
    memcpy(input.bytes, data, size);
    uint64_t choice = 0;
    if (size >= 40) {
        shot_seal(context, input);
        memcpy(&choice, input.bytes + size - sizeof choice, sizeof choice);
    }
    const ffx_status status = ffx_checkpoint_restore_bytes(scene.checkpoint, input.bytes, size);
    free(input.bytes);
    if (status != FFX_OK) {
        expect(status == FFX_ERROR_FORMAT || status == FFX_ERROR_ARGUMENT);
        expect_saves_as(&scene, start);
        return 0;
    }
    expect_sound(&scene, choice);

    ffx_context_stats stats;
    expect(ffx_context_get_stats(context, &stats, sizeof stats) == FFX_OK);
    if (stats.memory_used < MEMORY_LIMIT / 4) {
        expect(ffx_checkpoint_restore_bytes(scene.checkpoint, start.bytes, start.size) == FFX_OK);
        return 0;
    }
    /* Scratch never shrinks, and would starve the inputs to come. */
    shot_free(&scene);
    free(start.bytes);
    start.bytes = NULL;
    expect(ffx_context_get_stats(context, &stats, sizeof stats) == FFX_OK);
    expect(stats.memory_used == 0);
    return 0;
}
