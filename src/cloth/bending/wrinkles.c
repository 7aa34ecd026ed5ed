/* Lists the faces that may wrinkle, and for each triangle the cone of strains by which it can. */
#include "cloth/bending/wrinkles.h"

#include "core/memory.h"
#include "math/precise.h"

/* A triangle that is thinner than this fraction of its longest side does not wrinkle. */
#define LEAST_HEIGHT 0.01

/* The sides' strains e come from a semidefinite strain if the numbers l sqrt(e) could be the sides
 * of a triangle. By Heron's formula that is e^T F e >= 0, with the form F = q q^T - 2 diag(q^2) for
 * the squared lengths q. This is u^T F v. */
static double heron_form(ffx_precise q, ffx_precise u, ffx_precise v)
{
    return d3_dot(q, u) * d3_dot(q, v) -
           2 * (q.x * q.x * u.x * v.x + q.y * q.y * u.y * v.y + q.z * q.z * u.z * v.z);
}

static ffx_precise unit(ffx_precise v)
{
    return d3_scale(v, 1 / sqrt(d3_square(v)));
}

/* The eigenvector of the form's one positive eigenvalue, by Newton's method on the secular
 * equation of a diagonal matrix plus one of rank 1. */
static ffx_precise cone_axis(ffx_precise q)
{
    double eigenvalue = 0;
    ffx_precise axis;
    for (int round = 0; round < 16; round++) {
        axis = (ffx_precise){q.x / (eigenvalue + 2 * q.x * q.x), q.y / (eigenvalue + 2 * q.y * q.y),
                             q.z / (eigenvalue + 2 * q.z * q.z)};
        eigenvalue += d3_dot(q, axis) * (d3_dot(q, axis) - 1) / d3_square(axis);
    }
    return unit(axis);
}

/* `q` has the squared sides, in any unit. */
static void set_cone(ffx_wrinkle_batch *batch, size_t lane, ffx_precise q)
{
    const ffx_precise axis = cone_axis(q);
    const ffx_precise u = unit((ffx_precise){axis.y, -axis.x, 0}), v = d3_cross(axis, u);
    const double turn =
        atan2(2 * heron_form(q, u, v), heron_form(q, u, u) - heron_form(q, v, v)) / 2;
    const ffx_precise second = d3_add_scaled(d3_scale(u, cos(turn)), v, sin(turn));
    const ffx_precise axes[] = {axis, second, d3_cross(axis, second)};
    for (size_t k = 0; k < 3; k++) {
        for (int i = 0; i < 3; i++)
            batch->fields[(FFX_WRINKLE_AXES + 3 * k + i) * FFX_GROUP + lane] =
                v3_get(d3_rounded(axes[k]), i);
        if (k > 0)
            batch->fields[(FFX_WRINKLE_SLOPES + k - 1) * FFX_GROUP + lane] =
                (float)sqrt(fabs(heron_form(q, axes[k], axes[k]) / heron_form(q, axis, axis)));
    }
}

/* Whether a triangle is stout enough to wrinkle. Sets `q` to its squared sides over the greatest.
 */
static bool can_wrinkle(const ffx_cloth_topology *topology, size_t t, ffx_precise *q)
{
    double squares[3], greatest = 0;
    for (size_t k = 0; k < 3; k++) {
        const uint32_t edge = topology->edge_of_side[3 * t + k];
        if (edge == FFX_NO_EDGE)
            return false;
        squares[k] = pow(topology->rest_length[edge], 2);
        greatest = fmax(greatest, squares[k]);
    }
    *q = d3_scale(d3_load(squares), 1 / greatest);
    const ffx_precise ones = {1, 1, 1};
    return heron_form(*q, ones, ones) > 4 * LEAST_HEIGHT * LEAST_HEIGHT;
}

typedef struct face_list {
    ffx_wrinkles *wrinkles;
    const ffx_cloth_topology *topology;
    const ffx_springs *springs;
    const uint32_t *index_of;
    float *areas; /* Per edge: the area that its spring stands for. */
} face_list;

/* The area that a triangle gives the spring of each of its sides. */
static float area_per_side(const face_list *list, size_t t)
{
    const uint32_t other = list->springs->diagonals[t].other;
    const float *area = list->topology->rest_area;
    return other == FFX_NO_SIDE ? area[t] : (area[t] + area[other / 3]) / 2;
}

/* A spring is shortened by two of its faces at most. */
static void add_spring(const face_list *list, uint32_t face, uint32_t k, size_t spring, float share)
{
    const uint32_t slot = list->springs->slot[spring];
    const float length = list->springs->list[spring].rest_length;
    float *fields = list->wrinkles->batches[face / FFX_GROUP].fields + face % FFX_GROUP;
    if (!(length > 0 && share > 0))
        return;
    fields[(size_t)(FFX_WRINKLE_PER_LENGTH + k) * FFX_GROUP] = 1 / length;
    fields[(size_t)(FFX_WRINKLE_REACH + k) * FFX_GROUP] = length * share;
    list->wrinkles->faces[list->wrinkles->faces[0][slot] != 0][slot] =
        ffx_shortening_index(face, k);
}

static void add_side(const face_list *list, uint32_t face, uint32_t k, size_t side)
{
    const uint32_t edge = list->topology->edge_of_side[side];
    add_spring(list, face, k, edge, area_per_side(list, side / 3) / list->areas[edge]);
}

static void set_corner(const face_list *list, uint32_t face, size_t k, size_t corner)
{
    list->wrinkles->batches[face / FFX_GROUP].index[k][face % FFX_GROUP] =
        list->index_of[ffx_corner_vertex(list->topology->triangles, corner, 0)];
}

static void add_triangle(const face_list *list, uint32_t face, size_t t, ffx_precise q)
{
    for (uint32_t k = 0; k < 3; k++) {
        set_corner(list, face, k, 3 * t + k);
        add_side(list, face, k, 3 * t + k);
    }
    set_cone(&list->wrinkles->batches[face / FFX_GROUP], face % FFX_GROUP, q);
}

/* `cross` is the spring of the diagonal that is no edge. The halves may be wound either way. */
static void add_quad(const face_list *list, uint32_t face, ffx_diagonal diagonal, size_t cross)
{
    const ffx_cloth_topology *topology = list->topology;
    const bool alike = ffx_corner_vertex(topology->triangles, diagonal.own, 0) ==
                       ffx_corner_vertex(topology->triangles, diagonal.other, 0);
    const size_t corners[] = {diagonal.own, ffx_side_after(diagonal.other, 2),
                              ffx_side_after(diagonal.own, 1), ffx_side_after(diagonal.own, 2)};
    const size_t sides[] = {ffx_side_after(diagonal.other, alike ? 2 : 1),
                            ffx_side_after(diagonal.other, alike ? 1 : 2), corners[2], corners[3]};
    for (uint32_t k = 0; k < 4; k++) {
        set_corner(list, face, k, corners[k]);
        add_side(list, face, k, sides[k]);
    }
    add_spring(list, face, 4, topology->edge_of_side[diagonal.own], 1);
    add_spring(list, face, 5, cross, 1);
}

static void add_faces(const face_list *list)
{
    const ffx_cloth_topology *topology = list->topology;
    for (size_t side = 0; side < 3 * topology->triangle_count; side++)
        if (topology->edge_of_side[side] != FFX_NO_EDGE)
            list->areas[topology->edge_of_side[side]] += area_per_side(list, side / 3);
    const uint32_t first_quad = (uint32_t)list->wrinkles->triangle_batches * FFX_GROUP;
    uint32_t triangles = 0, quads = 0;
    for (size_t t = 0; t < topology->triangle_count; t++) {
        const ffx_diagonal diagonal = list->springs->diagonals[t];
        ffx_precise q;
        if (diagonal.own < diagonal.other) {
            add_quad(list, first_quad + quads, diagonal, topology->edge_count + quads);
            quads++;
        } else if (diagonal.own == FFX_NO_SIDE && can_wrinkle(topology, t, &q)) {
            add_triangle(list, triangles++, t, q);
        }
    }
}

ffx_status ffx_wrinkles_build(ffx_context *context, ffx_wrinkles *wrinkles,
                              const ffx_cloth_topology *topology, const ffx_springs *springs,
                              const uint32_t *index_of)
{
    const size_t quads = springs->count - topology->edge_count;
    wrinkles->triangle_batches = (topology->triangle_count - 2 * quads + FFX_GROUP - 1) / FFX_GROUP;
    wrinkles->batch_count = wrinkles->triangle_batches + (quads + FFX_GROUP - 1) / FFX_GROUP;
    FFX_TRY(FFX_RESERVE(context, wrinkles->batches, wrinkles->batch_count));
    FFX_TRY(FFX_RESERVE(context, wrinkles->shortening,
                        ffx_shortening_index((uint32_t)wrinkles->batch_count * FFX_GROUP, 0)));
    for (size_t k = 0; k < 2; k++)
        FFX_TRY(FFX_RESERVE(context, wrinkles->faces[k], ffx_spring_slot_count(springs)));
    face_list list = {wrinkles, topology, springs, index_of, NULL};
    FFX_TRY(FFX_RESERVE(context, list.areas, topology->edge_count));
    add_faces(&list);
    ffx_free(list.areas);
    return FFX_OK;
}

void ffx_wrinkles_free(ffx_wrinkles *wrinkles)
{
    ffx_free(wrinkles->batches);
    ffx_free(wrinkles->shortening);
    ffx_free(wrinkles->faces[0]);
    ffx_free(wrinkles->faces[1]);
}
