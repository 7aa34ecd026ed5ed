/* Times the stages of cloth on each SIMD path, on its own and draped over a sphere. */
#include "scenes/cloth/cloth_drapes.h"
#include "scenes/cloth/cloth_sheets.h"
#include "support/bench.h"

enum {
    SIDE = 100
};

static void *create(ffx_context *context)
{
    const ffx_cloth_config config = sheet_defaults();
    ffx_cloth *cloth = sheet_create(context, SHEET_GRID, SIDE, &config);
    sheet_pin_corners(cloth, SIDE, 2);
    return cloth;
}

static void *create_drape(ffx_context *context)
{
    const ffx_cloth_config config = sheet_defaults();
    return drape_over_sphere(context, 40, &config);
}

static void step(void *cloth)
{
    must(ffx_cloth_step(cloth, 1.0 / 60));
}

static size_t count(const void *cloth)
{
    return ffx_cloth_vertex_count(cloth);
}

static double stage_seconds(const void *cloth, const char *name)
{
    double seconds;
    must(ffx_cloth_get_stage_time(cloth, name, &seconds));
    return seconds;
}

static void destroy(void *cloth)
{
    ffx_cloth_destroy(cloth);
}

int main(void)
{
    bench_run(&(benchmark){
        .title = "Cloth, 100 x 100, swinging from two corners, 1/60 s",
        .warm_up_steps = 1,
        .timed_steps = 40,
        .create = create,
        .step = step,
        .count = count,
        .stage_name = ffx_cloth_stage_name,
        .stage_seconds = stage_seconds,
        .destroy = destroy,
    });
    bench_run_fastest(&(benchmark){
        .title = "Cloth, 40 x 40, falling in folds on a sphere and a floor, 1/60 s",
        .warm_up_steps = 1,
        .timed_steps = 90,
        .create = create_drape,
        .step = step,
        .count = count,
        .stage_name = ffx_cloth_stage_name,
        .stage_seconds = stage_seconds,
        .destroy = destroy,
    });
    return 0;
}
