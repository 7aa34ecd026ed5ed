/* Turns triangles as tools export them into facets that face outwards: welds vertices, pairs edges,
 * winds each connected component alike, flips those that are inside out, and caps holes. */
#include "core/limits.h"
#include "core/memory.h"
#include "geometry/sdf/caps.h"
#include "geometry/sdf/mouths.h"
#include "math/box.h"
#include "math/hash_table.h"

#include <string.h>

#define NONE FFX_HASH_EMPTY

/* A connected component: facets that are joined edge to edge. */
typedef struct component {
    size_t begin, end;            /* Its facets' range in the builder's `members`. */
    double area, boundary_length; /* The boundary is the edges without a twin. */
} component;

/* Edge 3 f + i of facet f runs from its corner i to the next. */
typedef struct builder {
    ffx_context *context;
    ffx_oriented_mesh *oriented;
    const ffx_vec3 *vertices;
    size_t vertex_count;
    ffx_hash_table table; /* Of vertices, and then of edges. */
    uint32_t *welded;     /* Per vertex: the first vertex at the same position. */
    uint32_t *starts;     /* Per edge: its first vertex, welded. */
    uint32_t *twins;      /* Per edge: the same edge in the adjacent facet, or NONE. */
    uint32_t *boundary;   /* The edges that have no twin. */
    uint32_t *members;    /* Facets, component by component. */
    int8_t *orientations; /* Per facet: +1 to keep, -1 to flip, 0 if not yet reached. */
    component *components;
    size_t component_count;
    bool one_sided; /* Some component cannot be wound consistently. */
} builder;

static uint64_t hash_position(ffx_vec3 position)
{
    const ffx_vec3 without_negative_zero = v3_add(position, v3_all(0));
    uint32_t bits[3];
    memcpy(bits, &without_negative_zero, sizeof bits);
    return hash_u64(hash_u64((uint64_t)bits[0] << 32 | bits[1]) ^ bits[2]);
}

static bool has_position(const void *vertices, uint32_t index, const void *position)
{
    return v3_equals(((const ffx_vec3 *)vertices)[index], *(const ffx_vec3 *)position);
}

/* Merges vertices of equal position, which exporters repeat for each normal or texture
 * coordinate. */
static ffx_status weld(builder *b, const ffx_vec3 *vertices, size_t count)
{
    FFX_TRY(ffx_hash_table_reset(b->context, &b->table, 2 * count));
    FFX_TRY(FFX_RESERVE(b->context, b->welded, count));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *slot = ffx_hash_table_probe(&b->table, hash_position(vertices[i]), vertices,
                                              &vertices[i], has_position);
        if (*slot == FFX_HASH_EMPTY)
            *slot = i;
        b->welded[i] = *slot;
    }
    return FFX_OK;
}

static ffx_status collect_facets(builder *b, const ffx_vec3 *vertices,
                                 const ffx_triangle *triangles, size_t count)
{
    ffx_oriented_mesh *oriented = b->oriented;
    FFX_TRY(FFX_RESERVE(b->context, oriented->facets, count));
    FFX_TRY(FFX_RESERVE(b->context, oriented->triangles, count));
    FFX_TRY(FFX_RESERVE(b->context, b->starts, 3 * count));
    for (size_t i = 0; i < count; i++) {
        const ffx_triangle t = triangles[i];
        const uint32_t v[3] = {b->welded[t.a], b->welded[t.b], b->welded[t.c]};
        if (v[0] == v[1] || v[1] == v[2] || v[2] == v[0])
            continue;
        memcpy(&b->starts[3 * oriented->count], v, sizeof v);
        oriented->triangles[oriented->count] = t;
        oriented->facets[oriented->count++] =
            (ffx_facet){{vertices[v[0]], vertices[v[1]], vertices[v[2]]}};
    }
    return FFX_OK;
}

static uint64_t edge_key(const builder *b, uint32_t edge)
{
    const uint64_t from = b->starts[edge], to = b->starts[edge % 3 == 2 ? edge - 2 : edge + 1];
    return from < to ? from << 32 | to : to << 32 | from;
}

static bool has_edge_key(const void *b, uint32_t edge, const void *key)
{
    return edge_key(b, edge) == *(const uint64_t *)key;
}

/* Turns a chain of edges between the same two vertices into pairs. Where objects touch there are
 * more than two, and neighbours in the chain pair up if their directions are opposite. */
static void pair_chain(builder *b, uint32_t edge)
{
    const bool just_two = b->twins[edge] != NONE && b->twins[b->twins[edge]] == NONE;
    while (edge != NONE) {
        const uint32_t next = b->twins[edge];
        if (next != NONE && (just_two || b->starts[edge] != b->starts[next])) {
            const uint32_t rest = b->twins[next];
            b->twins[next] = edge;
            edge = rest;
        } else {
            b->twins[edge] = NONE;
            edge = next;
        }
    }
}

static ffx_status pair_edges(builder *b)
{
    const size_t count = 3 * b->oriented->count;
    FFX_TRY(ffx_hash_table_reset(b->context, &b->table, 2 * count));
    FFX_TRY(FFX_RESERVE(b->context, b->twins, count));
    for (uint32_t edge = 0; edge < count; edge++) {
        const uint64_t key = edge_key(b, edge);
        uint32_t *slot = ffx_hash_table_probe(&b->table, hash_u64(key), b, &key, has_edge_key);
        b->twins[edge] = *slot;
        *slot = edge;
    }
    for (size_t slot = 0; slot <= b->table.mask; slot++)
        if (b->table.slots[slot] != FFX_HASH_EMPTY)
            pair_chain(b, b->table.slots[slot]);
    return FFX_OK;
}

static void flip_facet(ffx_oriented_mesh *oriented, uint32_t facet)
{
    FFX_SWAP(oriented->facets[facet].corners[1], oriented->facets[facet].corners[2]);
    FFX_SWAP(oriented->triangles[facet].b, oriented->triangles[facet].c);
}

/* Flood-fills the component of `seed`, and winds all of it as most of its area was wound. */
static component orient_component(builder *b, uint32_t seed, size_t begin)
{
    ffx_facet *facets = b->oriented->facets;
    component found = {.begin = begin, .end = begin + 1};
    b->members[begin] = seed;
    b->orientations[seed] = 1;
    double agreement = 0;
    for (size_t next = begin; next < found.end; next++) {
        const uint32_t f = b->members[next];
        const double area = v3_length(ffx_facet_area(&facets[f]));
        found.area += area;
        agreement += b->orientations[f] * area;
        for (uint32_t i = 0; i < 3; i++) {
            const uint32_t edge = 3 * f + i, twin = b->twins[edge];
            if (twin == NONE) {
                found.boundary_length +=
                    v3_distance(facets[f].corners[i], facets[f].corners[(i + 1) % 3]);
                b->oriented->closed = false;
                continue;
            }
            const int orientation =
                b->starts[edge] == b->starts[twin] ? -b->orientations[f] : b->orientations[f];
            if (b->orientations[twin / 3] == 0) {
                b->orientations[twin / 3] = (int8_t)orientation;
                b->members[found.end++] = twin / 3;
            } else if (b->orientations[twin / 3] != orientation) {
                b->oriented->closed = false;
                b->one_sided = true;
            }
        }
    }
    for (size_t i = begin; i < found.end; i++)
        if ((b->orientations[b->members[i]] < 0) != (agreement < 0))
            flip_facet(b->oriented, b->members[i]);
    return found;
}

static ffx_status orient_components(builder *b)
{
    const size_t count = b->oriented->count;
    FFX_TRY(FFX_RESERVE(b->context, b->members, count));
    FFX_TRY(FFX_RESERVE(b->context, b->orientations, count));
    FFX_TRY(FFX_RESERVE(b->context, b->components, count));
    b->oriented->closed = true;
    size_t reached = 0;
    for (uint32_t f = 0; f < count; f++) {
        if (b->orientations[f] == 0) {
            b->components[b->component_count] = orient_component(b, f, reached);
            reached = b->components[b->component_count++].end;
        }
    }
    return FFX_OK;
}

typedef struct enclosure {
    double volume;   /* Negative if the component faces inwards. */
    double opening;  /* The holes' area: the length of the sum of the facets' area vectors. */
    ffx_vec3 center; /* About which the volume is taken. */
} enclosure;

static enclosure measure_enclosure(const builder *b, component part)
{
    const ffx_facet *facets = b->oriented->facets;
    ffx_box bounds = box_empty();
    for (size_t i = part.begin; i < part.end; i++)
        bounds = box_union(bounds, ffx_facet_bounds(&facets[b->members[i]]));
    const ffx_vec3 center = ffx_box_center(bounds);

    double volume = 0, sum[3] = {0};
    for (size_t i = part.begin; i < part.end; i++) {
        const ffx_facet *facet = &facets[b->members[i]];
        const ffx_vec3 area = ffx_facet_area(facet);
        volume += v3_dot(area, v3_sub(facet->corners[0], center)) / 3.0;
        for (int axis = 0; axis < 3; axis++)
            sum[axis] += v3_get(area, axis);
    }
    return (enclosure){volume, sqrt(sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]), center};
}

/* Numbers the edges as the facets are now wound. */
static ffx_status list_boundary(builder *b, ffx_mesh_boundary *boundary)
{
    size_t count = 0;
    for (uint32_t f = 0; f < b->oriented->count; f++) {
        const ffx_triangle triangle = b->oriented->triangles[f];
        const bool flipped = b->welded[triangle.b] != b->starts[3 * f + 1];
        for (uint32_t i = 0; i < 3; i++) {
            if (b->twins[3 * f + i] == NONE) {
                FFX_TRY(FFX_GROW(b->context, b->boundary, count + 1));
                b->boundary[count++] = 3 * f + (flipped ? 2 - i : i);
            }
        }
    }
    *boundary = (ffx_mesh_boundary){b->vertices, b->welded, b->vertex_count, b->boundary, count};
    return FFX_OK;
}

/* The volume is that with the holes closed. A hole takes away the whole cone between itself and the
 * centre, which can be more than a hollow solid has. */
static ffx_status measure_whole(builder *b, enclosure *found)
{
    *found = measure_enclosure(b, (component){.end = b->oriented->count});
    ffx_mesh_boundary boundary;
    double holes;
    FFX_TRY(list_boundary(b, &boundary));
    FFX_TRY(
        ffx_oriented_mesh_measure_holes(b->context, b->oriented, &boundary, found->center, &holes));
    found->volume += holes;
    return FFX_OK;
}

static void flip_component(builder *b, component part)
{
    for (size_t i = part.begin; i < part.end; i++)
        flip_facet(b->oriented, b->members[i]);
}

/* Whether the point would be inside if the surface went on across its holes. The six rays' vote
 * fails close under a hole, and caps would too, since they cut into a thin wall that curves. But
 * half of all rays leave through the solid from a missing face, and an eighth from a box's missing
 * corner. */
static bool is_under_hole(const ffx_oriented_mesh *oriented, ffx_vec3 point)
{
    const int needed = FFX_ORIENTED_MESH_VIEWS / 8 - 1; /* One ray less, for the sampling. */
    int leaving = 0;
    for (int view = 0; view < FFX_ORIENTED_MESH_VIEWS && leaving < needed; view++) {
        const ffx_passages ray = ffx_oriented_mesh_view(oriented, point, view);
        leaving += ray.exits > ray.entries;
    }
    return leaving == needed;
}

/* A component that faces inwards is a cavity if there is solid all round it. */
static bool is_cavity(const builder *b, component part)
{
    for (size_t i = part.begin; i < part.end; i++) {
        const ffx_facet *facet = &b->oriented->facets[b->members[i]];
        const ffx_vec3 area = ffx_facet_area(facet);
        const ffx_vec3 behind =
            v3_add_scaled(ffx_facet_center(facet), v3_unit(area), -FFX_ORIENTED_MESH_TOLERANCE);
        if (v3_length(area) > FFX_ORIENTED_MESH_TOLERANCE &&
            !ffx_oriented_mesh_contains(b->oriented, behind) &&
            (b->oriented->closed || !is_under_hole(b->oriented, behind)))
            return false;
    }
    return true;
}

static ffx_status orient_outwards(builder *b)
{
    component whole = {.end = b->oriented->count};
    enclosure found;
    FFX_TRY(measure_whole(b, &found));
    if (found.volume < 0) {
        flip_component(b, whole);
        found.volume = -found.volume;
    }

    /* A component with a long boundary is a patch of some larger surface, and has no inside of its
     * own. */
    bool flipped = false;
    for (size_t i = 0; i < b->component_count; i++) {
        const component part = b->components[i];
        whole.area += part.area;
        if (part.boundary_length * part.boundary_length < part.area &&
            measure_enclosure(b, part).volume < 0 && !is_cavity(b, part)) {
            flip_component(b, part);
            flipped = true;
        }
    }
    if (flipped)
        FFX_TRY(measure_whole(b, &found));

    /* The holes' greatest share of the area. A cube without one side has 20%, a hemisphere 50%. */
    const double max_open = 0.25;
    if (found.opening > max_open * whole.area)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "mesh encloses no volume: its openings are %.0f%% of its area; close them, "
                        "give the sheet a thickness, or make it a shell",
                        100 * found.opening / whole.area);
    if (!(found.volume > FFX_ORIENTED_MESH_TOLERANCE * whole.area))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "mesh encloses no volume: it is flat, or its faces lie back to back; give "
                        "it a thickness, or make it a shell");
    return FFX_OK;
}

/* Checks a sample of the facets. A few, such as those of a floor, may overlap all the others. */
ffx_status ffx_oriented_mesh_check_overlaps(const ffx_oriented_mesh *oriented)
{
    if (oriented->count == 0 ||
        oriented->count * oriented->count <= FFX_MAX_OVERLAPS(oriented->count))
        return FFX_OK;
    const size_t samples = 256, max_overlaps = FFX_MAX_OVERLAPS(oriented->count) / oriented->count;
    size_t crowded = 0;
    for (size_t n = 0; n < samples; n++) {
        const ffx_box bounds = ffx_facet_bounds(&oriented->facets[hash_u64(n) % oriented->count]);
        size_t met = 0;
        for (uint32_t cursor = 0, item;
             met <= max_overlaps && ffx_bvh_next(&oriented->bvh, bounds, &cursor, &item);)
            met++;
        crowded += met > max_overlaps;
        if (crowded > samples / 8)
            return ffx_fail(FFX_ERROR_LIMIT,
                            "many of the mesh's %zu triangles each overlap the boxes of over %zu "
                            "others; remove duplicates, and remesh long slivers",
                            (size_t)oriented->count, max_overlaps);
    }
    return FFX_OK;
}

static ffx_status mend(builder *b, float *mouth)
{
    ffx_mesh_boundary boundary;
    FFX_TRY(list_boundary(b, &boundary));
    FFX_TRY(ffx_oriented_mesh_find_mouth(b->context, b->oriented, boundary.edges,
                                         boundary.edge_count, mouth));
    if (*mouth > 0)
        return FFX_OK;
    bool sealed;
    FFX_TRY(ffx_oriented_mesh_cap_holes(b->context, b->oriented, &boundary, &sealed));
    b->oriented->closed = sealed && !b->one_sided;
    return FFX_OK;
}

static ffx_status build(builder *b, const ffx_triangle *triangles, size_t count, float *mouth)
{
    FFX_TRY(weld(b, b->vertices, b->vertex_count));
    FFX_TRY(collect_facets(b, b->vertices, triangles, count));
    FFX_TRY(pair_edges(b));
    FFX_TRY(orient_components(b));
    FFX_TRY(ffx_bvh_build_facets(b->context, &b->oriented->bvh, b->oriented->facets,
                                 b->oriented->count));
    FFX_TRY(ffx_oriented_mesh_check_overlaps(b->oriented));
    FFX_TRY(orient_outwards(b));
    return mend(b, mouth);
}

ffx_status ffx_oriented_mesh_build(ffx_context *context, ffx_oriented_mesh *oriented,
                                   const ffx_vec3 *vertices, size_t vertex_count,
                                   const ffx_triangle *triangles, size_t count, float *mouth)
{
    builder b = {.context = context,
                 .oriented = oriented,
                 .vertices = vertices,
                 .vertex_count = vertex_count};
    const ffx_status status = build(&b, triangles, count, mouth);
    ffx_hash_table_free(&b.table);
    ffx_free(b.welded);
    ffx_free(b.starts);
    ffx_free(b.twins);
    ffx_free(b.boundary);
    ffx_free(b.members);
    ffx_free(b.orientations);
    ffx_free(b.components);
    return status;
}

void ffx_oriented_mesh_free(ffx_oriented_mesh *oriented)
{
    ffx_free(oriented->facets);
    ffx_free(oriented->triangles);
    ffx_bvh_free(&oriented->bvh);
    *oriented = (ffx_oriented_mesh){0};
}
