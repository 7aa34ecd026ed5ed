#include "geometry/morph.h"

#include "core/memory.h"

#include <string.h>

static ffx_status allocate(ffx_context *context, ffx_morph *morph, const ffx_shape *shape)
{
    const ffx_model *model = &shape->model;
    ffx_skin *skin = &morph->skin;
    FFX_TRY(FFX_RESERVE(context, morph->start, model->vertex_count));
    FFX_TRY(FFX_RESERVE(context, morph->vertices, model->vertex_count));
    FFX_TRY(FFX_RESERVE(context, skin->earlier, model->triangle_count));
    FFX_TRY(FFX_RESERVE(context, skin->velocities, model->triangle_count));
    FFX_TRY(ffx_model_build_skin(shape, true, skin));
    memcpy(morph->start, model->made, model->vertex_count * sizeof *morph->start);
    return FFX_OK;
}

ffx_status ffx_morph_create(ffx_context *context, const ffx_shape *shape, ffx_morph **morph)
{
    ffx_morph *made = ffx_allocate(context, 1, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    const ffx_status status = allocate(context, made, shape);
    if (status == FFX_OK)
        *morph = made;
    else
        ffx_morph_destroy(made);
    return status;
}

static void plan(ffx_morph *morph, const ffx_model *model, double duration)
{
    ffx_skin *skin = &morph->skin;
    const float rate = (float)fmin(1 / duration, 1e12);
    morph->bounds = ffx_skin_bounds(&model->skin);
    for (size_t i = 0; i < model->triangle_count; i++) {
        const ffx_facet from = ffx_facet_of(morph->start, model->triangles[i]);
        skin->hull.facets[i] = from;
        morph->bounds = box_union(morph->bounds, ffx_facet_bounds(&from));
        for (int k = 0; k < 3; k++) {
            const ffx_vec3 way = v3_sub(model->skin.hull.facets[i].corners[k], from.corners[k]);
            skin->velocities[i].corners[k] = v3_scale(way, rate);
            morph->speed = max_f(v3_length(way) * rate, morph->speed);
        }
    }
}

ffx_status ffx_morph_begin(ffx_context *context, ffx_morph **morph, const ffx_shape *shape,
                           double duration, bool jump)
{
    const ffx_model *model = &shape->model;
    const size_t bytes = model->vertex_count * sizeof *model->vertices;
    if (!*morph)
        FFX_TRY(ffx_morph_create(context, shape, morph));
    if (jump)
        memcpy((*morph)->start, model->vertices, bytes);
    (*morph)->speed = 0;
    if (memcmp((*morph)->start, model->vertices, bytes) != 0)
        plan(*morph, model, duration);
    return FFX_OK;
}

/* The end is met exactly, so that a mesh which is then left alone is at rest. */
static void blend(const ffx_morph *morph, const ffx_model *model, double fraction, ffx_vec3 *to)
{
    for (size_t i = 0; i < model->vertex_count; i++)
        to[i] = fraction < 1 - 1e-9 ? v3_lerp(morph->start[i], model->vertices[i], (float)fraction)
                                    : model->vertices[i];
}

void ffx_morph_place(ffx_morph *morph, const ffx_shape *shape, double fraction)
{
    ffx_skin *skin = &morph->skin;
    blend(morph, &shape->model, fraction, morph->vertices);
    morph->placements++;
    FFX_SWAP(skin->earlier, skin->hull.facets);
    for (size_t i = 0; i < skin->hull.count; i++)
        skin->hull.facets[i] = ffx_facet_of(morph->vertices, shape->model.triangles[i]);
    ffx_bvh_refit_facets(&skin->hull.bvh, skin->hull.facets, skin->earlier);
}

void ffx_morph_end(ffx_morph *morph, const ffx_shape *shape, double fraction)
{
    blend(morph, &shape->model, fraction, morph->start);
}

void ffx_morph_destroy(ffx_morph *morph)
{
    if (!morph)
        return;
    ffx_skin_free(&morph->skin);
    ffx_free(morph->start);
    ffx_free(morph->vertices);
    ffx_free(morph);
}
