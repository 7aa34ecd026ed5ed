/* Colliders on the grid, by the virtual node method (Molino et al. 2004, Bedrossian et al. 2010).
 *
 * An element is the cube between eight nodes, and is named by its lowest one. It holds 4 x 4 x 4
 * samples, and a link is the segment between two adjacent samples. A collider's surface blocks the
 * links that it crosses, so solids, shells and unions of them are treated alike. The samples that
 * stay linked form the element's pieces.
 *
 * A cut node is a corner of a cut element. It has one copy for each set of pieces that are
 * connected under its hat function. One copy, the regular one, takes the node's index in the
 * fields. The others are virtual nodes, in appended rows. */
#ifndef FFX_GRID_CUT_CELLS_CUT_CELLS_H
#define FFX_GRID_CUT_CELLS_CUT_CELLS_H

#include "bodies/colliders.h"
#include "grid/rows.h"

enum {
    SAMPLES = 4, /* Samples along an element. A mask of samples has bit x + 4 y + 16 z. */
    BRICK = 4,   /* Elements along a brick, which is cut and cached as a whole. */
    MAX_PIECES = 4,
    MAX_COPIES = 8,
    NO_COPY = 0xff,
};

/* A record: one piece of an element, with one collider's surface on it. An element's pieces come
 * first, and then a record for each further collider on a piece.
 *
 * Corners are numbered x + 2 y + 4 z. */
typedef struct ffx_piece {
    uint64_t samples;
    uint16_t exits[6]; /* By face of the element: the samples that are linked through it. */
    /* By axis, a bit for each line of samples, in the order of `exits`. The piece holds some of a
     * `met` line, several separate parts of a `broken` one, and a `whole` one from face to face. */
    struct ffx_lines {
        uint16_t met, broken, whole;
    } lines[3];
    uint8_t samples_along[3]; /* By axis: the element's samples in the domain. */
    uint8_t element;          /* The element's number within its brick. */
    uint8_t piece;            /* The number of the piece that this record belongs to. */
    /* The element's numbers of pieces and of records: 0 and 1 if it is all solid. */
    uint8_t piece_count, record_count;
    float volume[8]; /* The integral of each corner's hat function. */
    /* The surface's mean unit normal, pointing into the piece. Heights are along it, from
     * corner 0. */
    ffx_vec3 normal;
    float clear_height; /* A point of the element above this height is surely in the piece. */
    float wall_height;  /* The mean height of the surface. */
    /* The number of blocked links, and the length of their normals' sum. */
    float hits, normal_sum_length;

    uint32_t collider;
    /* By axis and corner: the integral over the surface of the hat function times the normal into
     * the solid. */
    float area[3][8];
    /* By axis: the mean distance in cells by which the surface lies beyond the domain's outermost
     * nodes. */
    float beyond[3];
} ffx_piece;

typedef struct ffx_brick {
    uint64_t signature;    /* A hash of the colliders that cut the brick; 0 for none. */
    uint32_t first, count; /* Its records. */
} ffx_brick;

/* The bricks of one substep. Those whose colliders have not moved are copied to the
 * next substep. */
typedef struct ffx_cut_cache {
    ffx_tile_table tiles;
    ffx_brick (*bricks)[8]; /* By tile. */
    ffx_piece *records;     /* Number 0 is not used. */
    size_t capacity;
} ffx_cut_cache;

/* A node at a corner of a cut element. It is corner 7 - e of its element number e. */
typedef struct ffx_cut_node {
    uint32_t cell, elements[8];
    uint8_t copy_of[8][MAX_PIECES]; /* By element and piece, or NO_COPY. */
    uint8_t copy_count;
    /* Bit 2 axis + side is set if the node is the last before that wall of the domain. */
    uint8_t domain_walls;
    uint8_t rims;    /* A bit for each copy that wraps around the rim of a thin wall. */
    float closed[3]; /* By axis: the volume in rims and slivers that no face accounts for. */
    uint32_t nodes[MAX_COPIES]; /* By copy: its index in the fields, or 0 if no liquid is near. */
    float open_volume[MAX_COPIES];
    uint32_t irregular[6]; /* By face of the regular copy: an irregular face, from 1 up, or 0. */
} ffx_cut_node;

typedef struct ffx_virtual_node {
    uint32_t cut_node, copy;
    uint32_t irregular[6];
} ffx_virtual_node;

/* A face that ends at a virtual node. Irregular face n has its values at index n of the appended
 * rows. */
typedef struct ffx_irregular_face {
    uint32_t nodes[2]; /* LOWER and UPPER. */
    int32_t axis;
    float open;
} ffx_irregular_face;

/* A collider's surface under one node's hat function. A pressure p at the node pushes it with the
 * force p * area, and at velocity u it vacates the volume area . u per second. */
typedef struct ffx_wall_patch {
    uint32_t node, collider;
    ffx_vec3 point; /* The node's position, in metres. */
    ffx_vec3 area;  /* The area vector in cell faces, which points into the collider. */
    ffx_vec3 skew;  /* On a flat wall: the tangential part of `area`, which is sampling error. */
    /* By axis: the volume of liquid in cells that rests on the patch, but whose weight the node's
     * pressure does not include. */
    ffx_vec3 beyond;
    uint32_t overhang; /* From 1 up: the overhang whose pressure acts in place of the node's. */
} ffx_wall_patch;

/* A body's surface that lies across the face from a liquid node to an air node. Liquid may or may
 * not touch it, so it has a pressure of its own, and the node has no patch for it. */
typedef struct ffx_overhang {
    uint32_t node, air, face; /* `face` is the face's index in the fields. */
    uint32_t patch;
    int32_t axis;
    float sign;   /* 1 if the air node is the UPPER one, and otherwise -1. */
    float area;   /* Along the axis, in cell faces. */
    float height; /* The mean distance from the node, in cells. */
    float open;   /* The face's open area below the overhang, which includes `area`. */
} ffx_overhang;

/* Zeroed, it is ready for use. While `cut_node_count` is 0, nothing else in it is valid. */
typedef struct ffx_cut_cells {
    ffx_cut_cache cache, last_cache;
    uint64_t frame_signature;
    /* A hash of the rows and the colliders in them, or 0 for none. While it stays the same, so do
     * the cut nodes. */
    uint64_t layout_signature;
    struct ffx_crossings *crossings; /* Scratch, by worker. */
    struct ffx_brick_task *tasks;
    uint32_t *first_record;    /* By element, or 0 if it is not cut. */
    uint8_t *cut_element_bits; /* By row: its elements that are cut. */

    struct ffx_hat_integrals *hat_integrals; /* By a cut node's `domain_walls`. */
    ffx_cut_node *cut_nodes;
    size_t cut_node_count;
    /* Whether any cut node has several copies, and whether any is at a rim. */
    bool has_split, has_rims;
    uint8_t *cut_node_bits;   /* By row: a bit for each cut node. */
    uint32_t *first_cut_node; /* By row: the index of its first cut node. */
    /* By element, a bit for each piece that: */
    uint8_t *occupied;    /* holds particles (the caller sets this); */
    uint8_t *reached;     /* shares a node with an occupied piece; */
    uint8_t *has_virtual; /* has a virtual node (valid if there are any). */

    ffx_virtual_node *virtual_nodes;
    ffx_irregular_face *irregular;
    size_t virtual_count, irregular_count;
    ffx_wall_patch *patches;
    size_t patch_count;
    uint32_t *first_patch; /* Scratch, by cut node. */
    ffx_overhang *overhangs;
    size_t overhang_count;
} ffx_cut_cells;

struct ffx_grid;

/* The stages of cutting the grid, in the order of a substep. */

/* cache.c. Cuts the elements of the grid's rows by the colliders in their present poses. */
ffx_status ffx_grid_cut(struct ffx_grid *grid, const ffx_colliders *colliders);
/* cut_nodes.c. Finds the cut nodes and their copies. */
ffx_status ffx_grid_find_cut_nodes(struct ffx_grid *grid);
/* Clears what depends on the particles: `occupied`, and the cut nodes' indices and faces. */
void ffx_grid_clear_cut_nodes(struct ffx_grid *grid);
/* virtual_nodes.c. Gives an index to each copy near an occupied piece, and appends rows
 * for them. */
ffx_status ffx_grid_number_nodes(struct ffx_grid *grid);
/* Corrects `open_area` and `open_volume` at the cut nodes. */
void ffx_grid_set_cut_fractions(struct ffx_grid *grid);
/* wall_patches.c. Lists the patches of the nodes in the liquid. */
ffx_status ffx_grid_find_wall_patches(struct ffx_grid *grid);
/* overhangs.c. Lists the overhangs, and adds the patches that move their area off the nodes. Their
 * faces are left without that area. */
ffx_status ffx_grid_find_overhangs(struct ffx_grid *grid, const ffx_colliders *colliders);
/* Adds the overhangs' areas to their faces, and sets `open`. */
void ffx_grid_open_overhangs(struct ffx_grid *grid);
/* Whether a collider with mass lies under a cut node's hat function. */
bool ffx_cut_node_meets_body(const ffx_cut_cells *cut, const ffx_cut_node *cut_node,
                             const ffx_colliders *colliders);

void ffx_cut_cells_free(ffx_cut_cells *cut);

/* The cut node at `cell`, which must be one. */
static inline ffx_cut_node *ffx_cut_node_at(const ffx_cut_cells *cut, size_t cell)
{
    unsigned before = cut->cut_node_bits[cell / ROW] & ((1u << cell % ROW) - 1);
    before -= before >> 1 & 0x55;
    before = (before & 0x33) + (before >> 2 & 0x33);
    return cut->cut_nodes + cut->first_cut_node[cell / ROW] + (before + (before >> 4)) % 16;
}

/* An element's records, or NULL if it is not cut. */
static inline const ffx_piece *ffx_pieces_of(const ffx_cut_cells *cut, size_t element)
{
    const uint32_t first = cut->first_record[element];
    return first ? cut->cache.records + first : NULL;
}

#endif
