/* Panels, and surface nets (Gibson 1998) that are evened out by edge flips and tangential smoothing
 * (Botsch and Kobbelt 2004, "A remeshing approach to multiresolution modeling"). */
#include "scenes/cloth/plain_mesh.h"

#include <stdlib.h>
#include <string.h>

#define NONE UINT32_MAX

const char *const panel_style_names[PANEL_STYLES] = {"grid", "quads", "split quads",
                                                     "irregular triangles"};

/* Arrays start with room for a quad, and double whenever their count reaches a power of two. */
static void *with_room(void *array, size_t count, size_t size)
{
    if (count & (count - 1))
        return array;
    void *larger = realloc(array, max_z(2 * count * size, sizeof(uint32_t[4])));
    if (!larger)
        abort();
    return larger;
}

uint32_t plain_add_vertex(plain_mesh *mesh, ffx_vec3 position)
{
    mesh->vertices = with_room(mesh->vertices, mesh->vertex_count, sizeof position);
    mesh->vertices[mesh->vertex_count] = position;
    return (uint32_t)mesh->vertex_count++;
}

void plain_add_face(plain_mesh *mesh, const uint32_t *corners)
{
    const size_t size = mesh->sides * sizeof *corners;
    mesh->corners = with_room(mesh->corners, mesh->face_count, size);
    memcpy(mesh->corners + mesh->sides * mesh->face_count++, corners, size);
}

/* Adds the faces of `from`, whose vertex i is `index[i]` in `mesh`. */
static void add_faces_of(plain_mesh *mesh, const plain_mesh *from, const uint32_t *index)
{
    mesh->sides = from->sides;
    for (size_t face = 0; face < from->face_count; face++) {
        uint32_t corners[4] = {0};
        for (uint32_t k = 0; k < from->sides; k++)
            corners[k] = index[from->corners[from->sides * face + k]];
        plain_add_face(mesh, corners);
    }
}

void plain_append(plain_mesh *mesh, const plain_mesh *piece)
{
    uint32_t *index = calloc(piece->vertex_count + 1, sizeof *index);
    for (size_t i = 0; i < piece->vertex_count; i++)
        index[i] = plain_add_vertex(mesh, piece->vertices[i]);
    add_faces_of(mesh, piece, index);
    free(index);
}

plain_mesh plain_weld(const plain_mesh *mesh, float tolerance, uint32_t *merged)
{
    plain_mesh welded = {0};
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        uint32_t j = 0;
        while (j < welded.vertex_count &&
               v3_distance(welded.vertices[j], mesh->vertices[i]) > tolerance)
            j++;
        merged[i] = j < welded.vertex_count ? j : plain_add_vertex(&welded, mesh->vertices[i]);
    }
    add_faces_of(&welded, mesh, merged);
    return welded;
}

void plain_free(plain_mesh *mesh)
{
    free(mesh->vertices);
    free(mesh->corners);
    *mesh = (plain_mesh){0};
}

ffx_mesh *plain_to_mesh(ffx_context *context, const plain_mesh *mesh)
{
    uint32_t *sizes = calloc(mesh->face_count + 1, sizeof *sizes);
    for (size_t face = 0; face < mesh->face_count; face++)
        sizes[face] = mesh->sides;
    ffx_mesh *result;
    must(ffx_mesh_create_polygons(context, mesh->vertices, mesh->vertex_count, mesh->corners,
                                  mesh->sides * mesh->face_count, sizes, mesh->face_count,
                                  &result));
    free(sizes);
    return result;
}

static void add_quad(plain_mesh *mesh, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    plain_add_face(mesh, (uint32_t[]){a, b, c, d});
    if (mesh->sides == 3)
        plain_add_face(mesh, (uint32_t[]){a, c, d, 0});
}

/* Triangles: a half-edge is the index of the corner that it leaves. */

enum {
    MAX_VALENCE = 16
};

typedef struct vertex_fan {
    uint32_t count, leaving[MAX_VALENCE];
} vertex_fan;

static uint32_t next_corner(uint32_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static vertex_fan *find_fans(const plain_mesh *mesh)
{
    vertex_fan *fans = calloc(mesh->vertex_count + 1, sizeof *fans);
    for (uint32_t corner = 0; corner < 3 * mesh->face_count; corner++) {
        vertex_fan *fan = &fans[mesh->corners[corner]];
        if (fan->count == MAX_VALENCE)
            abort();
        fan->leaving[fan->count++] = corner;
    }
    return fans;
}

static uint32_t half_edge(const plain_mesh *mesh, const vertex_fan *fans, uint32_t from,
                          uint32_t to)
{
    for (uint32_t k = 0; k < fans[from].count; k++)
        if (mesh->corners[next_corner(fans[from].leaving[k])] == to)
            return fans[from].leaving[k];
    return NONE;
}

static uint32_t twin_of(const plain_mesh *mesh, const vertex_fan *fans, uint32_t edge)
{
    return half_edge(mesh, fans, mesh->corners[next_corner(edge)], mesh->corners[edge]);
}

static float cosine_at(const plain_mesh *mesh, uint32_t apex, uint32_t a, uint32_t b)
{
    const ffx_vec3 *x = mesh->vertices;
    return v3_dot(v3_unit(v3_sub(x[a], x[apex])), v3_unit(v3_sub(x[b], x[apex])));
}

/* Flips edges whose opposite angles exceed 180 degrees together, but no two that share a vertex.
 * Returns whether there were any. */
static bool flip_edges(plain_mesh *mesh)
{
    vertex_fan *fans = find_fans(mesh);
    bool *changed = calloc(mesh->vertex_count + 1, sizeof *changed), any = false;
    uint32_t *corners = mesh->corners;
    for (uint32_t edge = 0; edge < 3 * mesh->face_count; edge++) {
        const uint32_t a = corners[edge], b = corners[next_corner(edge)];
        const uint32_t c = corners[next_corner(next_corner(edge))];
        const uint32_t twin = changed[a] || changed[b] ? NONE : twin_of(mesh, fans, edge);
        if (twin == NONE)
            continue;
        const uint32_t d = corners[next_corner(next_corner(twin))];
        if (changed[c] || changed[d] || half_edge(mesh, fans, c, d) != NONE ||
            half_edge(mesh, fans, d, c) != NONE ||
            cosine_at(mesh, c, a, b) + cosine_at(mesh, d, a, b) > -1e-3f)
            continue;
        corners[edge] = d;
        corners[twin] = c;
        any = changed[a] = changed[b] = changed[c] = changed[d] = true;
    }
    free(changed);
    free(fans);
    return any;
}

static void make_delaunay(plain_mesh *mesh)
{
    for (int pass = 0; pass < 20 && flip_edges(mesh); pass++) {
    }
}

static ffx_vec3 project(plain_field field, ffx_vec3 point)
{
    const float step = 1e-3f;
    float slope[3];
    for (int axis = 0; axis < 3; axis++)
        slope[axis] = (field(v3_add(point, v3_along(axis, step))) -
                       field(v3_sub(point, v3_along(axis, step)))) /
                      (2 * step);
    const ffx_vec3 gradient = v3(slope[0], slope[1], slope[2]);
    return v3_add_scaled(point, gradient, -field(point) / max_f(v3_dot(gradient, gradient), 0.25f));
}

/* Moves each vertex half way to the mean of its neighbours, and back onto the `surface`, if there
 * is one. The border slides along the `cut`, or stays if there is none. */
static void smooth(plain_mesh *mesh, plain_field surface, plain_field cut)
{
    if (mesh->face_count == 0)
        return;
    vertex_fan *fans = find_fans(mesh);
    ffx_vec3 *x = mesh->vertices;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        ffx_vec3 around = {0}, along_border = {0};
        bool on_border = false;
        for (uint32_t k = 0; k < fans[i].count; k++) {
            const uint32_t out = fans[i].leaving[k], in = next_corner(next_corner(out));
            const ffx_vec3 ahead = x[mesh->corners[next_corner(out)]];
            around = v3_add_scaled(around, ahead, 1.0f / (float)fans[i].count);
            if (twin_of(mesh, fans, out) == NONE) {
                along_border = v3_add_scaled(along_border, ahead, 0.5f);
                on_border = true;
            }
            if (twin_of(mesh, fans, in) == NONE)
                along_border = v3_add_scaled(along_border, x[mesh->corners[in]], 0.5f);
        }
        if (!on_border)
            x[i] = v3_lerp(x[i], around, 0.5f);
        else if (cut)
            x[i] = project(cut, v3_lerp(x[i], along_border, 0.5f));
        if (surface)
            x[i] = project(surface, x[i]);
    }
    free(fans);
}

plain_mesh plain_panel(panel_style style, ffx_vec3 origin, ffx_vec3 u, ffx_vec3 v, uint32_t columns,
                       uint32_t rows)
{
    plain_mesh mesh = {.sides = style <= PANEL_QUADS ? 4 : 3};
    for (uint32_t j = 0; j < rows; j++) {
        for (uint32_t i = 0; i < columns; i++) {
            const uint32_t at = j * columns + i;
            const bool inner = i > 0 && j > 0 && i + 1 < columns && j + 1 < rows;
            const float scatter = style == PANEL_IRREGULAR && inner ? 0.48f : 0;
            const float s = (float)i + scatter * (hash_unit(2 * (uint64_t)at) - 0.5f);
            const float t = (float)j + scatter * (hash_unit(2 * (uint64_t)at + 1) - 0.5f);
            plain_add_vertex(&mesh,
                             v3_add_scaled(v3_add_scaled(origin, u, s / (float)(columns - 1)), v,
                                           t / (float)(rows - 1)));
            if (i > 0 && j > 0)
                add_quad(&mesh, at - columns - 1, at - columns, at, at - 1);
        }
    }
    for (int pass = 0; pass < 2 && style == PANEL_IRREGULAR; pass++) {
        make_delaunay(&mesh);
        smooth(&mesh, NULL, NULL);
    }
    return mesh;
}

/* Nodes `cell` apart from `origin`, of which the outermost lie outside the surface. */
typedef struct lattice {
    ffx_vec3 origin;
    float cell;
    size_t stride[4]; /* Along each axis, and then the number of nodes. */
    bool *inside;
} lattice;

static ffx_vec3 node_position(const lattice *l, size_t node)
{
    const size_t i = node % l->stride[1], j = node % l->stride[2] / l->stride[1];
    const size_t k = node / l->stride[2];
    return v3_add_scaled(l->origin, v3((float)i, (float)j, (float)k), l->cell);
}

/* A square whose signs alternate would give an edge with four triangles, so it is filled. Returns
 * whether there were any. */
static bool fill_saddles(lattice *l)
{
    bool any = false;
    for (size_t node = 0; node + 2 * l->stride[2] < l->stride[3]; node++) {
        bool *at = l->inside + node;
        for (int axis = 0; axis < 3; axis++) {
            const size_t p = l->stride[axis], q = l->stride[(axis + 1) % 3];
            if (at[0] == at[p + q] && at[p] == at[q] && at[0] != at[p])
                any = at[0] = at[p] = at[q] = at[p + q] = true;
        }
    }
    return any;
}

static lattice sample_field(plain_field surface, ffx_box bounds, float cell)
{
    lattice l = {bounds.lower, cell, {1}, NULL};
    const ffx_vec3 size = v3_sub(bounds.upper, bounds.lower);
    for (int axis = 0; axis < 3; axis++)
        l.stride[axis + 1] = l.stride[axis] * (2 + (size_t)(v3_get(size, axis) / cell));
    l.inside = calloc(l.stride[3], sizeof *l.inside);
    for (size_t node = 0; node < l.stride[3]; node++)
        l.inside[node] = surface(node_position(&l, node)) < 0;
    while (fill_saddles(&l)) {
    }
    return l;
}

/* A vertex for each cell that the surface passes through, and a quad round each edge that it
 * crosses. */
static plain_mesh surface_net(plain_field surface, ffx_box bounds, float cell)
{
    const lattice l = sample_field(surface, bounds, cell);
    const size_t *stride = l.stride;
    uint32_t *vertex_of = malloc(stride[3] * sizeof *vertex_of);
    memset(vertex_of, 0xff, stride[3] * sizeof *vertex_of);
    plain_mesh mesh = {.sides = 3};
    for (size_t node = stride[2] + stride[1]; node + stride[2] < stride[3]; node++) {
        for (int axis = 0; axis < 3; axis++) {
            if (l.inside[node] == l.inside[node + stride[axis]])
                continue;
            const size_t p = stride[(axis + 1) % 3], q = stride[(axis + 2) % 3];
            const size_t cells[4] = {node, node - p, node - p - q, node - q};
            uint32_t quad[4];
            for (int k = 0; k < 4; k++) {
                if (vertex_of[cells[k]] == NONE)
                    vertex_of[cells[k]] = plain_add_vertex(
                        &mesh, v3_add(node_position(&l, cells[k]), v3_all(cell / 2)));
                quad[l.inside[node] ? k : 3 - k] = vertex_of[cells[k]];
            }
            add_quad(&mesh, quad[0], quad[1], quad[2], quad[3]);
        }
    }
    free(vertex_of);
    free(l.inside);
    return mesh;
}

/* Drops the triangles beyond the cut, and those that hang on by one edge. */
static void trim(plain_mesh *mesh, plain_field cut)
{
    vertex_fan *fans = find_fans(mesh);
    uint32_t *index = malloc((mesh->vertex_count + 1) * sizeof *index);
    memset(index, 0xff, mesh->vertex_count * sizeof *index);
    plain_mesh kept = {.sides = 3};
    for (size_t face = 0; face < mesh->face_count; face++) {
        const uint32_t *corners = mesh->corners + 3 * face;
        bool stays = true;
        for (int k = 0; k < 3; k++)
            stays &= fans[corners[k]].count > 1 && cut(mesh->vertices[corners[k]]) < 0;
        if (!stays)
            continue;
        for (int k = 0; k < 3; k++)
            if (index[corners[k]] == NONE)
                index[corners[k]] = plain_add_vertex(&kept, mesh->vertices[corners[k]]);
        plain_add_face(&kept,
                       (uint32_t[]){index[corners[0]], index[corners[1]], index[corners[2]], 0});
    }
    free(index);
    free(fans);
    plain_free(mesh);
    *mesh = kept;
}

plain_mesh plain_contour(plain_field surface, plain_field cut, ffx_box bounds, float cell)
{
    plain_mesh mesh = surface_net(surface, bounds, cell);
    for (int pass = 0; pass < 24; pass++) {
        if (cut && pass == 8)
            for (int round = 0; round < 4; round++)
                trim(&mesh, cut);
        smooth(&mesh, surface, cut);
        make_delaunay(&mesh);
    }
    return mesh;
}
