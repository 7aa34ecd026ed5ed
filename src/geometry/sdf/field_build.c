/* Builds the signed distance field of field.h in three passes: the corners of all bricks, the
 * choice of bricks that need nodes, and those nodes. */
#include "core/memory.h"
#include "exec/parallel.h"
#include "geometry/mesh.h"
#include "geometry/sdf/field.h"
#include "math/box.h"

#define MARGIN 8.0f /* The grid reaches at least this many cells beyond the mesh. */
#define BAND 2.0f   /* A point within this many cells of the surface is in a brick with nodes. */

/* A cell is smooth, and a brick flat, if the mean of the unit normals at its corners is this long.
 * They then lie within about 14 and 2 degrees of the mean, and interpolation is out by about a
 * tenth of a cell at the most. */
#define SMOOTH_CELL 0.97f
#define FLAT_BRICK 0.9995f

/* A brick gets nodes if, at its centre, the lower bound from its corners is less than this share of
 * the true distance. */
#define USEFUL_BOUND 0.8f

enum {
    SIDE = FFX_FIELD_SIDE,
    BRICK = FFX_FIELD_BRICK,
    BATCH = 4096 /* Bricks between reports of progress. */
};

_Static_assert((int)SIDE <= (int)FFX_ORIENTED_MESH_MAX_SIDE,
               "a brick's nodes are classified together");

typedef struct builder {
    ffx_context *context;
    ffx_field *field;
    ffx_vec3 *vertices; /* In cells. */
    ffx_vec3 *normals;  /* At the bricks' corners. */
    size_t batch_start; /* The item that is task 0 of the present batch. */
} builder;

static ffx_status measure_bounds(const ffx_mesh *mesh, ffx_box *bounds)
{
    *bounds = box_empty();
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const ffx_facet facet = ffx_facet_of(mesh->vertices, mesh->triangles[i]);
        *bounds = box_union(*bounds, ffx_facet_bounds(&facet));
    }
    const ffx_vec3 size = ffx_box_size(*bounds);
    if (!(min_f(size.x, min_f(size.y, size.z)) > 1 / FFX_MAX_MAGNITUDE))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "mesh encloses no volume: its %zu triangles lie in one plane; give it a "
                        "thickness, or make it a shell",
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

    /* The mesh lies off centre, so that its faces and diagonals do not fall on nodes. */
    const ffx_vec3 shift = {0.37f, 0.231f, 0.113f};
    const ffx_vec3 half_grid =
        v3_scale(v3(field->size[0], field->size[1], field->size[2]), 0.5f * BRICK);
    field->center = v3_add(half_grid, shift);
    field->half_size = v3_scale(cells, 0.5f);
}

/* `mouth` is that of ffx_oriented_mesh_build, in cells. */
static ffx_status build_oriented_mesh(builder *b, const ffx_mesh *mesh, ffx_box bounds,
                                      float *mouth)
{
    ffx_field *field = b->field;
    const ffx_vec3 center = ffx_box_center(bounds);
    FFX_TRY(FFX_RESERVE(b->context, b->vertices, mesh->vertex_count));
    for (size_t i = 0; i < mesh->vertex_count; i++)
        b->vertices[i] =
            v3_add_scaled(field->center, v3_sub(mesh->vertices[i], center), field->cells_per_metre);
    return ffx_oriented_mesh_build(b->context, &field->oriented, b->vertices, mesh->vertex_count,
                                   mesh->triangles, mesh->triangle_count, mouth);
}

/* Finds the signed distances and normals of points that lie close together, at most a brick's
 * worth. */
static void measure_points(const builder *b, const ffx_vec3 *points, const bool *inside,
                           size_t count, float *distances, ffx_vec3 *normals)
{
    const ffx_oriented_mesh *surface = ffx_field_surface(b->field);
    uint32_t items[FFX_FIELD_NODES];
    FFX_DISPATCH(b->context, ffx_bvh_nearest_items)
    (&surface->bvh, surface->facets, points, count, items);
    for (size_t i = 0; i < count; i++) {
        const ffx_nearest nearest = {items[i],
                                     ffx_facet_offset(&surface->facets[items[i]], points[i])};
        distances[i] = inside[i] ? -v3_length(nearest.offset) : v3_length(nearest.offset);
        normals[i] = ffx_field_normal(b->field, nearest, inside[i]);
    }
}

/* One of the three passes of a build: `task` runs on `count` items, each worth `item_work`. */
typedef struct build_pass {
    int number;
    void (*task)(const void *job, size_t index, size_t worker);
    size_t count, batch_size, item_work;
} build_pass;

/* Runs a pass in batches, and reports the progress between them, where the caller may cancel. */
static ffx_status run_pass(builder *b, build_pass pass)
{
    for (size_t first = 0; first < pass.count; first += pass.batch_size) {
        const double done = (double)first / (double)pass.count;
        FFX_TRY(ffx_report_progress(b->context, (pass.number + done) / 3));
        const size_t size = min_z(pass.batch_size, pass.count - first);
        b->batch_start = first;
        ffx_parallel_tasks(b->context, size, size * pass.item_work, pass.task, b);
    }
    return FFX_OK;
}

/* Measures the distances and normals of one row of brick corners along x. */
static void measure_corner_row(const void *job, size_t index, size_t worker)
{
    (void)worker;
    const builder *b = job;
    ffx_field *field = b->field;
    const size_t row = field->size[0] + 1, columns = field->size[1] + 1;
    const size_t r = b->batch_start + index, j = r % columns, k = r / columns;
    for (size_t first = 0; first < row; first += FFX_GROUP) {
        const size_t count = min_z(FFX_GROUP, row - first), at = r * row + first;
        ffx_vec3 points[FFX_GROUP];
        bool inside[FFX_GROUP];
        for (size_t i = 0; i < count; i++) {
            points[i] = v3_scale(v3(first + i, j, k), BRICK);
            inside[i] = ffx_oriented_mesh_contains(&field->oriented, points[i]);
        }
        measure_points(b, points, inside, count, &field->corners[at], &b->normals[at]);
    }
}

static ffx_status measure_corners(builder *b)
{
    ffx_field *field = b->field;
    const size_t row = field->size[0] + 1, rows = (field->size[1] + 1) * (field->size[2] + 1);
    FFX_TRY(FFX_RESERVE(b->context, field->corners, row * rows));
    FFX_TRY(FFX_RESERVE(b->context, b->normals, row * rows));
    return run_pass(b, (build_pass){0, measure_corner_row, rows, BATCH / row + 1, row});
}

typedef struct cube_summary {
    float nearest;     /* The least distance of a corner from the surface. */
    float agreement;   /* The length of the corners' mean normal. */
    float mean_square; /* Of the corners' distances. */
} cube_summary;

static cube_summary summarise(const float *distances, const ffx_vec3 *normals, size_t first,
                              size_t row, size_t slice)
{
    float nearest = INFINITY, squares = 0;
    ffx_vec3 sum = v3_all(0);
    for (size_t corner = 0; corner < 8; corner++) {
        const size_t at = first + (corner & 1) + (corner >> 1 & 1) * row + (corner >> 2) * slice;
        nearest = min_f(nearest, fabsf(distances[at]));
        squares += distances[at] * distances[at];
        sum = v3_add(sum, normals[at]);
    }
    return (cube_summary){nearest, v3_length(sum) / 8, squares / 8};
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

/* Returns 0 if the brick needs nodes, or else FFX_FIELD_FLAT or FFX_FIELD_CURVED. */
static uint32_t classify_brick(const builder *b, size_t brick)
{
    const ffx_field *field = b->field;
    const ffx_vec3 origin = brick_origin(field, brick);
    const size_t row = field->size[0] + 1, slice = row * (field->size[1] + 1);
    const size_t first =
        ((size_t)origin.z * slice + (size_t)origin.y * row + (size_t)origin.x) / BRICK;
    const cube_summary corners = summarise(field->corners, b->normals, first, row, slice);

    const float half_diagonal = 0.5f * sqrtf(3) * BRICK;
    const uint32_t slot = corners.agreement > FLAT_BRICK ? FFX_FIELD_FLAT : FFX_FIELD_CURVED;
    if (corners.nearest > 2 * BRICK)
        return slot;

    const ffx_oriented_mesh *surface = ffx_field_surface(field);
    const ffx_vec3 center = v3_add(origin, v3_all(0.5f * BRICK));
    const float distance =
        v3_length(ffx_bvh_nearest(&surface->bvh, surface->facets, center).offset);
    const float bound = sqrtf(max_f(corners.mean_square - half_diagonal * half_diagonal, 0));
    return distance < BAND + half_diagonal || bound < USEFUL_BOUND * distance ? 0 : slot;
}

/* Sets the slots of one row of bricks along x. */
static void classify_brick_row(const void *job, size_t index, size_t worker)
{
    (void)worker;
    const builder *b = job;
    const size_t row = b->field->size[0], first = (b->batch_start + index) * row;
    for (size_t brick = first; brick < first + row; brick++)
        b->field->slots[brick] = classify_brick(b, brick);
}

static ffx_status choose_bricks(builder *b)
{
    ffx_field *field = b->field;
    const size_t count = brick_count(field), row = field->size[0];
    FFX_TRY(FFX_RESERVE(b->context, field->slots, count));
    FFX_TRY(run_pass(b, (build_pass){1, classify_brick_row, count / row, BATCH / row + 1, row}));

    uint32_t used = 0;
    for (size_t brick = 0; brick < count; brick++)
        if (field->slots[brick] == 0)
            field->slots[brick] = used++;
    field->bricks = ffx_allocate(b->context, used, sizeof *field->bricks);
    return field->bricks ? FFX_OK : FFX_ERROR_MEMORY;
}

static void fill_brick(const builder *b, ffx_vec3 origin, ffx_field_brick *brick)
{
    bool inside[FFX_FIELD_NODES];
    ffx_vec3 points[FFX_FIELD_NODES], normals[FFX_FIELD_NODES];
    for (int node = 0; node < FFX_FIELD_NODES; node++) {
        const int i = node % SIDE, j = node / SIDE % SIDE, k = node / (SIDE * SIDE);
        points[node] = v3_add(origin, v3(i, j, k));
    }
    ffx_oriented_mesh_contains_cube(&b->field->oriented, origin, 1, SIDE, inside);
    measure_points(b, points, inside, FFX_FIELD_NODES, brick->distances, normals);

    /* The surface cannot pass through a cell whose corners are all a whole cell from it. */
    for (int cell = 0; cell < BRICK * BRICK * BRICK; cell++) {
        const int i = cell % BRICK, j = cell / BRICK % BRICK, k = cell / (BRICK * BRICK);
        const cube_summary corners =
            summarise(brick->distances, normals, (k * SIDE + j) * SIDE + i, SIDE, SIDE * SIDE);
        if (corners.nearest < 1 && corners.agreement < SMOOTH_CELL)
            brick->exact_cells |= (uint64_t)1 << cell;
    }
}

static void fill_brick_if_stored(const void *job, size_t index, size_t worker)
{
    (void)worker;
    const builder *b = job;
    const ffx_field *field = b->field;
    const size_t brick = b->batch_start + index;
    if (field->slots[brick] < FFX_FIELD_CURVED)
        fill_brick(b, brick_origin(field, brick), &field->bricks[field->slots[brick]]);
}

static ffx_status fill_bricks(builder *b)
{
    const size_t count = brick_count(b->field);
    return run_pass(b, (build_pass){2, fill_brick_if_stored, count, BATCH, FFX_FIELD_NODES});
}

static ffx_status build(builder *b, const ffx_mesh *mesh, int resolution, ffx_box bounds)
{
    lay_out_grid(b->field, bounds, resolution);
    float mouth;
    FFX_TRY(build_oriented_mesh(b, mesh, bounds, &mouth));
    if (mouth > 0)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "mesh has an opening %.3g m wide, like a cup or a tube, and as a solid it "
                        "would be filled; set shell to let liquid in, or close the opening",
                        mouth * b->field->cell_size);
    FFX_TRY(ffx_oriented_mesh_trim(b->context, &b->field->oriented, &b->field->exposed));
    FFX_TRY(measure_corners(b));
    FFX_TRY(choose_bricks(b));
    return fill_bricks(b);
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

ffx_status ffx_field_find_mouth(ffx_context *context, const ffx_mesh *mesh, int resolution,
                                bool *found)
{
    ffx_box bounds;
    FFX_TRY(measure_bounds(mesh, &bounds));
    ffx_field field = {0};
    builder b = {.context = context, .field = &field};
    lay_out_grid(&field, bounds, resolution);
    float mouth = 0;
    const ffx_status status = build_oriented_mesh(&b, mesh, bounds, &mouth);
    *found = mouth > 0;
    ffx_free(b.vertices);
    ffx_oriented_mesh_free(&field.oriented);
    return status;
}

void ffx_field_destroy(ffx_field *field)
{
    if (!field)
        return;
    ffx_free(field->corners);
    ffx_free(field->slots);
    ffx_free(field->bricks);
    ffx_oriented_mesh_free(&field->oriented);
    ffx_oriented_mesh_free(&field->exposed);
    ffx_free(field);
}
