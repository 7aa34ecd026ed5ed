/* Finds where the lines of samples cross the colliders' surfaces. It works in doubles, and in the
 * sample coordinates of the whole grid, so that all lines and bricks agree on every
 * sample's side. */
#include "grid/cut_cells/brick.h"

#include "geometry/facets.h"
#include "math/box.h"

#include <string.h>

/* In samples. Solids grow by this, which closes the seam that rounding leaves where two touch. */
static const double SEAM = 0.0005;
/* In samples. A surface this far outside the domain still covers the domain's wall, and bears the
 * liquid's load. */
static const double WALL_TOLERANCE = 0.02;

ffx_box ffx_brick_bounds(const ffx_grid_frame *frame, const int32_t corner[3], int elements)
{
    float ends[2][3];
    for (int axis = 0; axis < 3; axis++) {
        ends[0][axis] = ffx_grid_world(frame, axis, FIRST_CELL + corner[axis] + 0.3);
        ends[1][axis] = ffx_grid_world(frame, axis, FIRST_CELL + corner[axis] + elements + 0.7);
    }
    return (ffx_box){v3(ends[0][0], ends[0][1], ends[0][2]),
                     v3(ends[1][0], ends[1][1], ends[1][2])};
}

void ffx_crossings_begin(ffx_crossings *brick, const ffx_grid_frame *frame, const int32_t corner[3])
{
    brick->frame = frame;
    brick->cut = 0;
    brick->buried = false;
    memset(brick->solid, 0, sizeof brick->solid);
    for (int axis = 0; axis < 3; axis++) {
        brick->first[axis] = SAMPLES * corner[axis];
        brick->least[axis] = max_i(brick->first[axis], axis < frame->dimensions ? FIRST_SAMPLE : 0);
        brick->most[axis] =
            min_i(brick->first[axis] + BRICK_SAMPLES - 1, frame->axes[axis].last_sample);
    }
}

/* Where one line of samples crosses a surface. */
typedef struct crossing {
    int axis;
    int32_t line[3]; /* The line's sample coordinates along the two other axes. */
    double at;       /* Along `axis`, in samples. */
    ffx_vec3 normal; /* The surface's unit normal, which points out of a solid. */
    bool shell;
    ffx_holes *holes; /* NULL unless the surface is a solid mesh that is not closed. */
    uint32_t collider;
} crossing;

static void block_link(ffx_crossings *brick, const crossing *c, int32_t sample, int side)
{
    int32_t at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] = (axis == c->axis ? sample : c->line[axis]) - brick->first[axis];
    const int element = (at[0] >> 2) + (at[1] >> 2) * BRICK + (at[2] >> 2) * BRICK * BRICK;
    const int bit = (at[0] & 3) + (at[1] & 3) * SAMPLES + (at[2] & 3) * SAMPLES * SAMPLES;
    if (!(brick->cut >> element & 1))
        memset(brick->blocked[element], 0, sizeof brick->blocked[element]);
    brick->cut |= UINT64_C(1) << element;

    uint64_t *blocked = &brick->blocked[element][2 * c->axis + side];
    ffx_link_hit *hit = &brick->hits[element][2 * c->axis + side][bit];
    const float distance = (float)fabs(c->at - sample);
    if (*blocked >> bit & 1 && hit->distance <= distance)
        return;
    *blocked |= UINT64_C(1) << bit;
    *hit =
        (ffx_link_hit){distance,
                       {(int16_t)(UNIT_NORMAL * c->normal.x), (int16_t)(UNIT_NORMAL * c->normal.y),
                        (int16_t)(UNIT_NORMAL * c->normal.z)},
                       !c->shell && (v3_get(c->normal, c->axis) > 0) == (side == UPPER),
                       c->collider};
}

static int32_t floor_of(double value)
{
    const int32_t whole = (int32_t)value;
    return whole - (whole > value);
}

static void add_crossing(ffx_crossings *brick, const crossing *c)
{
    const int32_t least = brick->least[c->axis], most = brick->most[c->axis];
    const double wall = WALL_SAMPLE + SAMPLES * (double)brick->frame->axes[c->axis].extent;
    if (!(c->at >= least - 1 && c->at < most + 1 && c->at >= WALL_SAMPLE - WALL_TOLERANCE &&
          c->at <= wall + WALL_TOLERANCE))
        return;
    const int32_t below = floor_of(c->at);
    if (below >= least)
        block_link(brick, c, below, UPPER);
    if (below < most)
        block_link(brick, c, below + 1, LOWER);
}

/* The transform from a shape's frame, with the origin at its geometry's centre, to samples. */
typedef struct sample_transform {
    ffx_precise axes[3], origin;
    double scale; /* Samples per metre. */
} sample_transform;

static sample_transform transform_of(const ffx_grid_frame *frame, const ffx_posed_shape *posed,
                                     ffx_vec3 centre)
{
    sample_transform transform = {.scale = SAMPLES / (double)frame->cell_size};
    ffx_precise world = d3_of(posed->position);
    for (int axis = 0; axis < 3; axis++) {
        transform.axes[axis] = d3_of(posed->axes[axis]);
        world = d3_add_scaled(world, transform.axes[axis], v3_get(centre, axis));
    }
    double origin[3];
    d3_store(origin, world);
    for (int axis = 0; axis < 3; axis++)
        origin[axis] = axis < frame->dimensions
                           ? (origin[axis] - frame->axes[axis].origin) * transform.scale +
                                 WALL_SAMPLE - OFF_GRID[axis]
                           : origin[axis] * transform.scale;
    transform.origin = d3_load(origin);
    return transform;
}

/* Convex solids. Lengths are in samples. */

/* The part of the line start + t direction that lies in a solid, and the normals at its ends. */
typedef struct chord {
    double ends[2];
    ffx_precise normals[2];
} chord;

typedef struct ray {
    ffx_precise start, direction;
} ray;

static const chord WHOLE_LINE = {.ends = {-INFINITY, INFINITY}};
static const chord NO_CHORD = {.ends = {INFINITY, -INFINITY}};

static void clip_to_slab(chord *c, ray line, ffx_precise normal, double least, double most)
{
    const double height = d3_dot(line.start, normal), rise = d3_dot(line.direction, normal);
    if (rise == 0) {
        *c = height < least || height > most ? NO_CHORD : *c;
        return;
    }
    const double enter = ((rise > 0 ? least : most) - height) / rise;
    const double leave = ((rise > 0 ? most : least) - height) / rise;
    if (enter > c->ends[0]) {
        c->ends[0] = enter;
        c->normals[0] = d3_scale(normal, rise > 0 ? -1 : 1);
    }
    if (leave < c->ends[1]) {
        c->ends[1] = leave;
        c->normals[1] = d3_scale(normal, rise > 0 ? 1 : -1);
    }
}

static chord chord_of_ball(ray line, double radius)
{
    const double speed = d3_square(line.direction);
    if (speed < 1e-20)
        return d3_square(line.start) < radius * radius ? WHOLE_LINE : NO_CHORD;
    const double middle = -d3_dot(line.start, line.direction) / speed;
    const double depth =
        radius * radius - d3_square(d3_add_scaled(line.start, line.direction, middle));
    if (depth <= 0)
        return NO_CHORD;
    const double half = sqrt(depth / speed);
    chord c = {.ends = {middle - half, middle + half}};
    for (int end = 0; end < 2; end++)
        c.normals[end] = d3_add_scaled(line.start, line.direction, c.ends[end]);
    return c;
}

static chord chord_of_cylinder(ray line, ffx_precise axis, double half_length, double radius)
{
    const ray across = {d3_add_scaled(line.start, axis, -d3_dot(line.start, axis)),
                        d3_add_scaled(line.direction, axis, -d3_dot(line.direction, axis))};
    chord c = chord_of_ball(across, radius);
    clip_to_slab(&c, line, axis, -half_length, half_length);
    return c.ends[0] < c.ends[1] ? c : NO_CHORD;
}

static chord chord_of_capsule(ray line, ffx_precise axis, double half_length, double radius)
{
    if (half_length == 0)
        return chord_of_ball(line, radius);
    chord c = chord_of_cylinder(line, axis, half_length, radius);
    for (int sign = -1; sign <= 1; sign += 2) {
        const ray shifted = {d3_add_scaled(line.start, axis, sign * half_length), line.direction};
        const chord ball = chord_of_ball(shifted, radius);
        for (int end = 0; end < 2; end++) {
            if (end ? ball.ends[1] > c.ends[1] : ball.ends[0] < c.ends[0]) {
                c.ends[end] = ball.ends[end];
                c.normals[end] = ball.normals[end];
            }
        }
    }
    return c;
}

static chord chord_of(const ffx_posed_shape *posed, double scale, ray line)
{
    const ffx_shape_geometry *geometry = posed->geometry;
    const ffx_precise axis = d3_of(geometry->axis);
    const double half_length = geometry->half_length * scale,
                 radius = geometry->radius * scale + SEAM;
    chord c = WHOLE_LINE;
    switch (geometry->kind) {
    case FFX_SHAPE_CAPSULE:
        return chord_of_capsule(line, axis, half_length, radius);
    case FFX_SHAPE_CYLINDER:
        return chord_of_cylinder(line, axis, half_length + SEAM, radius);
    case FFX_SHAPE_HALF_SPACE:
        clip_to_slab(&c, line, axis, -INFINITY, SEAM);
        return c;
    default:
        for (int n = 0; n < posed->dimensions; n++) {
            const double half = v3_get(geometry->half_size, n) * scale + SEAM;
            clip_to_slab(&c, line, d3_of(v3_along(n, 1)), -half, half);
        }
        return c;
    }
}

static ffx_precise turn_to_solid(const sample_transform *transform, ffx_precise v)
{
    return (ffx_precise){d3_dot(v, transform->axes[0]), d3_dot(v, transform->axes[1]),
                         d3_dot(v, transform->axes[2])};
}

static ffx_vec3 unit_in_scene(const ffx_posed_shape *posed, ffx_vec3 normal)
{
    return v3_unit(v3(normal.x, normal.y, posed->dimensions == 3 ? normal.z : 0));
}

/* Marks as solid the samples of a line along x that lie on a chord. */
static void mark_solid(ffx_crossings *brick, const int32_t line[3], const chord *c)
{
    const double first = brick->first[0];
    const int from = (int)ceil(real_min(real_max(c->ends[0] - first, 0), BRICK_SAMPLES));
    const int to = (int)ceil(real_min(real_max(c->ends[1] - first, 0), BRICK_SAMPLES));
    const int y = line[1] - brick->first[1], z = line[2] - brick->first[2];
    const uint64_t samples = from < to ? (1u << to) - (1u << from) : 0;
    for (int x = 0; x < BRICK; x++)
        brick->solid[x + BRICK * ((y >> 2) + BRICK * (z >> 2))] |=
            (samples >> SAMPLES * x & 15) << SAMPLES * ((y & 3) + SAMPLES * (z & 3));
}

static void cross_convex(ffx_crossings *brick, const ffx_posed_shape *posed, crossing *c)
{
    const sample_transform transform = transform_of(brick->frame, posed, posed->geometry->center);
    const int axis = c->axis, u = (axis + 1) % 3, v = (axis + 2) % 3;
    const ffx_precise direction = turn_to_solid(&transform, d3_of(v3_along(axis, 1)));
    for (c->line[v] = brick->least[v]; c->line[v] <= brick->most[v]; c->line[v]++) {
        for (c->line[u] = brick->least[u]; c->line[u] <= brick->most[u]; c->line[u]++) {
            double start[3] = {0};
            start[u] = c->line[u];
            start[v] = c->line[v];
            const ffx_precise offset = d3_add_scaled(d3_load(start), transform.origin, -1);
            const chord found = chord_of(posed, transform.scale,
                                         (ray){turn_to_solid(&transform, offset), direction});
            if (axis == 0)
                mark_solid(brick, c->line, &found);
            for (int end = 0; end < 2 && found.ends[0] < found.ends[1]; end++) {
                c->at = found.ends[end];
                if (!(c->at >= brick->least[axis] - 1 && c->at < brick->most[axis] + 1))
                    continue;
                c->normal = unit_in_scene(
                    posed, ffx_posed_rotate_to_world(posed, d3_rounded(found.normals[end])));
                add_crossing(brick, c);
            }
        }
    }
}

/* Meshes */

/* Adds a crossing unless its line lies outside the brick. The search for holes also visits such
 * lines. */
static void add_if_in_brick(ffx_crossings *brick, const crossing *c)
{
    const int u = (c->axis + 1) % 3, v = (c->axis + 2) % 3;
    if (c->line[u] >= brick->least[u] && c->line[u] <= brick->most[u] &&
        c->line[v] >= brick->least[v] && c->line[v] <= brick->most[v])
        add_crossing(brick, c);
}

static void record_for_holes(const crossing *c)
{
    if (c->at >= c->holes->least[c->axis] && c->at < c->holes->most[c->axis]) {
        int32_t sample[3] = {c->line[0], c->line[1], c->line[2]};
        sample[c->axis] = floor_of(c->at);
        ffx_holes_note_facet(c->holes, sample, c->axis, v3_get(c->normal, c->axis) > 0);
    }
}

/* Adds the crossings of one triangle with the lines along `c->axis`. Two triangles compute the same
 * products for their common edge, so no line slips between them. */
static void cross_facet(ffx_crossings *brick, double corners[3][3], const int32_t least[3],
                        const int32_t most[3], const ffx_posed_shape *posed, crossing *c)
{
    const int axis = c->axis, u = (axis + 1) % 3, v = (axis + 2) % 3;
    for (c->line[v] = least[v]; c->line[v] <= most[v]; c->line[v]++) {
        for (c->line[u] = least[u]; c->line[u] <= most[u]; c->line[u]++) {
            double x[3], y[3];
            for (int n = 0; n < 3; n++) {
                x[n] = corners[n][u] - c->line[u];
                y[n] = corners[n][v] - c->line[v];
            }
            const double w0 = x[1] * y[2] - x[2] * y[1], w1 = x[2] * y[0] - x[0] * y[2],
                         w2 = x[0] * y[1] - x[1] * y[0];
            if (((w0 < 0) | (w1 < 0) | (w2 < 0)) == ((w0 > 0) | (w1 > 0) | (w2 > 0)))
                continue;
            c->at = (w0 * corners[0][axis] + w1 * corners[1][axis] + w2 * corners[2][axis]) /
                    (w0 + w1 + w2);
            if (v3_dot(c->normal, c->normal) == 0) {
                const ffx_precise first = d3_load(corners[0]);
                const ffx_precise normal = d3_cross(d3_add_scaled(d3_load(corners[1]), first, -1),
                                                    d3_add_scaled(d3_load(corners[2]), first, -1));
                c->normal = unit_in_scene(posed, d3_rounded(normal));
            }
            if (c->holes) {
                record_for_holes(c);
                add_if_in_brick(brick, c);
            } else {
                add_crossing(brick, c);
            }
        }
    }
}

static ffx_holes *begin_holes(ffx_crossings *brick, const ffx_posed_shape *posed)
{
    const ffx_grid_frame *frame = brick->frame;
    ffx_holes *holes = &brick->holes;
    float origin[3] = {0};
    holes->least[2] = holes->most[2] = 0;
    for (int axis = 0; axis < frame->dimensions; axis++) {
        holes->least[axis] = max_i(brick->first[axis] - SAMPLES, FIRST_SAMPLE);
        holes->most[axis] =
            min_i(brick->first[axis] + BRICK_SAMPLES + SAMPLES, frame->axes[axis].last_sample);
        const double cells = (holes->least[axis] - WALL_SAMPLE + OFF_GRID[axis]) / SAMPLES;
        origin[axis] = ffx_grid_world(frame, axis, FIRST_CELL + cells);
    }
    holes->posed = posed;
    holes->origin = v3(origin[0], origin[1], origin[2]);
    holes->step = frame->cell_size / SAMPLES;
    ffx_holes_begin(holes);
    return holes;
}

static void cross_holes(ffx_crossings *brick, crossing *c)
{
    ffx_holes *holes = c->holes;
    for (size_t n = ffx_holes_find(holes); n < holes->link_count; n++) {
        c->axis = ffx_holes_locate(holes, holes->links[n], c->line);
        c->at = c->line[c->axis] + 0.5;
        c->normal = v3_along(c->axis, holes->exits[holes->links[n]]);
        add_if_in_brick(brick, c);
    }
}

static void cross_mesh(ffx_crossings *brick, ffx_box bounds, const ffx_posed_shape *posed,
                       crossing *c)
{
    const ffx_facets mesh = ffx_posed_facets(posed);
    const sample_transform transform = transform_of(brick->frame, posed, mesh.centre);
    const double scale = transform.scale * mesh.unit;
    const int32_t *first = brick->least, *last = brick->most;
    if (!c->shell && !mesh.oriented->closed) {
        c->holes = begin_holes(brick, posed);
        first = c->holes->least;
        last = c->holes->most;
        bounds = box_expand(bounds, brick->frame->cell_size);
    }
    ffx_box region = box_empty();
    for (int corner = 0; corner < 8; corner++)
        region =
            box_include(region, ffx_facets_from_world(mesh, posed, ffx_box_corner(bounds, corner)));
    region = box_expand(region, 0.01f * brick->frame->cell_size / mesh.unit);

    for (uint32_t cursor = 0, item; ffx_bvh_next(&mesh.oriented->bvh, region, &cursor, &item);) {
        double corners[3][3];
        for (int n = 0; n < 3; n++) {
            const ffx_vec3 corner = mesh.oriented->facets[item].corners[n];
            ffx_precise point =
                d3_add_scaled(transform.origin, transform.axes[0], scale * corner.x);
            point = d3_add_scaled(point, transform.axes[1], scale * corner.y);
            d3_store(corners[n], d3_add_scaled(point, transform.axes[2], scale * corner.z));
        }
        int32_t least[3], most[3];
        for (int axis = 0; axis < 3; axis++) {
            const double low =
                real_min(real_min(corners[0][axis], corners[1][axis]), corners[2][axis]);
            const double high =
                real_max(real_max(corners[0][axis], corners[1][axis]), corners[2][axis]);
            least[axis] = -floor_of(-real_min(real_max(low, first[axis]), last[axis] + 1));
            most[axis] = floor_of(real_max(real_min(high, last[axis]), first[axis] - 1));
        }
        c->normal = v3_all(0);
        for (c->axis = 0; c->axis < posed->dimensions; c->axis++)
            cross_facet(brick, corners, least, most, posed, c);
    }
    if (c->holes)
        cross_holes(brick, c);
}

void ffx_crossings_add(ffx_crossings *brick, ffx_box bounds, const ffx_posed_shape *posed,
                       uint32_t collider)
{
    crossing c = {.shell = ffx_posed_is_shell(posed), .collider = collider};
    if (posed->geometry->kind == FFX_SHAPE_MESH) {
        cross_mesh(brick, bounds, posed, &c);
        return;
    }
    const float distance = ffx_posed_distance(posed, ffx_box_center(bounds), NULL);
    const float radius = v3_length(ffx_box_size(bounds)) / 2;
    brick->buried |= distance < -radius;
    if (distance <= radius && !brick->buried)
        for (c.axis = 0; c.axis < posed->dimensions; c.axis++)
            cross_convex(brick, posed, &c);
}
