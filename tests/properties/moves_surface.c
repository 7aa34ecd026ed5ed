/* Turbulence, the mesher and the preview. */
#include "properties/moves.h"
#include "scenes/surface/surfaces.h"

static void vary_turbulence(ffx_turbulence_config *config)
{
    if (chance(0.5f))
        config->domain = tank();
    VARY(match, enumerator(2));
    config->detail = chance(0.7f) ? 1 : real(1, 2);
    VARY(strength, real(0, 10));
    VARY(speed, real(0, 1));
    VARY(damping, real(0, 10));
    VARY(wavelength, metres(4, 8));
    VARY(octaves, integer(1, 4));
    VARY(curvature_radius, metres(1, 20));
    VARY(max_height, metres(0, 2));
    config->rounds = integer(1, 2);
    VARY(inset, real(0, 2));
}

HAS_SETTINGS(turbulence, TURBULENCE);
CREATES(turbulence, TURBULENCE);
CHANGES_SETTINGS(turbulence, TURBULENCE);
HAS_COLLIDERS(turbulence, TURBULENCE);

MOVE(ffx_turbulence_step, 6)
{
    ffx_turbulence *turbulence = changing(TURBULENCE);
    const double dt = seconds();
    if (CALL(ffx_turbulence_step, turbulence, reading(PARTICLES), dt) || !was_refused())
        require_advance(dt, STATS_OF(turbulence, turbulence).advanced);
}

PLAIN(ffx_turbulence_get_points, 1, reading(TURBULENCE), new_handle(PARTICLES));

MOVE(ffx_turbulence_set_heights, 2)
{
    ffx_turbulence *turbulence = changing(TURBULENCE);
    const size_t count = turbulence ? STATS_OF(turbulence, turbulence).points : 0;
    CALL(ffx_turbulence_set_heights, turbulence, reals(count, dice.unit), exactly(count));
}

HAS_STATS(turbulence, TURBULENCE);
HAS_STAGES(turbulence, TURBULENCE);

/* Mesher */

static void vary_mesher(ffx_mesher_config *config)
{
    if (chance(0.5f))
        config->domain = tank();
    config->cell_size = chance(0.1f) ? 0 : metres(0.7f, 2.5f);
    VARY(smoothing, real(0, 4));
    config->attributes = enumerator(2);
}

HAS_SETTINGS(mesher, MESHER);
CREATES(mesher, MESHER);
CHANGES_SETTINGS(mesher, MESHER);
HAS_COLLIDERS(mesher, MESHER);

MOVE(ffx_mesher_build, 5)
{
    if (!CALL(ffx_mesher_build, changing(MESHER), reading(PARTICLES),
              optionally_reading(TURBULENCE), new_handle(MESH)))
        return;
    plain_mesh mesh = surface_copy(newest_handle());
    const char *flaw = surface_flaw(&mesh);
    if (flaw)
        broken("%s", flaw);
    surface_free(&mesh);
}

HAS_STATS(mesher, MESHER);
HAS_STAGES(mesher, MESHER);

/* Preview */

static void vary_preview(ffx_preview_config *config)
{
    config->width = integer(1, 24);
    config->height = integer(1, 20);
    config->supersampling = integer(1, 2);
    VARY(projection, enumerator(2));
    config->target = point();
    config->eye = v3_add(config->target, vector(20 * dice.unit));
    VARY(up, vector(1));
    VARY(field_of_view, real(0.1f, 3));
    VARY(near_distance, metres(0, 10));
    VARY(clarity, metres(0, 10));
    VARY(background, color());
}

HAS_SETTINGS(preview, PREVIEW);
CREATES(preview, PREVIEW);
CHANGES_SETTINGS(preview, PREVIEW);
FILLS(ffx_preview_style_defaults, ffx_preview_style, BYTES, );

MOVE(ffx_preview_frame_box, 2)
{
    const ffx_preview_config *drawn = any_preview_config();
    const size_t size = drawn && drawn->size <= sizeof *drawn ? drawn->size : 0;
    void *before = size ? memcpy(block_of(size), drawn, size) : NULL;
    dice.doomed = !drawn; /* It need not look at every field. */
    if (!CALL(ffx_preview_frame_box, (ffx_preview_config *)drawn, region(), vector(1)) && size)
        require(memcmp(before, (const void *)drawn, size) == 0);
}

PLAIN(ffx_preview_clear, 2, changing(PREVIEW));

MOVE(ffx_preview_draw_particles, 6)
{
    ffx_preview_style style, *config = &style;
    must(ffx_preview_style_defaults(&style, sizeof style));
    style.look = enumerator(4);
    VARY(color, color());
    VARY(radius, metres(0.2f, 3));
    VARY(white_speed, real(0, 2));
    const void *passed = pass_config(&style, sizeof style);
    dice.doomed &= passed != NULL;
    CALL(ffx_preview_draw_particles, changing(PREVIEW), reading(PARTICLES), passed);
}

PLAIN(ffx_preview_draw_mesh, 3, changing(PREVIEW), reading(MESH), color());
PLAIN(ffx_preview_draw_shape, 3, changing(PREVIEW), reading(SHAPE), color());
PLAIN(ffx_preview_draw_tank, 2, changing(PREVIEW), tank());

static size_t image_bytes(const ffx_preview *preview)
{
    ffx_preview_config config = {0};
    ffx_preview_get_config(preview, &config, sizeof config);
    return 4 * (size_t)config.width * (size_t)config.height;
}

GETS_ARRAY(ffx_preview_get_pixels, PREVIEW, image_bytes, uint8_t, BYTES);
