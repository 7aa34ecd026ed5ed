/* Projects a particle out of colliders by a cutting-plane method. The device compiles this too.
 *
 * Each nearby collider has a safe point: the particle's start, carried along by the collider's
 * motion, and so still on the particle's side of it. A position is valid if no collider lies
 * between it and that collider's safe point, and none is too near. Each violation adds a plane as a
 * constraint, and the particle moves to the point in front of all planes that is nearest to its
 * target, until no constraint is added. If that fails, it takes the fallback position that violates
 * least. A particle that is crushed between two colliders leaves along their interface. */
#include "bodies/confine.h"

#include "bodies/relative_path.h"
#include "math/box.h"
#include "math/planes.h"

#define DOMAIN_PLANE UINT32_MAX /* The collider index that stands for a wall of the domain. */
#define CLEARANCE_SLACK 0.03f   /* The share of the clearance that may be missing. */
#define ON_SHELL 0.01f          /* A point within this many tolerances of a shell lies on it. */
/* Planes that form a narrow wedge may move a particle at most this many times as far, or as fast,
 * as one of them alone would. */
#define MAX_AMPLIFICATION 8.0

/* What a position can violate, from the least to the worst. */
enum {
    GRAZES_SHELL = 1,
    PASSED_CRUSHER = 2,
    PASSED_SOLID = 4,
    WITHIN_SOLID = 8,
    PASSED_SHELL = 16
};

enum {
    MAX_PLANES = 32,
    MAX_SAFE_POINTS = 8,
    MAX_ESCAPE_STEPS = 48
};

/* The particle must stay in front of this plane. */
typedef struct constraint {
    uint32_t collider;
    ffx_vec3 point, normal;
} constraint;

/* The state of one particle's projection. */
typedef struct projection {
    const ffx_colliders *colliders;
    const ffx_confinement *rules;
    ffx_path path;
    ffx_vec3 target;   /* Where the particle would be without constraints. */
    ffx_vec3 position; /* The present estimate. */
    float tolerance;   /* In metres: a length safely above the rounding error of positions. */
    float margin;      /* The clearance, or less where there is no space for that. */
    int constraint_count, safe_count;
    constraint constraints[MAX_PLANES];
    uint32_t safe_colliders[MAX_SAFE_POINTS]; /* The collider of each safe point. */
    ffx_vec3 safe_points[MAX_SAFE_POINTS];
} projection;

static float max_norm(ffx_vec3 v)
{
    return max_f(fabsf(v.x), max_f(fabsf(v.y), fabsf(v.z)));
}

static bool was_swept(const projection *s, GLOBAL const ffx_collider *collider)
{
    return s->rules->swept && collider->last_sweep.moved;
}

/* The bounds of the straight path from the particle's start to `point`, grown by the margin. */
static inline ffx_box bounds_of_path(const projection *s, ffx_vec3 point)
{
    return box_expand((ffx_box){v3_min(s->path.start, point), v3_max(s->path.start, point)},
                      s->margin);
}

static bool is_near_path(const projection *s, GLOBAL const ffx_collider *collider, ffx_vec3 point)
{
    ffx_box bounds = bounds_of_path(s, point);
    if (collider->posed.dimensions == 2)
        bounds.lower.z = bounds.upper.z = 0;
    return box_overlaps(bounds, was_swept(s, collider) ? collider->last_sweep.bounds
                                                       : collider->posed.bounds);
}

/* The safe point for a collider. A new one is cached, and its push added to the target, while there
 * is space in the cache; otherwise it goes into `spare`. */
static ffx_vec3 *safe_point_for(projection *s, uint32_t index, ffx_vec3 *spare)
{
    for (int i = 0; i < s->safe_count; i++)
        if (s->safe_colliders[i] == index)
            return &s->safe_points[i];
    GLOBAL const ffx_collider *collider = &s->colliders->items[index];
    s->tolerance = max_f(4e-7f * max_norm(collider->posed.position), s->tolerance);
    s->margin = max_f(s->margin, 2 * s->tolerance);
    const float clearance = max_f(s->rules->clearance, s->margin);
    const ffx_carried_point carried =
        was_swept(s, collider)
            ? ffx_follow_relative_path(collider, s->path, clearance, s->tolerance)
            : (ffx_carried_point){.point = s->path.start};
    ffx_vec3 *kept = spare;
    if (s->safe_count < MAX_SAFE_POINTS) {
        s->safe_colliders[s->safe_count] = index;
        kept = &s->safe_points[s->safe_count++];
        s->target = v3_add(s->target, carried.push);
    }
    *kept = carried.point;
    return kept;
}

static float height_over_plane(const constraint *plane, ffx_vec3 point)
{
    return v3_dot(v3_sub(point, plane->point), plane->normal);
}

/* A particle that starts on a shell has no side yet. It is given a side that is in the domain. */
static void choose_side(const projection *s, ffx_vec3 *safe_point, constraint *plane)
{
    const ffx_box domain = s->rules->domain;
    const ffx_vec3 step = v3_scale(plane->normal, s->margin);
    if (!box_contains(domain, v3_add(*safe_point, step)) &&
        box_contains(domain, v3_sub(*safe_point, step)))
        plane->normal = v3_scale(plane->normal, -1);
    *safe_point = v3_add_scaled(*safe_point, plane->normal, s->tolerance);
}

/* Whether the collider lies between the safe point and `point`. If so, `plane` is its tangent plane
 * at the hit. */
static bool collider_occludes(const projection *s, GLOBAL const ffx_posed_shape *posed,
                              ffx_vec3 *safe_point, ffx_vec3 point, constraint *plane)
{
    ffx_cast_hit hit;
    if (!ffx_posed_cast(posed, *safe_point, point, &hit))
        return false;
    plane->point = hit.point;
    plane->normal = hit.normal;
    if (!ffx_posed_is_shell(posed))
        return height_over_plane(plane, point) < 0 &&
               ffx_posed_distance_within(posed, *safe_point, 0, NULL) >=
                   -(s->margin + ffx_posed_error(posed));

    if (hit.fraction * v3_dot(v3_sub(*safe_point, point), hit.normal) < ON_SHELL * s->tolerance)
        choose_side(s, safe_point, plane);
    return true;
}

static void add_constraint(projection *s, constraint found)
{
    if (s->constraint_count < MAX_PLANES)
        s->constraints[s->constraint_count++] = found;
}

static void add_domain_constraints(projection *s)
{
    const ffx_vec3 clamped = ffx_box_nearest(s->rules->domain, s->position);
    for (int axis = 0; axis < 3; axis++) {
        const float inwards = v3_get(clamped, axis) - v3_get(s->position, axis);
        if (inwards != 0)
            add_constraint(
                s, (constraint){DOMAIN_PLANE, clamped, v3_along(axis, copysignf(1, inwards))});
    }
    s->position = clamped;
}

/* Adds a constraint if the collider occludes the present position, or is too near to it. */
static void add_collider_constraint(projection *s, uint32_t index)
{
    GLOBAL const ffx_collider *collider = &s->colliders->items[index];
    if (!is_near_path(s, collider, s->position))
        return;
    GLOBAL const ffx_posed_shape *posed = &collider->posed;
    ffx_vec3 spare, *safe_point = safe_point_for(s, index, &spare);
    const float cast_length =
        v3_distance(*safe_point, s->position) + ffx_posed_error(posed) + s->tolerance;
    const float too_near = s->margin - max_f(CLEARANCE_SLACK * s->margin, 0.5f * s->tolerance);
    /* A distance query out to cast_length can make the cast unnecessary, but against a mesh's
     * triangles it costs more than the cast. */
    const bool cast_first = posed->mesh_query && cast_length > too_near;
    constraint found, occluder;
    found.collider = occluder.collider = index;
    float distance = cast_first
                         ? 0
                         : ffx_posed_distance_within(posed, s->position,
                                                     max_f(cast_length, too_near), &found.normal);
    if (distance < cast_length && collider_occludes(s, posed, safe_point, s->position, &occluder)) {
        add_constraint(s, occluder);
        return;
    }
    if (cast_first)
        distance = ffx_posed_distance_within(posed, s->position, too_near, &found.normal);
    if (distance < too_near) {
        found.point = v3_add_scaled(s->position, found.normal, -distance);
        if (ffx_posed_is_shell(posed) &&
            max_f(distance, fabsf(height_over_plane(&found, *safe_point))) <
                ON_SHELL * s->tolerance)
            choose_side(s, safe_point, &found);
        add_constraint(s, found);
    }
}

static float margin_of(const projection *s, const constraint *plane)
{
    return plane->collider == DOMAIN_PLANE ? 0 : s->margin;
}

/* Moves the position in front of all planes, with as much of the margin as fits. */
static bool solve_constraints(projection *s)
{
    float farthest_safe = 0;
    for (int i = 0; i < s->safe_count; i++)
        farthest_safe = max_f(v3_distance(s->safe_points[i], s->target), farthest_safe);
    for (;;) {
        ffx_plane planes[MAX_PLANES];
        ffx_real deepest = 0;
        for (int i = 0; i < s->constraint_count; i++) {
            const constraint *c = &s->constraints[i];
            planes[i].normal = c->normal;
            planes[i].offset =
                margin_of(s, c) + d3_dot(d3_difference(c->point, s->target), d3_of(c->normal));
            deepest = real_max(planes[i].offset, deepest);
        }
        ffx_active_set solution;
        if (ffx_project_on_planes(planes, s->constraint_count, &solution) &&
            sqrt(d3_square(solution.vector)) <= farthest_safe + MAX_AMPLIFICATION * deepest) {
            s->position = v3_add(s->target, d3_rounded(solution.vector));
            return true;
        }
        if (!(s->margin > 2 * s->tolerance))
            return false;
        s->margin = max_f(0.5f * s->margin, 2 * s->tolerance);
    }
}

/* Adds constraints and solves them in turn. False if no valid position was found. */
static bool project_position(projection *s)
{
    for (;;) {
        const ffx_vec3 target = s->target;
        add_domain_constraints(s);
        const int known = s->constraint_count;
        if (s->safe_count == 0)
            s->path.end = s->position;
        const ffx_box bounds = bounds_of_path(s, s->position);
        for (uint32_t cursor = 0, i; ffx_colliders_next(s->colliders, bounds, &cursor, &i);)
            add_collider_constraint(s, i);
        if (known == MAX_PLANES)
            return false;
        const bool pushed = max_norm(v3_sub(target, s->target)) > 0;
        if (s->constraint_count == known && !pushed)
            return true;
        if (!solve_constraints(s))
            return false;

        /* The domain's walls come first, so that colliders test a position that could be final. */
        for (int walls = 0; walls < 3; walls++) {
            if (!(ffx_box_distance_squared(s->rules->domain, s->position) >
                  s->tolerance * s->tolerance))
                break;
            add_domain_constraints(s);
            if (!solve_constraints(s))
                return false;
        }
        s->position = ffx_box_nearest(s->rules->domain, s->position);
    }
}

/* The fallback position */

typedef struct fallback {
    ffx_vec3 point;
    int violations;
    uint32_t crusher; /* The collider that closed in on the particle, or else DOMAIN_PLANE. */
} fallback;

/* Whether the collider lies both on the straight way from its safe point to `point`, and on the way
 * that begins with `slide`. The latter leads round its edge. */
static bool is_passed(projection *s, uint32_t index, ffx_vec3 point, ffx_vec3 slide)
{
    GLOBAL const ffx_posed_shape *posed = &s->colliders->items[index].posed;
    ffx_vec3 spare, safe_point = *safe_point_for(s, index, &spare);
    ffx_vec3 turn = v3_add(safe_point, slide);
    constraint plane;
    return collider_occludes(s, posed, &safe_point, point, &plane) &&
           (max_norm(slide) == 0 || collider_occludes(s, posed, &safe_point, turn, &plane) ||
            collider_occludes(s, posed, &turn, point, &plane));
}

static int violations_at(projection *s, uint32_t crusher, ffx_vec3 point, ffx_vec3 slide)
{
    int violations = 0;
    const ffx_box bounds = bounds_of_path(s, point);
    for (uint32_t cursor = 0, i; ffx_colliders_next(s->colliders, bounds, &cursor, &i);) {
        GLOBAL const ffx_posed_shape *posed = &s->colliders->items[i].posed;
        if (!is_near_path(s, &s->colliders->items[i], point))
            continue;
        const bool shell = ffx_posed_is_shell(posed);
        if (is_passed(s, i, point, slide))
            violations |= shell ? PASSED_SHELL : i == crusher ? PASSED_CRUSHER : PASSED_SOLID;
        const float distance = ffx_posed_distance_within(posed, point, s->tolerance, NULL);
        if (distance < 0.5f * s->tolerance)
            violations |= shell ? GRAZES_SHELL : WITHIN_SOLID;
    }
    return violations;
}

/* Prefers lesser violations, and then the point nearer to `origin`. */
static void consider_detour(projection *s, fallback *best, ffx_vec3 origin, ffx_vec3 point,
                            ffx_vec3 slide)
{
    point = ffx_box_nearest(s->rules->domain, point);
    const int violations = violations_at(s, best->crusher, point, slide);
    if (violations < best->violations ||
        (violations == best->violations &&
         v3_distance(point, origin) < v3_distance(best->point, origin))) {
        best->point = point;
        best->violations = violations;
    }
}

static void consider_fallback(projection *s, fallback *best, ffx_vec3 origin, ffx_vec3 point)
{
    consider_detour(s, best, origin, point, v3_all(0));
}

/* The length of a march after its next step, from a point at `distance` from the colliders. */
static float marched_on(float length, float clearance, float distance)
{
    return length + max_f(clearance - distance, 0.2f * length);
}

/* Marches along each axis, both ways, to the first point outside the solids, and considers that. */
static void escape_solids(projection *s, fallback *best, ffx_vec3 origin)
{
    const float clearance = max_f(s->rules->clearance, s->margin);
    for (int side = 0; side < 2 * s->colliders->items[0].posed.dimensions; side++) {
        float length = 0;
        for (int step = 0; step < MAX_ESCAPE_STEPS; step++) {
            const ffx_vec3 point = v3_add(origin, v3_along(side / 2, side % 2 ? -length : length));
            const float distance =
                ffx_colliders_distance(s->colliders, point, clearance, NULL, NULL);
            if (distance > 0.5f * clearance || !box_contains(s->rules->domain, point)) {
                consider_fallback(s, best, origin, point);
                break;
            }
            length = marched_on(length, clearance, distance);
        }
    }
}

/* Marches from `origin` along a plane, both ways on each of its axes, until nothing is violated.
 * To be outside the solids is not enough, as the march may run behind a thin one. */
static void escape_along(projection *s, fallback *best, ffx_vec3 origin, ffx_vec3 normal)
{
    const float clearance = max_f(s->rules->clearance, s->margin);
    const ffx_vec3 across = v3_unit(v3_cross(normal, v3_along(fabsf(normal.z) < 0.7f ? 2 : 0, 1)));
    for (int side = 0; side < 2 * (s->colliders->items[0].posed.dimensions - 1); side++) {
        const ffx_vec3 heading = side < 2 ? across : v3_cross(normal, across);
        float length = clearance;
        for (int step = 0; step < MAX_ESCAPE_STEPS; step++) {
            const ffx_vec3 slide = v3_scale(heading, side % 2 ? -length : length),
                           point = v3_add(origin, slide);
            const float distance =
                ffx_colliders_distance(s->colliders, point, clearance, NULL, NULL);
            const bool outside = !box_contains(s->rules->domain, point);
            if (distance > 0.5f * clearance || outside)
                consider_detour(s, best, s->path.start, point, slide);
            if (outside ||
                (best->violations == 0 && length >= v3_distance(best->point, s->path.start)))
                break;
            length = marched_on(length, clearance, distance);
        }
    }
}

/* Whether a constraint is the first one of a collider. */
static bool is_first_contact(const projection *s, int at)
{
    for (int i = 0; i < at; i++)
        if (s->constraints[i].collider == s->constraints[at].collider)
            return false;
    return s->constraints[at].collider != DOMAIN_PLANE;
}

/* Of two or more colliders, the one whose surface has come farthest towards the particle. */
static uint32_t find_crusher(projection *s)
{
    uint32_t crusher = DOMAIN_PLANE;
    float farthest = 0;
    int contacts = 0;
    for (int i = 0; i < s->constraint_count; i++) {
        if (!is_first_contact(s, i))
            continue;
        const constraint *c = &s->constraints[i];
        ffx_vec3 spare;
        const float advance =
            v3_dot(v3_sub(*safe_point_for(s, c->collider, &spare), s->path.start), c->normal);
        contacts++;
        if (advance > farthest) {
            farthest = advance;
            crusher = c->collider;
        }
    }
    return contacts > 1 ? crusher : DOMAIN_PLANE;
}

/* The point at the clearance over a plane that is nearest to the particle's start. */
static ffx_vec3 start_over(const projection *s, const constraint *plane)
{
    return v3_add_scaled(s->path.start, plane->normal,
                         max_f(s->rules->clearance, s->margin) -
                             height_over_plane(plane, s->path.start));
}

/* Leaves along the surface of one of the colliders that have closed on the particle. If they seal
 * it in, it leaves through the crusher, and not through what it lay on. */
static void escape_crush(projection *s, fallback *best)
{
    for (int i = 0; i < s->constraint_count; i++)
        if (is_first_contact(s, i))
            escape_along(s, best, start_over(s, &s->constraints[i]), s->constraints[i].normal);
    for (int i = 0; i < s->constraint_count && best->violations >= PASSED_SOLID; i++)
        if (is_first_contact(s, i) && s->constraints[i].collider != best->crusher)
            escape_solids(s, best, start_over(s, &s->constraints[i]));
}

static void choose_fallback(projection *s)
{
    const ffx_vec3 target = s->target;
    fallback best = {ffx_box_nearest(s->rules->domain, target), INT32_MAX, find_crusher(s)};
    consider_fallback(s, &best, target, s->position);
    consider_fallback(s, &best, target, s->path.start);
    for (int i = 0; i < s->safe_count; i++) {
        /* Restores the gap to the collider, which rounding would erode over many steps. */
        const ffx_vec3 safe_point = s->safe_points[i];
        ffx_vec3 normal;
        const float gap =
            ffx_posed_distance_within(&s->colliders->items[s->safe_colliders[i]].posed, safe_point,
                                      2 * s->tolerance, &normal);
        if (gap >= 0 && gap < 2 * s->tolerance)
            consider_fallback(s, &best, target,
                              v3_add_scaled(safe_point, normal, 2 * s->tolerance - gap));
        consider_fallback(s, &best, target, safe_point);
    }
    if (best.violations > GRAZES_SHELL && best.crusher != DOMAIN_PLANE)
        escape_crush(s, &best);
    if (best.violations & WITHIN_SOLID)
        escape_solids(s, &best, best.point);
    s->position = best.point;
}

/* Velocity */

static void record_hit(ffx_hits *hits, uint32_t collider, ffx_vec3 point, ffx_vec3 change)
{
    if (!hits || collider == DOMAIN_PLANE)
        return;
    int at = 0;
    while (at < hits->count && hits->items[at].collider != collider)
        at++;
    if (at == hits->count && at < FFX_MAX_HITS)
        hits->items[hits->count++] = (ffx_hit){.collider = collider, .point = point};
    ffx_hit *hit = &hits->items[min_i(at, FFX_MAX_HITS - 1)];
    hit->velocity_change = v3_add(hit->velocity_change, change);
}

/* The velocity after the least change that stops the particle approaching anything that it
 * touches. */
static ffx_vec3 project_velocity(const projection *s, bool converged, ffx_vec3 velocity,
                                 ffx_hits *hits)
{
    ffx_plane planes[MAX_PLANES];
    uint32_t owners[MAX_PLANES];
    int count = 0;
    ffx_real fastest = 0;
    for (int i = 0; i < s->constraint_count; i++) {
        const constraint *c = &s->constraints[i];
        if (converged && height_over_plane(c, s->position) >
                             margin_of(s, c) * (1 + CLEARANCE_SLACK) + s->tolerance)
            continue;
        const ffx_vec3 surface_velocity =
            c->collider == DOMAIN_PLANE
                ? v3_all(0)
                : ffx_posed_velocity(&s->colliders->items[c->collider].posed, s->position);
        const ffx_precise normal = d3_of(c->normal);
        owners[count] = c->collider;
        planes[count] =
            (ffx_plane){c->normal, d3_dot(d3_difference(surface_velocity, velocity), normal)};
        fastest = real_max(planes[count++].offset, fastest);
    }

    /* Between colliders that close in, no velocity satisfies all planes. Then each is applied in
     * turn. */
    ffx_active_set change;
    const bool feasible =
        ffx_project_on_planes(planes, count, &change) &&
        sqrt(d3_square(change.vector)) <= v3_length(velocity) + MAX_AMPLIFICATION * fastest;
    ffx_precise sum = d3_of(v3_all(0));
    for (int i = 0; i < (feasible ? change.count : count); i++) {
        const int at = feasible ? change.planes[i] : i;
        const ffx_precise normal = d3_of(planes[at].normal);
        const ffx_real multiplier =
            feasible ? change.multipliers[i] : real_max(planes[at].offset - d3_dot(sum, normal), 0);
        sum = d3_add_scaled(sum, normal, multiplier);
        if (multiplier != 0)
            record_hit(hits, owners[at], s->position, d3_rounded(d3_scale(normal, multiplier)));
    }
    return v3_add(velocity, d3_rounded(sum));
}

void ffx_colliders_confine(const ffx_colliders *colliders, const ffx_confinement *rules,
                           ffx_vec3 from, ffx_vec3 *position, ffx_vec3 *velocity, ffx_hits *hits)
{
    projection s; /* Not zeroed, as this runs for every particle near a collider. */
    s.colliders = colliders;
    s.rules = rules;
    s.path = (ffx_path){from, *position};
    s.target = s.position = *position;
    s.tolerance = max_f(4e-7f * max_norm(from), max_f(0.01f * rules->clearance, 1e-7f));
    s.margin = max_f(rules->clearance, 2 * s.tolerance);
    s.constraint_count = s.safe_count = 0;
    if (hits)
        hits->count = 0;

    const bool converged = project_position(&s);
    if (!converged)
        choose_fallback(&s);
    *position = s.position;
    if (velocity && s.constraint_count > 0)
        *velocity = project_velocity(&s, converged, *velocity, hits);
}
