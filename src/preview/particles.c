/* Draws particles as spheres, splats or a surface.
 *
 * The surface follows van der Laan et al. 2009, "Screen space fluid rendering with curvature
 * flow": draw the spheres' depth and thickness, smooth them, and shade the result. */
#include "core/limits.h"
#include "core/memory.h"
#include "exec/parallel.h"
#include "preview/sprites.h"

static const ffx_preview_style default_style = {
    .size = sizeof(ffx_preview_style),
    .color = {0.05f, 0.40f, 0.62f},
};

ffx_status ffx_preview_style_defaults(ffx_preview_style *style, size_t size)
{
    FFX_ENTER();
    return ffx_struct_write("style", style, size, &default_style, sizeof default_style);
}

static ffx_status resolve_style(ffx_drawing *drawing, const ffx_preview_style *given)
{
    static const float radii[] = {
        [FFX_LOOK_SPHERES] = 0.5f, [FFX_LOOK_SURFACE] = 1, [FFX_LOOK_SPLATS] = 1.5f};
    ffx_preview_style *style = &drawing->style;
    *style = default_style;
    if (given)
        FFX_TRY(ffx_struct_read("style", style, sizeof *style, given));
    FFX_TRY(ffx_check_enum("look", style->look, 4, "water, spheres, surface or splats"));
    FFX_TRY(ffx_check_color("color", style->color));
    FFX_TRY(ffx_check_not_negative("radius", style->radius));
    FFX_TRY(ffx_check_not_negative("white_speed", style->white_speed));

    drawing->normals = ffx_attributes_find(drawing->set->attributes, "normal");
    const bool oriented = drawing->normals && drawing->normals->components == 3;
    if (style->look == FFX_LOOK_WATER)
        style->look = oriented ? FFX_LOOK_SPLATS : FFX_LOOK_SURFACE;
    if (style->look == FFX_LOOK_SPLATS && !oriented)
        return ffx_fail(FFX_ERROR_ARGUMENT, "look is splats, but the set has no \"normal\" "
                                            "attribute of 3 components; draw it as a surface");
    /* A 2D set has no particles behind to fill the gaps between those in front. */
    const bool flat = style->look == FFX_LOOK_SURFACE && drawing->set->config.dimensions == 2;
    if (style->radius == 0)
        style->radius = (flat ? 2 : radii[style->look]) * drawing->set->config.spacing;
    return FFX_OK;
}

static ffx_status reserve_sprites(ffx_context *context, ffx_sprites *sprites, size_t count)
{
    FFX_TRY(FFX_RESERVE(context, sprites->x, count));
    FFX_TRY(FFX_RESERVE(context, sprites->y, count));
    FFX_TRY(FFX_RESERVE(context, sprites->depth, count));
    FFX_TRY(FFX_RESERVE(context, sprites->radius, count));
    return FFX_RESERVE(context, sprites->whiteness, count);
}

/* Fills in one sprite, and returns its bounds on the screen, with its radius as the upper z. */
static inline ffx_box project_sprite(const ffx_drawing *drawing, size_t i)
{
    const ffx_camera *camera = &drawing->preview->camera;
    const ffx_sprites *sprites = &drawing->preview->sprites;
    const ffx_vec3 point = view_point(camera, v3_load(drawing->set->position, i));
    const ffx_vec3 sprite = screen_point(camera, point);
    const float radius =
        max_f(drawing->style.radius / sample_width(camera, point.z), FFX_MIN_SPRITE_RADIUS);
    const bool seen = point.z - drawing->style.radius >= camera->near &&
                      fabsf(sprite.x - camera->center_x) < camera->center_x + radius &&
                      fabsf(sprite.y - camera->center_y) < camera->center_y + radius;
    sprites->x[i] = sprite.x;
    sprites->y[i] = sprite.y;
    sprites->depth[i] = sprite.z;
    sprites->radius[i] = seen ? radius : 0;
    sprites->whiteness[i] = 0;
    if (drawing->style.white_speed > 0) {
        const float speed = v3_length(v3_load(drawing->set->velocity, i));
        const float share = min_f(speed / drawing->style.white_speed, 1);
        sprites->whiteness[i] = share * share;
    }
    return seen ? (ffx_box){v3(sprite.x - radius, sprite.y - radius, 0),
                            v3(sprite.x + radius, sprite.y + radius, radius)}
                : box_empty();
}

typedef struct project_job {
    const ffx_drawing *drawing;
    ffx_blocks blocks;
    ffx_box *bounds; /* Per block. */
} project_job;

static void project_block(const void *data, size_t block, size_t worker)
{
    (void)worker;
    const project_job *job = data;
    const ffx_range range = ffx_block(job->blocks, block);
    ffx_box bounds = box_empty();
    for (size_t i = range.begin; i < range.end; i++)
        bounds = box_union(bounds, project_sprite(job->drawing, i));
    job->bounds[block] = bounds;
}

static void project_sprites(ffx_drawing *drawing)
{
    const ffx_blocks blocks = ffx_blocks_of(drawing->set->count, 1024);
    ffx_box partial[FFX_MAX_BLOCKS], bounds = box_empty();
    ffx_parallel_tasks(drawing->preview->handle.context, blocks.count, blocks.total, project_block,
                       &(project_job){drawing, blocks, partial});
    for (size_t block = 0; block < blocks.count; block++)
        bounds = box_union(bounds, partial[block]);
    drawing->largest_sprite = bounds.upper.z;
    drawing->rect = ffx_camera_rect(&drawing->preview->camera, bounds);
    drawing->rect.x0 &= -FFX_GROUP;
    drawing->rect.x1 = (drawing->rect.x1 + FFX_GROUP - 1) & -FFX_GROUP;
}

static uint64_t count_covered_samples(const void *job, ffx_range range)
{
    const ffx_preview *preview = job;
    const float width = (float)preview->camera.width, height = (float)preview->camera.height;
    uint64_t covered = 0;
    for (size_t i = range.begin; i < range.end; i++) {
        const float side = 2 * preview->sprites.radius[i];
        covered += (uint64_t)(min_f(side, width) * min_f(side, height));
    }
    return covered;
}

static ffx_status check_overdraw(const ffx_drawing *drawing)
{
    const ffx_preview *preview = drawing->preview;
    const size_t count = drawing->set->count;
    const float width = (float)preview->camera.width, height = (float)preview->camera.height;
    const double largest = 4 * (double)drawing->largest_sprite * drawing->largest_sprite;
    if (largest * (double)count <= (double)FFX_MAX_OVERDRAW * width * height)
        return FFX_OK;
    const uint64_t covered = ffx_parallel_count(preview->handle.context, 0, count, count,
                                                count_covered_samples, preview);
    return ffx_check_overdraw(preview, covered, count, "particles", "use a smaller radius");
}

static void include_in_water(ffx_preview *preview, ffx_rect rect)
{
    const ffx_rect old = rect_is_empty(preview->water.rect) ? rect : preview->water.rect;
    preview->water.rect = (ffx_rect){min_i(old.x0, rect.x0), min_i(old.y0, rect.y0),
                                     max_i(old.x1, rect.x1), max_i(old.y1, rect.y1)};
}

#define FOR_EACH_BAND(drawing, kernel)                                                             \
    ffx_preview_for_each_band((drawing)->preview, (drawing)->rect,                                 \
                              FFX_DISPATCH((drawing)->preview->handle.context, kernel), drawing)

/* Empties the samples around the drawing that the filter reads. */
static void clear_surround(const ffx_drawing *drawing, ffx_fluid_buffers buffers, int margin)
{
    const ffx_rect in = drawing->rect;
    const ffx_rect out = {in.x0 - margin, in.y0 - margin, in.x1 + margin, in.y1 + margin};
    const ffx_rect strips[4] = {{out.x0, out.y0, out.x1, in.y0},
                                {out.x0, in.y1, out.x1, out.y1},
                                {out.x0, in.y0, in.x0, in.y1},
                                {in.x1, in.y0, out.x1, in.y1}};
    for (int i = 0; i < 4; i++) {
        ffx_preview_fill(drawing->preview, buffers.depth, strips[i], FFX_FAR);
        ffx_preview_fill(drawing->preview, buffers.thickness, strips[i], 0);
        ffx_preview_fill(drawing->preview, buffers.whiteness, strips[i], 0);
    }
}

static void smooth(ffx_drawing *drawing, int tap_distance)
{
    drawing->tap_distance = tap_distance;
    FOR_EACH_BAND(drawing, ffx_preview_smooth_fluid);
    FFX_SWAP(drawing->fluid, drawing->smoothed);
}

static void draw_surface(ffx_drawing *drawing)
{
    float *const *planes = drawing->preview->scratch;
    drawing->fluid = (ffx_fluid_buffers){planes[0], planes[1], planes[2]};
    drawing->smoothed = (ffx_fluid_buffers){planes[3], planes[4], planes[5]};
    int widest = 1;
    while (widest < FFX_BORDER &&
           2 * (float)widest < FFX_SMOOTHING_RADIUS * drawing->largest_sprite)
        widest *= 2;

    clear_surround(drawing, drawing->fluid, widest);
    clear_surround(drawing, drawing->smoothed, widest);
    FOR_EACH_BAND(drawing, ffx_preview_draw_fluid);

    /* Passes with widening taps flatten the bumps, and narrowing ones then mend the seams. */
    for (int step = max_i(widest / 4, 1); step < widest; step *= 2)
        smooth(drawing, step);
    for (int step = widest; step > 0; step /= 2)
        smooth(drawing, step);

    FOR_EACH_BAND(drawing, ffx_preview_merge_fluid);
    drawing->preview->water.has_thickness = true;
}

ffx_status ffx_preview_draw_particles(ffx_preview *preview, const ffx_particles *particles,
                                      const ffx_preview_style *style)
{
    FFX_ENTER();
    FFX_REQUIRE(preview);
    FFX_REQUIRE(particles);
    ffx_particle_view set;
    FFX_TRY(ffx_particles_read_access(particles, FFX_ALL_PARTS, &set));
    ffx_drawing drawing = {.preview = preview, .set = &set};
    FFX_TRY(resolve_style(&drawing, style));
    FFX_TRY(reserve_sprites(preview->handle.context, &preview->sprites, set.count));

    project_sprites(&drawing);
    if (rect_is_empty(drawing.rect))
        return FFX_OK;
    FFX_TRY(check_overdraw(&drawing));
    if (drawing.style.look == FFX_LOOK_SPHERES) {
        FOR_EACH_BAND(&drawing, ffx_preview_draw_spheres);
        return FFX_OK;
    }
    if (drawing.style.look == FFX_LOOK_SPLATS) {
        FOR_EACH_BAND(&drawing, ffx_preview_draw_splats);
    } else {
        FFX_TRY(ffx_preview_mark_spray(&drawing));
        draw_surface(&drawing);
    }
    include_in_water(preview, drawing.rect);
    return FFX_OK;
}
