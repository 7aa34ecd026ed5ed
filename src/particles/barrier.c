#include "particles/barrier.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "geometry/crossing.h"

#define THICKNESS 0.1f /* In spacings: where a particle is put, above the surface. */

enum {
    MAX_ROUNDS = 8 /* In a crease, leaving one triangle may lead through the next. */
};

typedef struct hit {
    uint32_t triangle, corner[3];
    ffx_crossing crossing;
} hit;

static bool first_hit(const ffx_boundary *boundary, ffx_path path, float thickness, hit *first)
{
    const ffx_box way = box_expand(
        (ffx_box){v3_min(path.start, path.end), v3_max(path.start, path.end)}, thickness);
    *first = (hit){.crossing.time = INFINITY};
    for (uint32_t cursor = 0, t; ffx_bvh_next(&boundary->tree, way, &cursor, &t);) {
        const ffx_triangle face = boundary->triangles[t];
        hit next = {.triangle = t, .corner = {face.a, face.b, face.c}};
        ffx_path corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] = (ffx_path){boundary->marked_position[next.corner[c]],
                                    boundary->position[next.corner[c]]};
        if (ffx_find_crossing(path, corners, thickness, &next.crossing) &&
            (next.crossing.time < first->crossing.time ||
             (next.crossing.time == first->crossing.time && t < first->triangle)))
            *first = next;
    }
    return first->crossing.time <= 1;
}

static ffx_vec3 at_hit(const hit *where, const ffx_vec3 *on_vertices)
{
    ffx_vec3 sum = v3_all(0);
    for (int c = 0; c < 3; c++)
        sum = v3_add_scaled(sum, on_vertices[where->corner[c]], where->crossing.weight[c]);
    return sum;
}

/* An inelastic impact. Returns the particle's new velocity. */
static ffx_vec3 stop_approach(ffx_boundary *boundary, const hit *where, ffx_vec3 velocity,
                              float inverse_mass)
{
    const ffx_vec3 normal = where->crossing.normal;
    const float *weight = where->crossing.weight;
    const float approach = v3_dot(v3_sub(at_hit(where, boundary->velocity), velocity), normal);
    if (!(approach > 0))
        return velocity;
    float mobility = inverse_mass;
    for (int c = 0; c < 3; c++)
        mobility += weight[c] * weight[c] * boundary->inverse_mass[where->corner[c]];
    const ffx_vec3 impulse = v3_scale(normal, approach / mobility);
    for (int c = 0; c < 3; c++)
        boundary->operations->push(boundary, where->corner[c], v3_scale(impulse, -weight[c]));
    return v3_add_scaled(velocity, impulse, inverse_mass);
}

/* Returns how far the particle had to be moved. */
static float put_back(const ffx_passage *passage, size_t particle)
{
    ffx_boundary *boundary = passage->boundary;
    const float thickness = THICKNESS * passage->spacing;
    const ffx_vec3 wanted = v3_load(passage->position, particle);
    ffx_path path = {v3_load(passage->start, particle), wanted};
    ffx_vec3 velocity = v3_load(passage->velocity, particle);

    hit where;
    int round = 0;
    for (; round < MAX_ROUNDS; round++) {
        if (!first_hit(boundary, path, 0.5f * thickness, &where))
            break;
        /* It slides on at first. If that keeps failing, it stays at the place that it hit. */
        const ffx_vec3 place = at_hit(&where, boundary->position), normal = where.crossing.normal;
        const ffx_vec3 from = round < MAX_ROUNDS / 2 ? path.end : place;
        path.end = v3_add_scaled(from, normal, thickness - v3_dot(v3_sub(from, place), normal));
        velocity = stop_approach(boundary, &where, velocity, 1 / passage->mass);
    }
    if (round == 0)
        return 0;
    boundary->tally.corrections++;
    v3_store(passage->position, particle, path.end);
    v3_store(passage->velocity, particle, velocity);
    return v3_distance(wanted, path.end);
}

ffx_status ffx_barrier_enforce(ffx_context *context, ffx_barrier *barrier,
                               const ffx_passage *passage, float *shift)
{
    const size_t groups = (passage->count + FFX_GROUP - 1) / FFX_GROUP;
    FFX_TRY(FFX_RESERVE(context, barrier->suspects, groups));
    FFX_TRY(ffx_boundary_sweep(context, passage->boundary));
    FFX_DISPATCH(context, ffx_barrier_suspect)
    (context, passage, 0.6f * THICKNESS * passage->spacing, barrier->suspects);

    /* In turn, since impacts share vertices. Contact keeps all but a few particles away. */
    *shift = 0;
    for (size_t group = 0; group < groups; group++)
        for (unsigned bits = barrier->suspects[group]; bits; bits &= bits - 1)
            *shift =
                max_f(*shift, put_back(passage, group * FFX_GROUP + (size_t)__builtin_ctz(bits)));
    return FFX_OK;
}

void ffx_barrier_free(ffx_barrier *barrier)
{
    ffx_free(barrier->suspects);
}
