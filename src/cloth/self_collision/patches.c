/* Cuts a cloth into patches. The rest shape is halved until the parts are small, and each connected
 * set of triangles in a part is a patch. */
#include "cloth/self_collision/patches.h"

#include "core/memory.h"
#include "math/box.h"
#include "math/facet.h"
#include "math/merge_sort.h"
#include "storage/checksum.h"

#include <float.h>
#include <string.h>

#define NONE UINT32_MAX
#define NON_MANIFOLD (UINT32_MAX - 1)
/* A triangle is a sliver if its height over its length is below about this. */
#define SLIVER 0.02f
/* A border that turns inwards by this many radians within one patch has a notch. */
#define NOTCH_TURN 1.0f

typedef struct face {
    uint32_t across[3]; /* The corner whose side is the same edge, NONE or NON_MANIFOLD. */
    uint32_t component; /* The label of its connected component; 0 until it has one. */
    uint32_t panel;     /* The same for its panel, which ends at sewn seams. */
    uint32_t part;      /* Its part's first index in `order`; NONE once it is in a patch. */
    uint32_t place;     /* FFX_PATCH_TRIANGLES times its patch, plus its place there. */
    /* In a component's first triangle: its area, and the sum of area times centre. */
    float area;
    ffx_vec3 moment;
    bool flipped, non_manifold;
} face;

/* A vertex, as part of the cloth's border. */
typedef struct border_vertex {
    uint32_t edge_count; /* Of the border; 0 for an inner vertex. */
    float angle;         /* The sum of its triangles' angles at rest. */
    bool near_notch;
} border_vertex;

typedef struct ranked {
    float key;
    uint32_t triangle;
} ranked;

typedef struct patch_builder {
    ffx_context *context;
    const ffx_cloth_patches *patches;
    const ffx_cloth_topology *topology;
    const ffx_mesh *mesh;
    face *faces;
    border_vertex *border;
    ranked *order;
    uint32_t *queue, *side_of_edge;
    bool *vertex_owned, *edge_owned;
} patch_builder;

static uint32_t *across(const patch_builder *c, uint32_t corner)
{
    return &c->faces[corner / 3].across[corner % 3];
}

static bool has_three_vertices(ffx_triangle t)
{
    return t.a != t.b && t.b != t.c && t.c != t.a;
}

static void link_sides(const patch_builder *c)
{
    memset(c->side_of_edge, 0xff, c->topology->edge_count * sizeof *c->side_of_edge);
    for (uint32_t corner = 0; corner < 3 * c->topology->triangle_count; corner++) {
        *across(c, corner) = NONE;
        if (!has_three_vertices(c->topology->triangles[corner / 3]))
            continue;
        uint32_t *first = &c->side_of_edge[c->topology->edge_of_side[corner]];
        if (*first == NONE) {
            *first = corner;
        } else if (*across(c, *first) == NONE) {
            *across(c, *first) = corner;
            *across(c, corner) = *first;
        } else {
            if (*across(c, *first) != NON_MANIFOLD)
                *across(c, *across(c, *first)) = NON_MANIFOLD;
            *across(c, *first) = *across(c, corner) = NON_MANIFOLD;
        }
    }
}

static void orient_component(const patch_builder *c, uint32_t seed)
{
    const ffx_triangle *triangles = c->topology->triangles;
    size_t length = 0;
    c->queue[length++] = seed;
    c->faces[seed].component = seed + 1;
    for (size_t at = 0; at < length; at++) {
        face *here = &c->faces[c->queue[at]];
        for (uint32_t k = 0; k < 3; k++) {
            const uint32_t other = here->across[k];
            here->non_manifold |= other == NON_MANIFOLD;
            if (other >= NON_MANIFOLD)
                continue;
            face *next = &c->faces[other / 3];
            const bool opposed = ffx_corner_vertex(triangles, 3 * (size_t)c->queue[at] + k, 0) ==
                                 ffx_corner_vertex(triangles, other, 0);
            if (next->component == 0) {
                next->component = here->component;
                next->flipped = here->flipped != opposed;
                c->queue[length++] = other / 3;
            }
            here->non_manifold |= next->flipped != (here->flipped != opposed);
        }
    }
}

/* The triangle across a corner's side, if it is of the same panel, or NONE. */
static uint32_t next_in_panel(const patch_builder *c, uint32_t corner)
{
    const uint32_t other = *across(c, corner);
    return other < NON_MANIFOLD && ffx_sides_are_joined_at_rest(c->topology, corner, other)
               ? other / 3
               : NONE;
}

static void label_panel(const patch_builder *c, uint32_t seed)
{
    size_t length = 0;
    c->queue[length++] = seed;
    c->faces[seed].panel = seed + 1;
    for (size_t at = 0; at < length; at++)
        for (uint32_t k = 0; k < 3; k++) {
            const uint32_t next = next_in_panel(c, 3 * c->queue[at] + k);
            if (next != NONE && c->faces[next].panel == 0) {
                c->faces[next].panel = seed + 1;
                c->queue[length++] = next;
            }
        }
}

static ffx_facet facet_of(const patch_builder *c, uint32_t triangle)
{
    return c->topology->rest_facets[triangle];
}

static bool is_sliver(const patch_builder *c, uint32_t triangle)
{
    const ffx_facet facet = facet_of(c, triangle);
    const ffx_vec3 size = ffx_box_size(ffx_facet_bounds(&facet));
    return !(2 * c->topology->rest_area[triangle] > SLIVER * v3_dot(size, size));
}

static void add_vertex(const patch_builder *c, ffx_patch *patch, uint32_t vertex)
{
    for (uint32_t k = 0; k < patch->vertex_count; k++)
        if (patch->vertices[k] == vertex)
            return;
    patch->vertices[patch->vertex_count++] = vertex;
    patch->bounds = box_include(patch->bounds, c->mesh->vertices[vertex]);
    if (!c->vertex_owned[vertex]) {
        c->vertex_owned[vertex] = true;
        FFX_SWAP(patch->vertices[patch->own_vertex_count],
                 patch->vertices[patch->vertex_count - 1]);
        patch->own_vertex_count++;
    }
}

/* The number in its patch of side k of a triangle. */
static uint32_t wound_side(const face *of, uint32_t k)
{
    return of->flipped ? (4 - k) % 3 : k;
}

static void add_triangle(const patch_builder *c, ffx_patch *patch, uint32_t triangle)
{
    face *added = &c->faces[triangle];
    const uint32_t t = patch->triangle_count++;
    added->place = (uint32_t)(patch - c->patches->items) * FFX_PATCH_TRIANGLES + t;
    patch->non_manifold |= added->non_manifold;
    for (uint32_t k = 0; k < 3; k++) {
        const size_t corner = 3 * (size_t)triangle + k;
        const uint32_t vertex = ffx_corner_vertex(c->topology->triangles, corner, 0);
        const uint32_t wound = added->flipped ? 2 - k : k;
        patch->corners[wound][t] = vertex;
        if (!c->vertex_owned[vertex])
            patch->owned[t] |= FFX_CORNER_BIT(wound);
        add_vertex(c, patch, vertex);
        patch->rest_bounds = box_include(patch->rest_bounds, facet_of(c, triangle).corners[k]);

        const uint32_t edge = c->topology->edge_of_side[corner];
        patch->longest_edge = max_f(c->topology->rest_length[edge], patch->longest_edge);
        if (!c->edge_owned[edge]) {
            c->edge_owned[edge] = true;
            patch->owned[t] |= FFX_SIDE_BIT(wound_side(added, k));
            patch->ends[0][patch->edge_count] = c->topology->edges[edge].a;
            patch->ends[1][patch->edge_count++] = c->topology->edges[edge].b;
        }
    }
}

static void find_places(ffx_patch *patch)
{
    for (uint32_t t = 0; t < patch->triangle_count; t++)
        for (int k = 0; k < 3; k++)
            while (patch->vertices[patch->places[k][t]] != patch->corners[k][t])
                patch->places[k][t]++;
}

static float height_of(const patch_builder *c, uint32_t triangle)
{
    const ffx_facet facet = facet_of(c, triangle);
    float longest = 0;
    for (int k = 0; k < 3; k++)
        longest = max_f(v3_distance(facet.corners[k], facet.corners[(k + 1) % 3]), longest);
    return 2 * c->topology->rest_area[triangle] / longest;
}

/* Makes a patch of all triangles in the seed's part that are connected to it. */
static void grow_patch(const patch_builder *c, ffx_patch *patch, uint32_t seed)
{
    const uint32_t part = c->faces[seed].part;
    size_t length = 0;
    c->queue[length++] = seed;
    c->faces[seed].part = NONE;
    for (size_t at = 0; at < length; at++)
        for (uint32_t k = 0; k < 3; k++) {
            const uint32_t next = next_in_panel(c, 3 * c->queue[at] + k);
            if (next != NONE && c->faces[next].part == part) {
                c->faces[next].part = NONE;
                c->queue[length++] = next;
            }
        }

    const face *root = &c->faces[c->faces[seed].component - 1];
    const float area = max_f(root->area, FLT_MIN);
    *patch = (ffx_patch){.center = v3_scale(root->moment, 1 / area),
                         .area = area,
                         .component = c->faces[seed].component,
                         .panel = c->faces[seed].panel,
                         .least_height = INFINITY,
                         .bounds = box_empty(),
                         .rest_bounds = box_empty()};
    for (size_t at = 0; at < length; at++)
        if (!is_sliver(c, c->queue[at])) {
            add_triangle(c, patch, c->queue[at]);
            patch->least_height = min_f(height_of(c, c->queue[at]), patch->least_height);
        }
    patch->regular_count = patch->triangle_count;
    for (size_t at = 0; at < length; at++)
        if (is_sliver(c, c->queue[at]))
            add_triangle(c, patch, c->queue[at]);
    find_places(patch);
}

static bool ranks_lower(const void *first, const void *second)
{
    const ranked *a = first, *b = second;
    return a->key != b->key ? a->key < b->key : a->triangle < b->triangle;
}

/* The centre of a triangle's bounding box. A quad's two triangles share it, and so stay
 * together. */
static ffx_vec3 center_of(const patch_builder *c, uint32_t triangle)
{
    const ffx_facet facet = ffx_facet_of(c->mesh->vertices, c->topology->triangles[triangle]);
    return ffx_box_center(ffx_facet_bounds(&facet));
}

static void halve(const patch_builder *c, uint32_t begin, uint32_t count)
{
    ranked *items = c->order + begin;
    if (count <= FFX_PATCH_TRIANGLES) {
        for (uint32_t k = 0; k < count; k++)
            c->faces[items[k].triangle].part = begin;
        return;
    }
    ffx_box centers = box_empty();
    for (uint32_t k = 0; k < count; k++)
        centers = box_include(centers, center_of(c, items[k].triangle));
    const ffx_vec3 size = ffx_box_size(centers);
    const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    for (uint32_t k = 0; k < count; k++)
        items[k].key = v3_get(center_of(c, items[k].triangle), axis);
    ffx_merge_sort(items, c->order + c->topology->triangle_count, count, sizeof *items,
                   ranks_lower);

    const uint32_t lower = ((count - 1) / FFX_PATCH_TRIANGLES + 1) / 2 * FFX_PATCH_TRIANGLES;
    halve(c, begin, lower);
    halve(c, begin + lower, count - lower);
}

static void link_patches(const patch_builder *c)
{
    for (uint32_t corner = 0; corner < 3 * c->topology->triangle_count; corner++) {
        if (!has_three_vertices(c->topology->triangles[corner / 3]))
            continue;
        const face *here = &c->faces[corner / 3];
        const uint32_t other = *across(c, corner);
        ffx_patch *patch = &c->patches->items[here->place / FFX_PATCH_TRIANGLES];
        patch->across[wound_side(here, corner % 3)][here->place % FFX_PATCH_TRIANGLES] =
            other < NON_MANIFOLD
                ? 3 * c->faces[other / 3].place + wound_side(&c->faces[other / 3], other % 3)
                : FFX_NO_SIDE;
    }
}

static void measure_border(const patch_builder *c)
{
    const ffx_triangle *triangles = c->topology->triangles;
    for (uint32_t corner = 0; corner < 3 * c->topology->triangle_count; corner++) {
        if (!has_three_vertices(triangles[corner / 3]))
            continue;
        const ffx_facet facet = facet_of(c, corner / 3);
        const ffx_vec3 u = v3_sub(facet.corners[(corner + 1) % 3], facet.corners[corner % 3]);
        const ffx_vec3 v = v3_sub(facet.corners[(corner + 2) % 3], facet.corners[corner % 3]);
        border_vertex *here = &c->border[ffx_corner_vertex(triangles, corner, 0)];
        here->angle += atan2f(v3_length(v3_cross(u, v)), v3_dot(u, v));
        if (*across(c, corner) == NONE) {
            here->edge_count++;
            c->border[ffx_corner_vertex(triangles, corner, 1)].edge_count++;
        }
    }
}

static bool has_notch(const patch_builder *c, const ffx_patch *patch)
{
    float turn = 0;
    for (uint32_t k = 0; k < patch->vertex_count; k++) {
        const border_vertex *vertex = &c->border[patch->vertices[k]];
        if (vertex->edge_count > 2)
            return true;
        if (vertex->edge_count > 0)
            turn += max_f(vertex->angle - (float)FFX_PI, 0);
    }
    return turn > NOTCH_TURN;
}

/* Flat cloth can overlap itself only where its border does (Volino and Magnenat-Thalmann 1994).
 * Within two adjoining patches, that takes a notch in them or in a patch that they touch. */
static void find_notches(const patch_builder *c, ffx_cloth_patches *patches)
{
    measure_border(c);
    for (ffx_patch *patch = patches->items; patch < patches->items + patches->count; patch++)
        if (has_notch(c, patch))
            for (uint32_t k = 0; k < patch->vertex_count; k++)
                c->border[patch->vertices[k]].near_notch = true;
    for (ffx_patch *patch = patches->items; patch < patches->items + patches->count; patch++) {
        bool on_border = false, near_notch = false;
        for (uint32_t k = 0; k < patch->vertex_count; k++) {
            on_border |= c->border[patch->vertices[k]].edge_count > 0;
            near_notch |= c->border[patch->vertices[k]].near_notch;
        }
        patch->notched = on_border && near_notch;
    }
}

static ffx_status cut(patch_builder *c, ffx_cloth_patches *patches)
{
    const ffx_cloth_topology *topology = c->topology;
    FFX_TRY(FFX_RESERVE(c->context, c->faces, topology->triangle_count));
    FFX_TRY(FFX_RESERVE(c->context, c->order, 2 * topology->triangle_count)); /* Half is scratch. */
    FFX_TRY(FFX_RESERVE(c->context, c->queue, topology->triangle_count));
    FFX_TRY(FFX_RESERVE(c->context, c->side_of_edge, topology->edge_count + 1));
    FFX_TRY(FFX_RESERVE(c->context, c->edge_owned, topology->edge_count + 1));
    FFX_TRY(FFX_RESERVE(c->context, c->vertex_owned, c->mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(c->context, c->border, c->mesh->vertex_count));
    link_sides(c);
    uint32_t count = 0;
    for (uint32_t t = 0; t < topology->triangle_count; t++) {
        if (c->faces[t].component == 0)
            orient_component(c, t);
        if (c->faces[t].panel == 0)
            label_panel(c, t);
        face *root = &c->faces[c->faces[t].component - 1];
        root->area += topology->rest_area[t];
        root->moment = v3_add_scaled(root->moment, center_of(c, t), topology->rest_area[t]);
        if (has_three_vertices(topology->triangles[t]))
            c->order[count++].triangle = t;
    }
    halve(c, 0, count);
    for (uint32_t k = 0; k < count; k++) {
        if (c->faces[c->order[k].triangle].part == NONE)
            continue;
        FFX_TRY(FFX_GROW(c->context, patches->items, patches->count + 1));
        grow_patch(c, &patches->items[patches->count++], c->order[k].triangle);
    }
    link_patches(c);
    find_notches(c, patches);
    return FFX_OK;
}

static void measure_mesh(ffx_cloth_patches *patches, const ffx_cloth_topology *topology,
                         const ffx_mesh *mesh)
{
    double length = 0, area = 0;
    for (size_t k = 0; k < topology->edge_count; k++)
        length += topology->rest_length[k];
    for (size_t t = 0; t < topology->triangle_count; t++)
        area += topology->rest_area[t];
    patches->mean_edge = (float)(length / (double)topology->edge_count);
    patches->width = (float)sqrt(area);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        memcpy(patches->rest + 4 * i, &mesh->vertices[i], sizeof(ffx_vec3));
}

ffx_status ffx_cloth_patches_build(ffx_context *context, ffx_cloth_patches *patches,
                                   const ffx_cloth_topology *topology, const ffx_mesh *mesh)
{
    FFX_TRY(FFX_RESERVE(context, patches->rest, 4 * mesh->vertex_count));
    measure_mesh(patches, topology, mesh);
    patch_builder c = {.context = context, .patches = patches, .topology = topology, .mesh = mesh};
    const ffx_status status = cut(&c, patches);
    void *const scratch[] = {c.faces,        c.border,     c.order,       c.queue,
                             c.side_of_edge, c.edge_owned, c.vertex_owned};
    for (size_t k = 0; k < FFX_COUNT_OF(scratch); k++)
        ffx_free(scratch[k]);
    FFX_TRY(status);
    patches->hash = ffx_xxh64(patches->items, patches->count * sizeof *patches->items,
                              ffx_xxh64(patches->rest, mesh->vertex_count * sizeof(float[4]), 0));
    return FFX_OK;
}

void ffx_cloth_patches_free(ffx_cloth_patches *patches)
{
    ffx_free(patches->items);
    ffx_free(patches->rest);
}
