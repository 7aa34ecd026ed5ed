/* Moves the vertices of a deforming collider through a step, and refits its BVH. */
#include "bodies/morph.h"

#include "core/memory.h"

#include <string.h>

/* How far the fastest vertex goes in a window, in mean edge lengths. */
#define WINDOW_TRAVEL 0.25

static ffx_status allocate(ffx_context *context, ffx_morph *morph, const ffx_shape *shape)
{
    const ffx_shape_mesh *shape_mesh = &shape->mesh;
    ffx_mesh_query *mesh_query = &morph->mesh_query;
    FFX_TRY(FFX_RESERVE(context, morph->start, shape_mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, morph->vertices, shape_mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, mesh_query->previous_facets, shape_mesh->triangle_count));
    FFX_TRY(FFX_RESERVE(context, morph->window_facets, shape_mesh->triangle_count));
    FFX_TRY(FFX_RESERVE(context, mesh_query->velocities, shape_mesh->triangle_count));
    FFX_TRY(ffx_shape_mesh_build_query(shape, true, mesh_query));
    memcpy(morph->start, shape_mesh->rest_vertices,
           shape_mesh->vertex_count * sizeof *morph->start);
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

static void plan(ffx_morph *morph, const ffx_shape_mesh *shape_mesh, double duration)
{
    ffx_mesh_query *mesh_query = &morph->mesh_query;
    const float rate = (float)fmin(1 / duration, 1e12);
    morph->bounds = ffx_mesh_query_bounds(&shape_mesh->mesh_query);
    double edges = 0;
    for (size_t i = 0; i < shape_mesh->triangle_count; i++) {
        const ffx_facet from = ffx_facet_of(morph->start, shape_mesh->triangles[i]);
        mesh_query->oriented.facets[i] = from;
        edges += v3_distance(from.corners[0], from.corners[1]);
        morph->bounds = box_union(morph->bounds, ffx_facet_bounds(&from));
        for (int k = 0; k < 3; k++) {
            const ffx_vec3 displacement =
                v3_sub(shape_mesh->mesh_query.oriented.facets[i].corners[k], from.corners[k]);
            mesh_query->velocities[i].corners[k] = v3_scale(displacement, rate);
            morph->speed = max_f(v3_length(displacement) * rate, morph->speed);
        }
    }
    morph->placed = 0;
    morph->window_start = morph->window_end = -1;
    morph->window_length =
        WINDOW_TRAVEL * edges / (double)shape_mesh->triangle_count * rate / morph->speed;
}

ffx_status ffx_morph_begin(ffx_context *context, ffx_morph **morph, const ffx_shape *shape,
                           double duration, bool jump)
{
    const ffx_shape_mesh *shape_mesh = &shape->mesh;
    const size_t bytes = shape_mesh->vertex_count * sizeof *shape_mesh->vertices;
    if (!*morph)
        FFX_TRY(ffx_morph_create(context, shape, morph));
    if (jump)
        memcpy((*morph)->start, shape_mesh->vertices, bytes);
    (*morph)->speed = 0;
    if (memcmp((*morph)->start, shape_mesh->vertices, bytes) != 0)
        plan(*morph, shape_mesh, duration);
    return FFX_OK;
}

/* Interpolates the vertices. The end is met exactly, so that a mesh which is then left alone is at
 * rest. No rounding takes a vertex past it, so each coordinate is monotonic in the fraction, and
 * the boxes of a window's ends contain all between. */
static void blend(const ffx_morph *morph, const ffx_shape_mesh *shape_mesh, double fraction,
                  ffx_vec3 *to)
{
    if (!(fraction < 1 - 1e-9)) {
        memcpy(to, shape_mesh->vertices, shape_mesh->vertex_count * sizeof *to);
        return;
    }
    const float *start = (const float *)morph->start, *end = (const float *)shape_mesh->vertices;
    float *blended = (float *)to;
    const float share = (float)fraction;
    FFX_VECTORIZE
    for (size_t i = 0; i < 3 * shape_mesh->vertex_count; i++) {
        const float a = start[i], b = end[i];
        blended[i] = clamp_f(a + (b - a) * share, min_f(a, b), max_f(a, b));
    }
}

static void place_facets(ffx_morph *morph, const ffx_shape_mesh *shape_mesh, double fraction,
                         ffx_facet *to)
{
    blend(morph, shape_mesh, fraction, morph->vertices);
    const ffx_vec3 *vertices = morph->vertices;
    const ffx_triangle *triangles = shape_mesh->triangles;
    for (size_t i = 0, count = shape_mesh->triangle_count; i < count; i++) {
        to[i].corners[0] = vertices[triangles[i].a];
        to[i].corners[1] = vertices[triangles[i].b];
        to[i].corners[2] = vertices[triangles[i].c];
    }
}

/* Refits the tree to hold the last move, from the fraction `before`, and the next few. */
static void open_window(ffx_morph *morph, const ffx_shape_mesh *shape_mesh, double before)
{
    ffx_mesh_query *mesh_query = &morph->mesh_query;
    const ffx_facet *last = mesh_query->oriented.facets;
    morph->window_start = fmin(before, morph->placed);
    morph->window_end = fmax(before, morph->placed);
    if (before <= morph->placed && before + morph->window_length > morph->placed) {
        morph->window_end = before + morph->window_length;
        place_facets(morph, shape_mesh, morph->window_end, morph->window_facets);
        last = morph->window_facets;
    }
    ffx_bvh_refit_facets(&mesh_query->oriented.bvh, mesh_query->previous_facets, last);
}

void ffx_morph_place(ffx_morph *morph, const ffx_shape *shape, double fraction)
{
    ffx_mesh_query *mesh_query = &morph->mesh_query;
    const double before = morph->placed;
    morph->placements++;
    morph->placed = fraction;
    FFX_SWAP(mesh_query->previous_facets, mesh_query->oriented.facets);
    place_facets(morph, &shape->mesh, fraction, mesh_query->oriented.facets);
    if (!(fraction >= morph->window_start && fraction <= morph->window_end))
        open_window(morph, &shape->mesh, before);
}

void ffx_morph_end(ffx_morph *morph, const ffx_shape *shape, double fraction)
{
    blend(morph, &shape->mesh, fraction, morph->start);
}

void ffx_morph_destroy(ffx_morph *morph)
{
    if (!morph)
        return;
    ffx_mesh_query_free(&morph->mesh_query);
    ffx_free(morph->start);
    ffx_free(morph->vertices);
    ffx_free(morph->window_facets);
    ffx_free(morph);
}
