#include "particles/barrier.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "geometry/crossing.h"

/* In particle spacings. */
#define THICKNESS 0.1f    /* Where a particle is put, above the surface. */
#define SEARCH_SLACK 0.6f /* Resting liquid stands further off, and so costs no tests. */

enum {
    MAX_ROUNDS = 8 /* In a crease, leaving one triangle may lead through the next. */
};

/* The space round a triangle, at the start of the substep, in which suspects lie. */
typedef struct slab {
    ffx_box box;
    ffx_vec3 origin, normal;
    float reach;
} slab;

static slab slab_of(const ffx_boundary *boundary, size_t index, float reach)
{
    const ffx_triangle triangle = boundary->triangles[index];
    const ffx_vec3 a = boundary->marked_position[triangle.a];
    const ffx_vec3 b = boundary->marked_position[triangle.b];
    const ffx_vec3 c = boundary->marked_position[triangle.c];
    return (slab){box_expand(box_include(box_include((ffx_box){a, a}, b), c), reach), a,
                  v3_unit(v3_cross(v3_sub(b, a), v3_sub(c, a))), reach};
}

/* Counts a triangle's suspects, and lists them unless `suspects` is NULL. */
static uint32_t find_suspects(const ffx_passage *passage, ffx_box liquid, size_t triangle,
                              float reach, ffx_suspect *suspects)
{
    const slab near = slab_of(passage->boundary, triangle, reach);
    if (!box_overlaps(near.box, liquid))
        return 0;
    const ffx_box wet = {v3_max(near.box.lower, liquid.lower),
                         v3_min(near.box.upper, liquid.upper)};
    const ffx_box sorted = box_expand(wet, passage->strayed);
    const ffx_cell first = ffx_cells_locate(passage->cells, sorted.lower);
    const ffx_cell last = ffx_cells_locate(passage->cells, sorted.upper);
    uint32_t count = 0;
    for (int32_t z = first.z; z <= last.z; z++)
        for (int32_t y = first.y; y <= last.y; y++) {
            const ffx_run run = ffx_cells_row(passage->cells, first.x, last.x, y, z);
            for (uint32_t i = run.begin; i < run.end; i++) {
                const ffx_vec3 point = v3_load(passage->set->position, i);
                if (fabsf(v3_dot(v3_sub(point, near.origin), near.normal)) > near.reach ||
                    !box_contains(near.box, point))
                    continue;
                if (suspects)
                    suspects[count] = (ffx_suspect){i, (uint32_t)triangle};
                count++;
            }
        }
    return count;
}

static ffx_status search(ffx_context *context, ffx_barrier *barrier, const ffx_passage *passage,
                         float reach)
{
    const ffx_particles *set = passage->set;
    const size_t triangles = passage->boundary->triangle_count;
    const ffx_box liquid = ffx_points_bounds(context, set->position, set->count);
    FFX_TRY(FFX_RESERVE(context, barrier->first, triangles + 1));
    uint32_t *first = barrier->first;

    FFX_PARALLEL_FOR(context, triangles)
    for (size_t t = 0; t < triangles; t++)
        first[t] = find_suspects(passage, liquid, t, reach, NULL);
    first[triangles] = 0;
    const uint64_t count = ffx_prefix_sum(context, first, triangles + 1);
    if (count > FFX_MAX_PARTICLES)
        return ffx_fail(FFX_ERROR_LIMIT, "too many particles lie in the path of the cloth to be "
                                         "tested; slow the cloth down or lower max_substep");
    /* Splashes come and go, so there is room for one per triangle from the start. */
    FFX_TRY(FFX_RESERVE(context, barrier->suspects, max_z(count, triangles)));
    FFX_TRY(FFX_RESERVE(context, barrier->keys, max_z(count, triangles)));

    FFX_PARALLEL_FOR(context, count)
    for (size_t t = 0; t < triangles; t++)
        if (first[t + 1] > first[t])
            find_suspects(passage, liquid, t, reach, barrier->suspects + first[t]);
    for (size_t k = 0; k < count; k++)
        barrier->keys[k] = barrier->suspects[k].particle;
    barrier->suspect_count = count;
    if (count == 0)
        return FFX_OK;
    return ffx_sort_by_key(context, &barrier->by_particle, barrier->keys, count, set->count);
}

static float furthest_vertex_move(const ffx_context *context, const ffx_boundary *boundary)
{
    float squared = 0;
    FFX_PARALLEL_FOR(context, boundary->vertex_count / 8, reduction(max : squared))
    for (size_t a = 0; a < boundary->vertex_count; a++) {
        const ffx_vec3 move = v3_sub(boundary->position[a], boundary->marked_position[a]);
        squared = max_f(squared, v3_dot(move, move));
    }
    return sqrtf(squared);
}

typedef struct hit {
    uint32_t corner[3];
    ffx_crossing crossing;
} hit;

static bool first_hit(const ffx_barrier *barrier, const ffx_boundary *boundary, uint32_t particle,
                      ffx_path path, float thickness, hit *first)
{
    const ffx_sort *sort = &barrier->by_particle;
    *first = (hit){.crossing.time = INFINITY};
    for (uint32_t k = sort->start[particle]; k < sort->start[particle + 1]; k++) {
        const ffx_triangle face = boundary->triangles[barrier->suspects[sort->order[k]].triangle];
        hit next = {.corner = {face.a, face.b, face.c}};
        ffx_path corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] = (ffx_path){boundary->marked_position[next.corner[c]],
                                    boundary->position[next.corner[c]]};
        if (ffx_find_crossing(path, corners, thickness, &next.crossing) &&
            next.crossing.time < first->crossing.time)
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
static float put_back(const ffx_barrier *barrier, const ffx_passage *passage, uint32_t particle)
{
    ffx_boundary *boundary = passage->boundary;
    const float thickness = THICKNESS * passage->set->config.spacing;
    const ffx_vec3 wanted = v3_load(passage->position, particle);
    ffx_path path = {v3_load(passage->set->position, particle), wanted};
    ffx_vec3 velocity = v3_load(passage->velocity, particle);

    hit where;
    int round = 0;
    for (; round < MAX_ROUNDS; round++) {
        if (!first_hit(barrier, boundary, particle, path, 0.5f * thickness, &where))
            break;
        /* It slides on at first. If that keeps failing, it stays at the place that it hit. */
        const ffx_vec3 place = at_hit(&where, boundary->position), normal = where.crossing.normal;
        const ffx_vec3 from = round < MAX_ROUNDS / 2 ? path.end : place;
        path.end = v3_add_scaled(from, normal, thickness - v3_dot(v3_sub(from, place), normal));
        velocity = stop_approach(boundary, &where, velocity, 1 / ffx_particle_mass(passage->set));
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
    *shift = 0;
    if (passage->set->count == 0)
        return FFX_OK;
    const float spacing = passage->set->config.spacing;
    const float closed_in = passage->moved + furthest_vertex_move(context, passage->boundary);
    /* A correction may go as far again, and must meet only listed triangles too. */
    const float needed = 2 * closed_in + 2 * THICKNESS * spacing;
    if (barrier->slack < needed) {
        const float reach = max_f(SEARCH_SLACK * spacing, needed);
        barrier->slack = 0;
        FFX_TRY(search(context, barrier, passage, reach));
        barrier->slack = reach;
    }

    /* In turn, since impacts share vertices. Pressure keeps all but a few particles away. */
    const ffx_sort *sort = &barrier->by_particle;
    for (size_t k = 0; k < barrier->suspect_count;) {
        const uint32_t particle = barrier->suspects[sort->order[k]].particle;
        *shift = max_f(*shift, put_back(barrier, passage, particle));
        k = sort->start[particle + 1];
    }
    barrier->slack -= closed_in + *shift;
    return FFX_OK;
}

void ffx_barrier_free(ffx_barrier *barrier)
{
    ffx_free(barrier->suspects);
    ffx_free(barrier->first);
    ffx_free(barrier->keys);
    ffx_sort_free(&barrier->by_particle);
}
