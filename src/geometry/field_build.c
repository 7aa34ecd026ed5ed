#include "core/memory.h"
#include "core/parallel.h"
#include "geometry/box.h"
#include "geometry/field.h"
#include "geometry/mesh.h"

/* In cells. */
#define MARGIN 8.0f /* The grid reaches at least this far beyond the mesh. */
#define BAND 2.0f   /* Whatever is this near the surface lies in a brick with nodes. */

/* The normals at a cube's corners agree if their mean is this long: within about 14 and 2 degrees
 * of it. Interpolation is then out by about a tenth of a cell at the most. */
#define SMOOTH_CELL 0.97f
#define FLAT_BRICK 0.9995f

enum {
    SIDE = FFX_FIELD_SIDE,
    BRICK = FFX_FIELD_BRICK
};

_Static_assert((int)SIDE <= (int)FFX_HULL_MAX_SIDE, "a brick's nodes are classified together");

typedef struct builder {
    ffx_context *context;
    ffx_field *field;
    ffx_vec3 *vertices; /* In cells. */
    ffx_vec3 *normals;  /* At the bricks' corners. */
} builder;

static ffx_status measure_bounds(const ffx_mesh *mesh, ffx_box *bounds)
{
    *bounds = box_empty();
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const ffx_triangle t = mesh->triangles[i];
        const ffx_facet facet = {{mesh->vertices[t.a], mesh->vertices[t.b], mesh->vertices[t.c]}};
        *bounds = box_union(*bounds, ffx_facet_bounds(&facet));
    }
    const ffx_vec3 size = ffx_box_size(*bounds);
    if (!(min_f(size.x, min_f(size.y, size.z)) > 1 / FFX_MAX_MAGNITUDE))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "mesh encloses no volume: its %zu triangles lie in one plane; give it a "
                        "thickness",
                        mesh->triangle_count);
    return FFX_OK;
}

static void lay_out_grid(ffx_field *field, ffx_box bounds, int resolution)
{
    const ffx_vec3 metres = ffx_box_size(bounds);
    field->cell_size = max_f(metres.x, max_f(metres.y, metres.z)) / (float)resolution;
    field->cells_per_metre = 1 / field->cell_size;
    const ffx_vec3 cells = v3_scale(metres, field->cells_per_metre);
    for (int axis = 0; axis < 3; axis++)
        field->size[axis] = (int)ceilf((v3_get(cells, axis) + 2 * MARGIN + 1) / BRICK);

    /* Off centre, so that the faces and planes of symmetry of a model do not fall on nodes. */
    const float shift = 0.37f;
    const ffx_vec3 half_grid =
        v3_scale(v3(field->size[0], field->size[1], field->size[2]), 0.5f * BRICK);
    field->center = v3_add(half_grid, v3_all(shift));
    field->margins = v3_sub(v3_add_scaled(half_grid, cells, -0.5f), v3_all(shift + 0.01f));
}

static ffx_status build_hull(builder *b, const ffx_mesh *mesh, ffx_box bounds)
{
    ffx_field *field = b->field;
    const ffx_vec3 center = ffx_box_center(bounds);
    FFX_TRY(FFX_RESERVE(b->context, b->vertices, mesh->vertex_count));
    for (size_t i = 0; i < mesh->vertex_count; i++)
        b->vertices[i] =
            v3_add_scaled(field->center, v3_sub(mesh->vertices[i], center), field->cells_per_metre);
    FFX_TRY(ffx_hull_build(b->context, &field->hull, b->vertices, mesh->vertex_count,
                           mesh->triangles, mesh->triangle_count));
    return ffx_hull_trim(b->context, &field->hull, &field->exposed);
}

/* `guess` carries the nearest facet from one point to its neighbour. */
static float measure(const ffx_field *field, ffx_vec3 point, bool inside, uint32_t *guess,
                     ffx_vec3 *normal)
{
    const ffx_hull *surface = ffx_field_surface(field);
    const ffx_nearest nearest = ffx_bvh_nearest(&surface->bvh, surface->facets, point, *guess);
    *guess = nearest.item;
    *normal = ffx_field_normal(field, nearest, inside);
    return inside ? -v3_length(nearest.offset) : v3_length(nearest.offset);
}

static ffx_status measure_corners(builder *b)
{
    ffx_field *field = b->field;
    const size_t row = field->size[0] + 1, columns = field->size[1] + 1;
    const size_t rows = columns * (field->size[2] + 1);
    FFX_TRY(FFX_RESERVE(b->context, field->corners, row * rows));
    FFX_TRY(FFX_RESERVE(b->context, b->normals, row * rows));

    FFX_PARALLEL_TASKS(b->context, row * rows)
    for (size_t r = 0; r < rows; r++) {
        const size_t j = r % columns, k = r / columns;
        uint32_t guess = FFX_BVH_NONE;
        for (size_t i = 0; i < row; i++) {
            const ffx_vec3 point = v3_scale(v3(i, j, k), BRICK);
            field->corners[r * row + i] =
                measure(field, point, ffx_hull_contains(&field->hull, point), &guess,
                        &b->normals[r * row + i]);
        }
    }
    return FFX_OK;
}

typedef struct cube_summary {
    float nearest;   /* The least distance of a corner from the surface. */
    float agreement; /* The length of the corners' mean normal. */
} cube_summary;

static cube_summary summarise(const float *distances, const ffx_vec3 *normals, size_t first,
                              size_t row, size_t slice)
{
    float nearest = INFINITY;
    ffx_vec3 sum = v3_all(0);
    for (size_t corner = 0; corner < 8; corner++) {
        const size_t at = first + (corner & 1) + (corner >> 1 & 1) * row + (corner >> 2) * slice;
        nearest = min_f(nearest, fabsf(distances[at]));
        sum = v3_add(sum, normals[at]);
    }
    return (cube_summary){nearest, v3_length(sum) / 8};
}

static size_t brick_count(const ffx_field *field)
{
    return (size_t)field->size[0] * field->size[1] * field->size[2];
}

static ffx_vec3 brick_origin(const ffx_field *field, size_t brick)
{
    const size_t row = brick / field->size[0], slice = row / field->size[1];
    return v3_scale(v3(brick % field->size[0], row % field->size[1], slice), BRICK);
}

/* 0 if the brick needs nodes, or else its slot. */
static uint32_t classify_brick(const builder *b, size_t brick)
{
    const ffx_field *field = b->field;
    const ffx_vec3 origin = brick_origin(field, brick);
    const size_t row = field->size[0] + 1, slice = row * (field->size[1] + 1);
    const size_t first =
        ((size_t)origin.z * slice + (size_t)origin.y * row + (size_t)origin.x) / BRICK;
    const cube_summary corners = summarise(field->corners, b->normals, first, row, slice);

    const float half_diagonal = 0.5f * sqrtf(3) * BRICK;
    if (corners.nearest < BAND + half_diagonal) {
        uint32_t guess = FFX_BVH_NONE;
        ffx_vec3 normal;
        const ffx_vec3 center = v3_add(origin, v3_all(0.5f * BRICK));
        if (measure(field, center, false, &guess, &normal) < BAND + half_diagonal)
            return 0;
    }
    return corners.agreement > FLAT_BRICK ? FFX_FIELD_FLAT : FFX_FIELD_CURVED;
}

static ffx_status choose_bricks(builder *b)
{
    ffx_field *field = b->field;
    const size_t count = brick_count(field);
    FFX_TRY(FFX_RESERVE(b->context, field->slots, count));
    FFX_PARALLEL_FOR(b->context, count)
    for (size_t brick = 0; brick < count; brick++)
        field->slots[brick] = classify_brick(b, brick);

    uint32_t used = 0;
    for (size_t brick = 0; brick < count; brick++)
        if (field->slots[brick] == 0)
            field->slots[brick] = used++;
    field->bricks = ffx_allocate(b->context, used, sizeof *field->bricks);
    return field->bricks ? FFX_OK : FFX_ERROR_MEMORY;
}

static void fill_brick(const ffx_field *field, ffx_vec3 origin, ffx_field_brick *brick)
{
    bool inside[FFX_FIELD_NODES];
    ffx_vec3 normals[FFX_FIELD_NODES];
    ffx_hull_contains_cube(&field->hull, origin, 1, SIDE, inside);
    uint32_t guess = FFX_BVH_NONE;
    for (int node = 0; node < FFX_FIELD_NODES; node++) {
        const int i = node % SIDE, j = node / SIDE % SIDE, k = node / (SIDE * SIDE);
        brick->distances[node] =
            measure(field, v3_add(origin, v3(i, j, k)), inside[node], &guess, &normals[node]);
    }

    /* The surface cannot pass through a cell whose corners are all a whole cell from it. */
    for (int cell = 0; cell < BRICK * BRICK * BRICK; cell++) {
        const int i = cell % BRICK, j = cell / BRICK % BRICK, k = cell / (BRICK * BRICK);
        const cube_summary corners =
            summarise(brick->distances, normals, (k * SIDE + j) * SIDE + i, SIDE, SIDE * SIDE);
        if (corners.nearest < 1 && corners.agreement < SMOOTH_CELL)
            brick->exact_cells |= (uint64_t)1 << cell;
    }
}

static void fill_bricks(const builder *b)
{
    const ffx_field *field = b->field;
    const size_t count = brick_count(field);
    FFX_PARALLEL_TASKS(b->context, count * FFX_FIELD_NODES)
    for (size_t brick = 0; brick < count; brick++)
        if (field->slots[brick] < FFX_FIELD_CURVED)
            fill_brick(field, brick_origin(field, brick), &field->bricks[field->slots[brick]]);
}

static ffx_status build(builder *b, const ffx_mesh *mesh, int resolution, ffx_box bounds)
{
    lay_out_grid(b->field, bounds, resolution);
    FFX_TRY(build_hull(b, mesh, bounds));
    FFX_TRY(measure_corners(b));
    FFX_TRY(choose_bricks(b));
    fill_bricks(b);
    return FFX_OK;
}

ffx_status ffx_field_create(ffx_context *context, const ffx_mesh *mesh, int resolution,
                            ffx_box *bounds, ffx_field **field)
{
    FFX_TRY(measure_bounds(mesh, bounds));
    builder b = {.context = context, .field = ffx_allocate(context, 1, sizeof(ffx_field))};
    if (!b.field)
        return FFX_ERROR_MEMORY;
    const ffx_status status = build(&b, mesh, resolution, *bounds);
    ffx_free(b.vertices);
    ffx_free(b.normals);
    if (status == FFX_OK)
        *field = b.field;
    else
        ffx_field_destroy(b.field);
    return status;
}

void ffx_field_destroy(ffx_field *field)
{
    if (!field)
        return;
    ffx_free(field->corners);
    ffx_free(field->slots);
    ffx_free(field->bricks);
    ffx_hull_free(&field->hull);
    ffx_hull_free(&field->exposed);
    ffx_free(field);
}
