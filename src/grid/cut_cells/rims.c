/* The rims (free edges) of thin walls.
 *
 * Within a cell of a rim, the two sides of a wall are connected under a node's hat function, and so
 * share the node. Its faces would then carry flow through the wall, and every hole would be two
 * cells too wide. So these faces are open only along the lines of samples that pass the wall. */
#include "grid/cut_cells/cut_nodes.h"

/* Unit normals count as opposed if their mean is shorter than this. A cube's corner gives 0.58. */
static const float OPPOSED = 0.45f;

/* Whether a line along the axis leaves the copy and comes back. That tells a thin wall from a
 * channel, whose normals are opposed too. */
static bool has_broken_line(const ffx_cut_cells *cut, const ffx_cut_node *cut_node, uint32_t copy,
                            int axis)
{
    unsigned twice = 0;
    for (int lower = 0; lower < 8; lower++) {
        unsigned seen = 0, arriving = 0;
        for (int side = LOWER; side <= UPPER && !(lower >> axis & 1); side++) {
            const int e = lower | side << axis;
            const ffx_piece *pieces = ffx_pieces_of(cut, cut_node->elements[e]);
            for (int k = 0; k < MAX_PIECES; k++) {
                if (cut_node->copy_of[e][k] != copy)
                    continue;
                const unsigned exits = pieces ? pieces[k].exits[2 * axis + !side] : 0xffff;
                unsigned starting = pieces ? pieces[k].lines[axis].met : 0xffff;
                starting &= side == UPPER ? ~(arriving & exits) : ~0u;
                arriving |= side == LOWER ? exits : 0;
                twice |= (seen & starting) | (pieces ? pieces[k].lines[axis].broken : 0);
                seen |= starting;
            }
        }
    }
    return twice != 0;
}

bool ffx_copy_is_at_rim(const ffx_cut_cells *cut, const ffx_cut_node *cut_node, uint32_t copy,
                        ffx_vec3 normals, float hits)
{
    if (v3_dot(normals, normals) >= OPPOSED * OPPOSED * hits * hits)
        return false;
    return has_broken_line(cut, cut_node, copy, 0) || has_broken_line(cut, cut_node, copy, 1) ||
           has_broken_line(cut, cut_node, copy, 2);
}

float ffx_open_along_lines(const ffx_piece *piece, const ffx_hat_integrals *integrals, int element,
                           int axis)
{
    float open = 0;
    for (unsigned left = piece->lines[axis].whole; left; left &= left - 1) {
        /* For the order of the bits, see layer_of in pieces.c. */
        const int bit = __builtin_ctz(left), low = bit & 3, high = bit >> 2;
        const int samples[3][3] = {{0, high, low}, {low, 0, high}, {low, high, 0}};
        float area = 1;
        for (int across = 0; across < 3; across++) {
            const int side = element >> across & 1;
            const float *hats = integrals->of[across][side];
            const float along = ((float)samples[axis][across] + 0.5f) / SAMPLES;
            if (across != axis)
                area *= hats[side] > 0 ? (side == LOWER ? along : 1 - along) / SAMPLES
                                       : hats[!side] / piece->samples_along[across];
        }
        open += area;
    }
    return open;
}
