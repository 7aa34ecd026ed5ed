/* Each collider has an anchor: a point that is on the particle's side of it. The particle may be
 * wherever every anchor can see it. Whatever hides it or is too near becomes a plane, and it goes
 * to the place in front of all planes that is nearest to its goal, until nothing more objects.
 * The device compiles this too. */
#include "bodies/confine.h"

#include "bodies/relative_path.h"
#include "math/box.h"
#include "math/planes.h"

#define ROOM_PLANE UINT32_MAX /* Stands for a collider where a plane is one of the room's. */
#define CLEARANCE_SLACK 0.03f /* The share of the clearance that may be missing. */
#define ON_SHELL 0.01f        /* In grains. */
/* A wedge may send a particle this many times as far, or as fast, as one of its sides would. */
#define MAX_LEVERAGE 8.0

/* Faults of a place, from the least to the worst. */
enum {
    GRAZES_SHELL = 1,
    PASSED_SOLID = 2,
    WITHIN_SOLID = 4,
    PASSED_SHELL = 8
};

enum {
    MAX_PLANES = 32,
    MAX_ANCHORS = 8,
    MAX_ESCAPE_STEPS = 48
};

typedef struct objection {
    uint32_t collider;
    ffx_vec3 point, normal;
} objection;

typedef struct confining {
    const ffx_colliders *colliders;
    const ffx_confinement *rules;
    ffx_path path;
    ffx_vec3 goal, place;
    float grain;  /* A length that rounding cannot bridge. */
    float margin; /* The clearance, or less where there is no space for that. */
    int objection_count, anchor_count;
    objection objections[MAX_PLANES];
    uint32_t anchored[MAX_ANCHORS];
    ffx_vec3 anchors[MAX_ANCHORS];
} confining;

static float largest_part(ffx_vec3 v)
{
    return max_f(fabsf(v.x), max_f(fabsf(v.y), fabsf(v.z)));
}

static bool was_swept(const confining *s, GLOBAL const ffx_collider *collider)
{
    return s->rules->swept && collider->last_sweep.moved;
}

/* Holds the straight way to `place`, with the margin. */
static inline ffx_box way_bounds(const confining *s, ffx_vec3 place)
{
    return box_expand((ffx_box){v3_min(s->path.start, place), v3_max(s->path.start, place)},
                      s->margin);
}

static bool is_near_way(const confining *s, GLOBAL const ffx_collider *collider, ffx_vec3 place)
{
    ffx_box way = way_bounds(s, place);
    if (collider->posed.dimensions == 2)
        way.lower.z = way.upper.z = 0;
    return box_overlaps(way, was_swept(s, collider) ? collider->last_sweep.bounds
                                                    : collider->posed.bounds);
}

/* The anchor is kept, and its shove applied, the first time that there is space for it. */
static ffx_vec3 *anchor_for(confining *s, uint32_t index, ffx_vec3 *spare)
{
    for (int i = 0; i < s->anchor_count; i++)
        if (s->anchored[i] == index)
            return &s->anchors[i];
    GLOBAL const ffx_collider *collider = &s->colliders->items[index];
    s->grain = max_f(4e-7f * largest_part(collider->posed.position), s->grain);
    s->margin = max_f(s->margin, 2 * s->grain);
    const float clearance = max_f(s->rules->clearance, s->margin);
    const ffx_carried_point anchor =
        was_swept(s, collider) ? ffx_follow_relative_path(collider, s->path, clearance, s->grain)
                               : (ffx_carried_point){.point = s->path.start};
    ffx_vec3 *kept = spare;
    if (s->anchor_count < MAX_ANCHORS) {
        s->anchored[s->anchor_count] = index;
        kept = &s->anchors[s->anchor_count++];
        s->goal = v3_add(s->goal, anchor.shove);
    }
    *kept = anchor.point;
    return kept;
}

static float height_over_plane(const objection *plane, ffx_vec3 point)
{
    return v3_dot(v3_sub(point, plane->point), plane->normal);
}

/* A particle that starts on a shell has no side yet. It gets one that is in the room. */
static void take_side(const confining *s, ffx_vec3 *anchor, objection *plane)
{
    const ffx_box room = s->rules->room;
    const ffx_vec3 step = v3_scale(plane->normal, s->margin);
    if (!box_contains(room, v3_add(*anchor, step)) && box_contains(room, v3_sub(*anchor, step)))
        plane->normal = v3_scale(plane->normal, -1);
    *anchor = v3_add_scaled(*anchor, plane->normal, s->grain);
}

/* Whether the solid lies between the anchor and `place`, and if so its plane. */
static bool solid_hides(const confining *s, GLOBAL const ffx_posed_shape *posed, ffx_vec3 *anchor,
                        ffx_vec3 place, objection *plane)
{
    ffx_impact impact;
    if (!ffx_posed_cast(posed, *anchor, place, &impact))
        return false;
    plane->point = impact.point;
    plane->normal = impact.normal;
    if (!ffx_posed_is_shell(posed))
        return height_over_plane(plane, place) < 0 &&
               ffx_posed_distance_within(posed, *anchor, 0, NULL) >=
                   -(s->margin + ffx_posed_error(posed));

    if (impact.fraction * v3_dot(v3_sub(*anchor, place), impact.normal) < ON_SHELL * s->grain)
        take_side(s, anchor, plane);
    return true;
}

static void add_objection(confining *s, objection found)
{
    if (s->objection_count < MAX_PLANES)
        s->objections[s->objection_count++] = found;
}

static void add_room_planes(confining *s)
{
    const ffx_vec3 held = ffx_box_nearest(s->rules->room, s->place);
    for (int axis = 0; axis < 3; axis++) {
        const float inwards = v3_get(held, axis) - v3_get(s->place, axis);
        if (inwards != 0)
            add_objection(s, (objection){ROOM_PLANE, held, v3_along(axis, copysignf(1, inwards))});
    }
    s->place = held;
}

/* Adds a plane if the collider objects to the place. */
static void consult_collider(confining *s, uint32_t index)
{
    GLOBAL const ffx_collider *collider = &s->colliders->items[index];
    if (!is_near_way(s, collider, s->place))
        return;
    GLOBAL const ffx_posed_shape *posed = &collider->posed;
    ffx_vec3 spare, *anchor = anchor_for(s, index, &spare);
    const float sight = v3_distance(*anchor, s->place) + ffx_posed_error(posed) + s->grain;
    const float too_near = s->margin - max_f(CLEARANCE_SLACK * s->margin, 0.5f * s->grain);
    /* A distance beyond the sight would spare the cast, but among triangles it costs more. */
    const bool cast_first = posed->mesh_query && sight > too_near;
    objection found, hiding;
    found.collider = hiding.collider = index;
    float distance = cast_first ? 0
                                : ffx_posed_distance_within(posed, s->place, max_f(sight, too_near),
                                                            &found.normal);
    if (distance < sight && solid_hides(s, posed, anchor, s->place, &hiding)) {
        add_objection(s, hiding);
        return;
    }
    if (cast_first)
        distance = ffx_posed_distance_within(posed, s->place, too_near, &found.normal);
    if (distance < too_near) {
        found.point = v3_add_scaled(s->place, found.normal, -distance);
        if (ffx_posed_is_shell(posed) &&
            max_f(distance, fabsf(height_over_plane(&found, *anchor))) < ON_SHELL * s->grain)
            take_side(s, anchor, &found);
        add_objection(s, found);
    }
}

static float margin_of(const confining *s, const objection *plane)
{
    return plane->collider == ROOM_PLANE ? 0 : s->margin;
}

/* Moves the place in front of all planes, with as much of the margin as fits. */
static bool satisfy_objections(confining *s)
{
    float leash = 0;
    for (int i = 0; i < s->anchor_count; i++)
        leash = max_f(v3_distance(s->anchors[i], s->goal), leash);
    for (;;) {
        ffx_plane planes[MAX_PLANES];
        ffx_real deepest = 0;
        for (int i = 0; i < s->objection_count; i++) {
            const objection *c = &s->objections[i];
            planes[i].normal = c->normal;
            planes[i].least =
                margin_of(s, c) + d3_dot(d3_difference(c->point, s->goal), d3_of(c->normal));
            deepest = real_max(planes[i].least, deepest);
        }
        ffx_foothold push;
        if (ffx_project_on_planes(planes, s->objection_count, &push) &&
            sqrt(d3_square(push.vector)) <= leash + MAX_LEVERAGE * deepest) {
            s->place = v3_add(s->goal, d3_rounded(push.vector));
            return true;
        }
        if (!(s->margin > 2 * s->grain))
            return false;
        s->margin = max_f(0.5f * s->margin, 2 * s->grain);
    }
}

/* False if no place was found to which nothing objects. */
static bool settle_place(confining *s)
{
    for (;;) {
        const ffx_vec3 goal = s->goal;
        add_room_planes(s);
        const int known = s->objection_count;
        if (s->anchor_count == 0)
            s->path.end = s->place;
        const ffx_box way = way_bounds(s, s->place);
        for (uint32_t cursor = 0, i; ffx_colliders_next(s->colliders, way, &cursor, &i);)
            consult_collider(s, i);
        if (known == MAX_PLANES)
            return false;
        const bool shoved = largest_part(v3_sub(goal, s->goal)) > 0;
        if (s->objection_count == known && !shoved)
            return true;
        if (!satisfy_objections(s))
            return false;

        /* The room has its say first, so that colliders judge a place that could be final. */
        for (int walls = 0; walls < 3; walls++) {
            if (!(ffx_box_distance_squared(s->rules->room, s->place) > s->grain * s->grain))
                break;
            add_room_planes(s);
            if (!satisfy_objections(s))
                return false;
        }
        s->place = ffx_box_nearest(s->rules->room, s->place);
    }
}

/* The last resort */

static int faults_of(confining *s, ffx_vec3 place)
{
    int faults = 0;
    const ffx_box way = way_bounds(s, place);
    for (uint32_t cursor = 0, i; ffx_colliders_next(s->colliders, way, &cursor, &i);) {
        GLOBAL const ffx_posed_shape *posed = &s->colliders->items[i].posed;
        if (!is_near_way(s, &s->colliders->items[i], place))
            continue;
        const bool shell = ffx_posed_is_shell(posed);
        ffx_vec3 spare, anchor = *anchor_for(s, i, &spare);
        objection plane;
        if (solid_hides(s, posed, &anchor, place, &plane))
            faults |= shell ? PASSED_SHELL : PASSED_SOLID;
        const float distance = ffx_posed_distance_within(posed, place, s->grain, NULL);
        if (distance < 0.5f * s->grain)
            faults |= shell ? GRAZES_SHELL : WITHIN_SOLID;
    }
    return faults;
}

typedef struct resort {
    ffx_vec3 place;
    int faults;
} resort;

/* Prefers lesser faults, and then the shorter way from `origin`. */
static void consider_resort(confining *s, resort *best, ffx_vec3 origin, ffx_vec3 place)
{
    place = ffx_box_nearest(s->rules->room, place);
    const int faults = faults_of(s, place);
    if (faults < best->faults ||
        (faults == best->faults && v3_distance(place, origin) < v3_distance(best->place, origin)))
        *best = (resort){place, faults};
}

/* Walks along each axis until it is out of the solids. */
static void escape_solids(confining *s, resort *best)
{
    const ffx_vec3 origin = best->place;
    const float clearance = max_f(s->rules->clearance, s->margin);
    for (int way = 0; way < 2 * s->colliders->items[0].posed.dimensions; way++) {
        float length = 0;
        for (int step = 0; step < MAX_ESCAPE_STEPS; step++) {
            const ffx_vec3 place = v3_add(origin, v3_along(way / 2, way % 2 ? -length : length));
            const float distance =
                ffx_colliders_distance(s->colliders, place, clearance, NULL, NULL);
            if (distance > 0.5f * clearance || !box_contains(s->rules->room, place)) {
                consider_resort(s, best, origin, place);
                break;
            }
            length += max_f(clearance - distance, 0.2f * length);
        }
    }
}

static void choose_least_bad(confining *s)
{
    const ffx_vec3 goal = s->goal;
    resort best = {ffx_box_nearest(s->rules->room, goal), INT32_MAX};
    consider_resort(s, &best, goal, s->place);
    consider_resort(s, &best, goal, s->path.start);
    for (int i = 0; i < s->anchor_count; i++) {
        /* Rounding must not wear away the gap of a particle that is carried for many steps. */
        const ffx_vec3 anchor = s->anchors[i];
        ffx_vec3 normal;
        const float gap = ffx_posed_distance_within(&s->colliders->items[s->anchored[i]].posed,
                                                    anchor, 2 * s->grain, &normal);
        if (gap >= 0 && gap < 2 * s->grain)
            consider_resort(s, &best, goal, v3_add_scaled(anchor, normal, 2 * s->grain - gap));
        consider_resort(s, &best, goal, anchor);
    }
    if (best.faults & WITHIN_SOLID)
        escape_solids(s, &best);
    s->place = best.place;
}

/* Velocity */

static void record_hit(ffx_hits *hits, uint32_t collider, ffx_vec3 point, ffx_vec3 change)
{
    if (!hits || collider == ROOM_PLANE)
        return;
    int at = 0;
    while (at < hits->count && hits->items[at].collider != collider)
        at++;
    if (at == hits->count && at < FFX_MAX_HITS)
        hits->items[hits->count++] = (ffx_hit){.collider = collider, .point = point};
    ffx_hit *hit = &hits->items[min_i(at, FFX_MAX_HITS - 1)];
    hit->velocity_change = v3_add(hit->velocity_change, change);
}

/* The least change after which the particle approaches nothing that it touches. */
static ffx_vec3 stop_approach(const confining *s, bool settled, ffx_vec3 velocity, ffx_hits *hits)
{
    ffx_plane planes[MAX_PLANES];
    uint32_t owners[MAX_PLANES];
    int count = 0;
    ffx_real fastest = 0;
    for (int i = 0; i < s->objection_count; i++) {
        const objection *c = &s->objections[i];
        if (settled &&
            height_over_plane(c, s->place) > margin_of(s, c) * (1 + CLEARANCE_SLACK) + s->grain)
            continue;
        const ffx_vec3 own =
            c->collider == ROOM_PLANE
                ? v3_all(0)
                : ffx_posed_velocity(&s->colliders->items[c->collider].posed, s->place);
        const ffx_precise normal = d3_of(c->normal);
        owners[count] = c->collider;
        planes[count] = (ffx_plane){c->normal, d3_dot(d3_difference(own, velocity), normal)};
        fastest = real_max(planes[count++].least, fastest);
    }

    /* In a squeeze no velocity suits all, so each plane has its way in turn. */
    ffx_foothold change;
    const bool suits_all =
        ffx_project_on_planes(planes, count, &change) &&
        sqrt(d3_square(change.vector)) <= v3_length(velocity) + MAX_LEVERAGE * fastest;
    ffx_precise sum = d3_of(v3_all(0));
    for (int i = 0; i < (suits_all ? change.count : count); i++) {
        const int at = suits_all ? change.planes[i] : i;
        const ffx_precise normal = d3_of(planes[at].normal);
        const ffx_real share =
            suits_all ? change.shares[i] : real_max(planes[at].least - d3_dot(sum, normal), 0);
        sum = d3_add_scaled(sum, normal, share);
        if (share != 0)
            record_hit(hits, owners[at], s->place, d3_rounded(d3_scale(normal, share)));
    }
    return v3_add(velocity, d3_rounded(sum));
}

void ffx_colliders_confine(const ffx_colliders *colliders, const ffx_confinement *rules,
                           ffx_vec3 from, ffx_vec3 *position, ffx_vec3 *velocity, ffx_hits *hits)
{
    confining s; /* Its arrays are not cleared: this runs for every particle near a collider. */
    s.colliders = colliders;
    s.rules = rules;
    s.path = (ffx_path){from, *position};
    s.goal = s.place = *position;
    s.grain = max_f(4e-7f * largest_part(from), max_f(0.01f * rules->clearance, 1e-7f));
    s.margin = max_f(rules->clearance, 2 * s.grain);
    s.objection_count = s.anchor_count = 0;
    if (hits)
        hits->count = 0;

    const bool settled = settle_place(&s);
    if (!settled)
        choose_least_bad(&s);
    *position = s.place;
    if (s.objection_count > 0)
        *velocity = stop_approach(&s, settled, *velocity, hits);
}
