/* Moves the vertices of a deforming collider through a step, and refits its BVH. */
#include "bodies/deforming_mesh.h"

#include "core/memory.h"
#include "geometry/bvh/bvh8.h"
#include "math/wide.h"

#include <string.h>

/* How far the fastest vertex goes between two refits of the BVH, in mean edge lengths. */
#define WINDOW_TRAVEL 0.25

static ffx_status allocate(ffx_context *context, ffx_deforming_mesh *deforming_mesh,
                           const ffx_shape *shape)
{
    const ffx_shape_mesh *shape_mesh = &shape->mesh;
    ffx_mesh_query *mesh_query = &deforming_mesh->mesh_query;
    FFX_TRY(FFX_RESERVE(context, deforming_mesh->start, shape_mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, deforming_mesh->vertices, shape_mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, mesh_query->previous_facets, shape_mesh->triangle_count));
    FFX_TRY(FFX_RESERVE(context, deforming_mesh->window_facets, shape_mesh->triangle_count));
    FFX_TRY(FFX_RESERVE(context, mesh_query->velocities, shape_mesh->triangle_count));
    FFX_TRY(ffx_shape_mesh_build_query(shape, true, mesh_query));
    FFX_TRY(ffx_bvh8_reserve_move(mesh_query->bvh8));
    memcpy(deforming_mesh->start, shape_mesh->rest_vertices,
           shape_mesh->vertex_count * sizeof *deforming_mesh->start);
    return FFX_OK;
}

ffx_status ffx_deforming_mesh_create(ffx_context *context, const ffx_shape *shape,
                                     ffx_deforming_mesh **deforming_mesh)
{
    ffx_deforming_mesh *made = ffx_allocate(context, 1, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    const ffx_status status = allocate(context, made, shape);
    if (status == FFX_OK)
        *deforming_mesh = made;
    else
        ffx_deforming_mesh_destroy(made);
    return status;
}

/* Sets the facets to the step's start, and their corners' velocities. Returns the mean length of
 * their first sides. */
static double find_velocities(ffx_deforming_mesh *deforming_mesh, const ffx_shape_mesh *shape_mesh,
                              float rate)
{
    ffx_mesh_query *mesh_query = &deforming_mesh->mesh_query;
    const ffx_facet *ends = shape_mesh->mesh_query.oriented.facets;
    quad slowest = wide_set(INFINITY), fastest = -slowest;
    float farthest2 = 0;
    double edges = 0;
    for (size_t i = 0; i < shape_mesh->triangle_count; i++) {
        const ffx_facet from = ffx_facet_of(deforming_mesh->start, shape_mesh->triangles[i]);
        mesh_query->oriented.facets[i] = from;
        edges += v3_distance(from.corners[0], from.corners[1]);
        FFX_UNROLL
        for (int k = 0; k < 3; k++) {
            const ffx_vec3 way = v3_sub(ends[i].corners[k], from.corners[k]);
            const quad velocity = (quad){way.x, way.y, way.z, 0} * rate;
            mesh_query->velocities[i].corners[k] = v3(velocity[0], velocity[1], velocity[2]);
            slowest = quad_min(velocity, slowest);
            fastest = quad_max(velocity, fastest);
            farthest2 = max_f(v3_dot(way, way), farthest2);
        }
    }
    mesh_query->velocity_bounds =
        (ffx_box){v3(slowest[0], slowest[1], slowest[2]), v3(fastest[0], fastest[1], fastest[2])};
    deforming_mesh->speed = sqrtf(farthest2) * rate;
    return edges / (double)shape_mesh->triangle_count;
}

static void plan(ffx_deforming_mesh *deforming_mesh, const ffx_shape_mesh *shape_mesh,
                 double duration)
{
    ffx_mesh_query *mesh_query = &deforming_mesh->mesh_query;
    const float rate = (float)fmin(1 / duration, 1e12);
    const double mean_edge = find_velocities(deforming_mesh, shape_mesh, rate);
    ffx_bvh8_fit(mesh_query->bvh8, mesh_query->oriented.facets);
    deforming_mesh->bounds = box_union(ffx_bvh8_bounds(mesh_query->bvh8),
                                       ffx_mesh_query_bounds(&shape_mesh->mesh_query));
    ffx_bvh8_move_to(mesh_query->bvh8, shape_mesh->mesh_query.bvh8);
    deforming_mesh->placed = 0;
    deforming_mesh->window_start = deforming_mesh->window_end = -1;
    deforming_mesh->window_length = WINDOW_TRAVEL * mean_edge * rate / deforming_mesh->speed;
}

ffx_status ffx_deforming_mesh_begin(ffx_context *context, ffx_deforming_mesh **deforming_mesh,
                                    const ffx_shape *shape, double duration, bool jump,
                                    bool few_casts)
{
    const ffx_shape_mesh *shape_mesh = &shape->mesh;
    const size_t bytes = shape_mesh->vertex_count * sizeof *shape_mesh->vertices;
    if (!*deforming_mesh)
        FFX_TRY(ffx_deforming_mesh_create(context, shape, deforming_mesh));
    if (jump)
        memcpy((*deforming_mesh)->start, shape_mesh->vertices, bytes);
    (*deforming_mesh)->speed = 0;
    if (memcmp((*deforming_mesh)->start, shape_mesh->vertices, bytes) != 0)
        plan(*deforming_mesh, shape_mesh, duration);
    if (few_casts)
        (*deforming_mesh)->window_length = 2; /* The whole step, and its rounding. */
    return FFX_OK;
}

/* Interpolates the vertices. The end is met exactly, so that a mesh which is then left alone is at
 * rest. No rounding takes a vertex past it, so each coordinate is monotonic in the fraction, and
 * the boxes of a window's ends contain all between. */
static void blend(const ffx_deforming_mesh *deforming_mesh, const ffx_shape_mesh *shape_mesh,
                  double fraction, ffx_vec3 *to)
{
    if (!(fraction < 1 - 1e-9)) {
        memcpy(to, shape_mesh->vertices, shape_mesh->vertex_count * sizeof *to);
        return;
    }
    const float *start = (const float *)deforming_mesh->start,
                *end = (const float *)shape_mesh->vertices;
    float *blended = (float *)to;
    const float share = (float)fraction;
    FFX_VECTORIZE
    for (size_t i = 0; i < 3 * shape_mesh->vertex_count; i++) {
        const float a = start[i], b = end[i];
        blended[i] = clamp_f(a + (b - a) * share, min_f(a, b), max_f(a, b));
    }
}

static void place_facets(ffx_deforming_mesh *deforming_mesh, const ffx_shape_mesh *shape_mesh,
                         double fraction, ffx_facet *to)
{
    blend(deforming_mesh, shape_mesh, fraction, deforming_mesh->vertices);
    const ffx_vec3 *vertices = deforming_mesh->vertices;
    const ffx_triangle *triangles = shape_mesh->triangles;
    for (size_t i = 0, count = shape_mesh->triangle_count; i < count; i++) {
        to[i].corners[0] = vertices[triangles[i].a];
        to[i].corners[1] = vertices[triangles[i].b];
        to[i].corners[2] = vertices[triangles[i].c];
    }
}

/* Refits the tree to hold the last move, from the fraction `before`, and the next few. */
static void open_window(ffx_deforming_mesh *deforming_mesh, const ffx_shape_mesh *shape_mesh,
                        double before)
{
    ffx_mesh_query *mesh_query = &deforming_mesh->mesh_query;
    const ffx_facet *last = mesh_query->oriented.facets;
    deforming_mesh->window_start = fmin(before, deforming_mesh->placed);
    deforming_mesh->window_end = fmax(before, deforming_mesh->placed);
    if (before <= deforming_mesh->placed &&
        before + deforming_mesh->window_length > deforming_mesh->placed) {
        deforming_mesh->window_end = before + deforming_mesh->window_length;
        place_facets(deforming_mesh, shape_mesh, deforming_mesh->window_end,
                     deforming_mesh->window_facets);
        last = deforming_mesh->window_facets;
    }
    ffx_bvh_refit_facets(&mesh_query->oriented.bvh, mesh_query->previous_facets, last);
}

void ffx_deforming_mesh_place(ffx_deforming_mesh *deforming_mesh, const ffx_shape *shape,
                              double fraction)
{
    ffx_mesh_query *mesh_query = &deforming_mesh->mesh_query;
    const double before = deforming_mesh->placed;
    deforming_mesh->placements++;
    deforming_mesh->placed = fraction;
    mesh_query->bvh8->fraction = (float)fmin(fraction, 1);
    FFX_SWAP(mesh_query->previous_facets, mesh_query->oriented.facets);
    place_facets(deforming_mesh, &shape->mesh, fraction, mesh_query->oriented.facets);
    if (!(fraction >= deforming_mesh->window_start && fraction <= deforming_mesh->window_end))
        open_window(deforming_mesh, &shape->mesh, before);
}

void ffx_deforming_mesh_end(ffx_deforming_mesh *deforming_mesh, const ffx_shape *shape,
                            double fraction)
{
    blend(deforming_mesh, &shape->mesh, fraction, deforming_mesh->start);
}

void ffx_deforming_mesh_destroy(ffx_deforming_mesh *deforming_mesh)
{
    if (!deforming_mesh)
        return;
    ffx_mesh_query_free(&deforming_mesh->mesh_query);
    ffx_free(deforming_mesh->start);
    ffx_free(deforming_mesh->vertices);
    ffx_free(deforming_mesh->window_facets);
    ffx_free(deforming_mesh);
}
