/* Finds the vertices and faces that a mesh repeats. */
#include "cloth/mesh/welds.h"

#include "cloth/topology.h"
#include "math/hash_table.h"
#include "math/merge_sort.h"
#include "math/precise.h"

#include <float.h>

/* Exporters repeat a vertex exactly, or up to rounding: that of a few float operations, or of six
 * decimals in text. Layers lie farther apart than that, as no fabric is as thin as 20 micrometres.
 * A fine mesh needs a finer tolerance, so it is also at most a fraction of the mean edge. */
#define TOLERANCE 2e-5
#define TOLERANCE_PER_EDGE 1e-3
#define ROUNDING (4 * FLT_EPSILON)
#define MOST_ROUNDING_PER_EDGE 0.02
#define CELL_TOLERANCES 4 /* The side of a cell of the spatial hash. */

ffx_status ffx_cloth_welds_create(ffx_cloth_welds *welds, const ffx_mesh *mesh)
{
    ffx_context *context = mesh->handle.context;
    FFX_TRY(FFX_RESERVE(context, welds->original, mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, welds->representative, mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, welds->next_copy, mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, welds->is_repeat, mesh->triangle_count));
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        welds->original[i] = welds->representative[i] = i;
    return FFX_OK;
}

void ffx_cloth_welds_link(ffx_cloth_welds *welds, const ffx_mesh *mesh)
{
    uint32_t *representative = welds->representative;
    welds->copy_count = welds->repeat_count = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        representative[i] = representative[representative[i]];
        welds->next_copy[i] = 0;
    }
    for (uint32_t i = (uint32_t)mesh->vertex_count; i-- > 0;) {
        if (representative[i] == i)
            continue;
        welds->next_copy[i] = welds->next_copy[representative[i]];
        welds->next_copy[representative[i]] = i;
        welds->copy_count++;
    }
    for (size_t t = 0; t < mesh->triangle_count; t++)
        welds->repeat_count += welds->is_repeat[t];
}

bool ffx_cloth_welds_equal(const ffx_cloth_welds *a, const ffx_cloth_welds *b, const ffx_mesh *mesh)
{
    const size_t count = mesh->vertex_count;
    return memcmp(a->original, b->original, count * sizeof(uint32_t)) == 0 &&
           memcmp(a->representative, b->representative, count * sizeof(uint32_t)) == 0 &&
           memcmp(a->is_repeat, b->is_repeat, mesh->triangle_count) == 0 &&
           (a->sewn_shape && b->sewn_shape
                ? memcmp(a->sewn_shape, b->sewn_shape, count * sizeof(ffx_vec3)) == 0
                : a->sewn_shape == b->sewn_shape);
}

void ffx_cloth_welds_free(ffx_cloth_welds *welds)
{
    ffx_free(welds->original);
    ffx_free(welds->representative);
    ffx_free(welds->next_copy);
    ffx_free(welds->is_repeat);
    ffx_free(welds->sewn_shape);
    *welds = (ffx_cloth_welds){0};
}

/* A triangle's side, with its lower vertex first. */
typedef struct side {
    uint32_t a, b, tip;
    uint32_t triangle;
} side;

typedef struct search {
    const ffx_mesh *mesh;
    ffx_cloth_welds *welds;
    ffx_hash_table table; /* Of vertices, and then of `faces`. */
    bool *is_used;        /* Per vertex. */
    ffx_triangle *faces;  /* Per triangle: its welded vertices, in rising order. */
    side *sides;          /* And as many again, for sorting. */
} search;

/* Vertices */

static double tolerance_of(const ffx_mesh *mesh)
{
    double edges = 0, farthest = 0;
    for (size_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
        const ffx_vec3 a = mesh->vertices[ffx_corner_vertex(mesh->triangles, corner, 0)];
        edges += v3_distance(a, mesh->vertices[ffx_corner_vertex(mesh->triangles, corner, 1)]);
        farthest = fmax(farthest, v3_length(a));
    }
    const double edge = edges / (3 * (double)mesh->triangle_count);
    return fmax(fmax(fmin(TOLERANCE, TOLERANCE_PER_EDGE * edge),
                     fmin(ROUNDING * farthest, MOST_ROUNDING_PER_EDGE * edge)),
                FLT_MIN);
}

typedef struct ball {
    ffx_vec3 center;
    double radius;
} ball;

static bool lies_in_ball(const void *vertices, uint32_t index, const void *key)
{
    const ball *near = key;
    const ffx_precise offset = d3_difference(((const ffx_vec3 *)vertices)[index], near->center);
    return d3_square(offset) <= near->radius * near->radius;
}

/* The hash of the cell that holds the ball's centre, moved by a number of radii along each axis. */
static uint64_t hash_cell(ball near, const int radii[3])
{
    uint64_t hash = 0, bits;
    for (int axis = 0; axis < 3; axis++) {
        const double place = v3_get(near.center, axis) / near.radius + radii[axis];
        const double cell = floor(place / CELL_TOLERANCES + 0.5); /* Never -0. */
        memcpy(&bits, &cell, sizeof bits);
        hash = hash_u64(hash ^ bits);
    }
    return hash;
}

/* The table holds only originals, so a row of vertices that each lie close to the next does not
 * collapse into one. */
static uint32_t find_original(const search *work, uint32_t vertex, double tolerance)
{
    const ffx_vec3 *vertices = work->mesh->vertices;
    const ball near = {vertices[vertex], tolerance};
    uint32_t original = vertex;
    for (int corner = 0; corner < 8; corner++) {
        const int radii[3] = {corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
        const uint32_t found = *ffx_hash_table_probe(&work->table, hash_cell(near, radii), vertices,
                                                     &near, lies_in_ball);
        original = found < original ? found : original;
    }
    if (original == vertex)
        ffx_hash_table_insert_atomic(&work->table, hash_cell(near, (int[3]){0}), vertex);
    return original;
}

static ffx_status find_vertices(search *work)
{
    const ffx_mesh *mesh = work->mesh;
    FFX_TRY(FFX_RESERVE(mesh->handle.context, work->is_used, mesh->vertex_count));
    FFX_TRY(ffx_hash_table_reset(mesh->handle.context, &work->table, 2 * mesh->vertex_count));
    for (size_t corner = 0; corner < 3 * mesh->triangle_count; corner++)
        work->is_used[ffx_corner_vertex(mesh->triangles, corner, 0)] = true;
    const double tolerance = tolerance_of(mesh);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        if (work->is_used[i])
            work->welds->representative[i] = work->welds->original[i] =
                find_original(work, i, tolerance);
    return FFX_OK;
}

/* Faces */

static ffx_triangle sorted(ffx_triangle face)
{
    if (face.a > face.b)
        FFX_SWAP(face.a, face.b);
    if (face.b > face.c)
        FFX_SWAP(face.b, face.c);
    if (face.a > face.b)
        FFX_SWAP(face.a, face.b);
    return face;
}

static bool is_same_face(const void *faces, uint32_t index, const void *key)
{
    return memcmp((const ffx_triangle *)faces + index, key, sizeof(ffx_triangle)) == 0;
}

static uint32_t *slot_of_face(const search *work, ffx_triangle face)
{
    face = sorted(face);
    const uint64_t hash = hash_u64(hash_u64((uint64_t)face.a << 32 | face.b) ^ face.c);
    return ffx_hash_table_probe(&work->table, hash, work->faces, &face, is_same_face);
}

static ffx_status find_faces(search *work)
{
    const ffx_mesh *mesh = work->mesh;
    FFX_TRY(FFX_RESERVE(mesh->handle.context, work->faces, mesh->triangle_count));
    FFX_TRY(ffx_hash_table_reset(mesh->handle.context, &work->table, 2 * mesh->triangle_count));
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        work->faces[t] = sorted(ffx_triangle_mapped(mesh->triangles[t], work->welds->original));
        uint32_t *slot = slot_of_face(work, work->faces[t]);
        work->welds->is_repeat[t] = *slot != FFX_HASH_EMPTY;
        if (*slot == FFX_HASH_EMPTY)
            *slot = t;
    }
    return FFX_OK;
}

static bool side_precedes(const void *first, const void *second)
{
    const side *a = first, *b = second;
    return a->a != b->a ? a->a < b->a : a->b < b->b;
}

/* Whether the two triangles at a diagonal cover a quad that earlier triangles cover too, along its
 * other diagonal. Four such triangles may also be a tetrahedron, whose folds are sharp. */
static bool repeats_a_quad(const search *work, side first, side second)
{
    const uint32_t others[2] = {
        *slot_of_face(work, (ffx_triangle){first.a, first.tip, second.tip}),
        *slot_of_face(work, (ffx_triangle){first.b, first.tip, second.tip})};
    if (others[0] == FFX_HASH_EMPTY || others[1] == FFX_HASH_EMPTY ||
        work->welds->is_repeat[others[0]] || work->welds->is_repeat[others[1]] ||
        min_z(others[0], others[1]) > first.triangle)
        return false;
    const ffx_vec3 *at = work->mesh->vertices;
    const ffx_precise axis = d3_difference(at[first.b], at[first.a]);
    const ffx_precise across = d3_difference(at[second.tip], at[first.tip]);
    return d3_dot(d3_cross(axis, d3_difference(at[first.tip], at[first.a])),
                  d3_cross(axis, d3_difference(at[second.tip], at[first.a]))) < 0 &&
           d3_dot(d3_cross(across, d3_difference(at[first.a], at[first.tip])),
                  d3_cross(across, d3_difference(at[first.b], at[first.tip]))) < 0;
}

/* The back of a quad may have been cut along the other diagonal than its front. */
static ffx_status find_quads(search *work)
{
    const ffx_mesh *mesh = work->mesh;
    bool *is_repeat = work->welds->is_repeat;
    FFX_TRY(FFX_RESERVE(mesh->handle.context, work->sides, 6 * mesh->triangle_count));
    side *sides = work->sides;
    size_t count = 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const ffx_triangle face = work->faces[t];
        if (is_repeat[t] || face.a == face.b || face.b == face.c)
            continue;
        sides[count++] = (side){face.a, face.b, face.c, t};
        sides[count++] = (side){face.a, face.c, face.b, t};
        sides[count++] = (side){face.b, face.c, face.a, t};
    }
    ffx_merge_sort(sides, sides + count, count, sizeof *sides, side_precedes);
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && !side_precedes(&sides[begin], &sides[end]))
            end++;
        if (end - begin == 2 && repeats_a_quad(work, sides[begin], sides[begin + 1]))
            is_repeat[sides[begin].triangle] = is_repeat[sides[begin + 1].triangle] = true;
    }
    return FFX_OK;
}

static ffx_status find_repeats(search *work)
{
    FFX_TRY(find_vertices(work));
    FFX_TRY(find_faces(work));
    return find_quads(work);
}

ffx_status ffx_cloth_welds_find(ffx_cloth_welds *welds, const ffx_mesh *mesh)
{
    if (mesh->grid_columns)
        return FFX_OK;
    search work = {.mesh = mesh, .welds = welds};
    const ffx_status status = find_repeats(&work);
    ffx_hash_table_free(&work.table);
    ffx_free(work.is_used);
    ffx_free(work.faces);
    ffx_free(work.sides);
    ffx_cloth_welds_link(welds, mesh);
    return status;
}
