/* One frame of a tank that holds 100,000 particles, at the default size and supersampling. */
#include "core/stages.h"
#include "support/bench.h"

#include <stdlib.h>

enum {
    STAGE_TANK,
    STAGE_PARTICLES,
    STAGE_PIXELS
};
static const char *const stage_names[] = {"tank", "particles", "pixels", NULL};
static const ffx_box tank = {{0, 0, 0}, {2, 0.8f, 1}};

typedef struct picture {
    ffx_particles *water;
    ffx_preview *preview;
    ffx_preview_style style;
    ffx_stages stages;
    uint8_t pixels[640 * 360 * 4];
} picture;

static picture *create(ffx_context *context, int look)
{
    picture *scene = calloc(1, sizeof *scene);
    if (!scene)
        abort();
    scene->water = scene_water(context, 0.02f, 3);
    scene_fill_box(context, scene->water, tank.lower, v3(2, 0.4f, 1));
    ffx_preview_config config;
    must(ffx_preview_defaults(&config, sizeof config));
    must(ffx_preview_frame_box(&config, tank, v3(-0.25f, -0.5f, -1)));
    must(ffx_preview_create(context, &config, &scene->preview));
    must(ffx_preview_style_defaults(&scene->style, sizeof scene->style));
    scene->style.look = look;
    return scene;
}

static void *create_surface(ffx_context *context)
{
    return create(context, FFX_LOOK_SURFACE);
}

static void *create_spheres(ffx_context *context)
{
    return create(context, FFX_LOOK_SPHERES);
}

static void draw(void *data)
{
    picture *scene = data;
    ffx_stages_start(&scene->stages);
    must(ffx_preview_clear(scene->preview));
    must(ffx_preview_draw_tank(scene->preview, tank));
    ffx_stages_lap(&scene->stages, STAGE_TANK);
    must(ffx_preview_draw_particles(scene->preview, scene->water, &scene->style));
    ffx_stages_lap(&scene->stages, STAGE_PARTICLES);
    must(ffx_preview_get_pixels(scene->preview, scene->pixels, sizeof scene->pixels));
    ffx_stages_lap(&scene->stages, STAGE_PIXELS);
}

static size_t count(const void *scene)
{
    return ffx_particles_count(((const picture *)scene)->water);
}

static const char *stage_name(size_t index)
{
    return ffx_stages_name(stage_names, index);
}

static double stage_seconds(const void *scene, const char *name)
{
    double seconds = 0;
    must(ffx_stages_get(&((const picture *)scene)->stages, stage_names, name, &seconds));
    return seconds;
}

static void destroy(void *data)
{
    picture *scene = data;
    ffx_preview_destroy(scene->preview);
    ffx_particles_destroy(scene->water);
    free(scene);
}

int main(void)
{
    benchmark bench = {.title = "Preview, surface, 640 x 360",
                       .warm_up_steps = 1,
                       .timed_steps = 5,
                       .create = create_surface,
                       .step = draw,
                       .count = count,
                       .stage_name = stage_name,
                       .stage_seconds = stage_seconds,
                       .destroy = destroy};
    bench_run(&bench);
    bench.title = "Preview, spheres, 640 x 360";
    bench.create = create_spheres;
    bench_run(&bench);
    return 0;
}
