/* Colliders on the grid, by the virtual node method (Molino et al. 2004, Bedrossian et al. 2010).
 *
 * An element is the cube between eight nodes, and is named by its lowest one. It holds 4 x 4 x 4
 * samples. A collider's surface blocks the link between two samples that it lies between, so
 * solids, shells and any union of them are all alike. The samples that stay linked form the
 * element's pieces. A node has one copy for each set of pieces that are connected under its hat:
 * the first copy takes the node's place in the fields, and the others are virtual nodes. */
#ifndef FFX_GRID_CUT_CELLS_CUT_CELLS_H
#define FFX_GRID_CUT_CELLS_CUT_CELLS_H

#include "bodies/colliders.h"
#include "grid/rows.h"

enum {
    SAMPLES = 4, /* Along an element. A mask has bit x + 4 y + 16 z. */
    BRICK = 4,   /* Elements along a brick, which is cut and cached as a whole. */
    MAX_PIECES = 4,
    MAX_COPIES = 8,
    NO_COPY = 0xff,
};

/* One piece of an element, and one collider's surface on it. An element's pieces follow each other,
 * and then come records of their further colliders. Corners are numbered x + 2 y + 4 z. */
typedef struct ffx_piece {
    uint64_t samples;
    uint16_t exits[6]; /* By face of the element: the samples that are linked through it. */
    struct ffx_lines { /* By axis: the lines of samples that it has, in the same order. */
        uint16_t met, broken, whole; /* In part, in several parts, and from face to face. */
    } lines[3];
    uint8_t samples_along[3];          /* Of the element, that lie in the domain. */
    uint8_t element;                   /* Within its brick. */
    uint8_t piece;                     /* Its own number, or that of the piece that it adds to. */
    uint8_t piece_count, record_count; /* Of the element. Where all is solid: 0 and 1. */
    float volume[8];                   /* The integral of each corner's hat. */
    ffx_vec3 normal;                   /* A point of the element is in the piece if its offset */
    float clear;                       /* from corner 0 along the normal exceeds this. */
    float wall;                        /* The mean such offset of its surface. */
    float hits, agreement; /* Its blocked links, and the length of the sum of their normals. */

    uint32_t collider;
    float area[3][8]; /* The integral over the surface of each hat times the normal into it. */
    float beyond[3];  /* How far the surface lies beyond the outermost nodes, on average. */
} ffx_piece;

typedef struct ffx_brick {
    uint64_t signature; /* Of the colliders that were cut; 0 for none. */
    uint32_t first, count;
} ffx_brick;

/* The bricks of one substep. Those whose colliders have not moved are copied to the next. */
typedef struct ffx_cut_cache {
    ffx_tile_table tiles;
    ffx_brick (*bricks)[8]; /* By tile. */
    ffx_piece *records;     /* Number 0 is not used. */
    size_t room;
} ffx_cut_cache;

/* A cell with a cut element round it. Its element number e has it as corner 7 - e. */
typedef struct ffx_site {
    uint32_t cell, elements[8];
    uint8_t copy_of[8][MAX_PIECES]; /* By element and piece, or NO_COPY. */
    uint8_t copy_count;
    uint8_t
        ends; /* Bit 2 axis + side is set if it is the last node before that wall of the domain. */
    uint8_t rims;    /* A bit for each copy that wraps round the rim of a thin wall. */
    float closed[3]; /* By axis: the volume in rims and slivers that faces here do not carry. */
    uint32_t nodes[MAX_COPIES]; /* 0 for a copy that no liquid is near. */
    float open_volume[MAX_COPIES];
    uint32_t irregular[6]; /* By face of the placed copy: an irregular face from 1 up, or 0. */
} ffx_site;

typedef struct ffx_virtual_node {
    uint32_t site, copy;
    uint32_t irregular[6];
} ffx_virtual_node;

/* A face of a virtual node. Number n has its values at index n of the appended rows. */
typedef struct ffx_irregular_face {
    uint32_t nodes[2]; /* LOWER and UPPER. */
    int32_t axis;
    float open;
} ffx_irregular_face;

/* A collider's surface under one node's hat. Pressure p at the node pushes it with p * area, and
 * at velocity u it makes room for the volume area . u. */
typedef struct ffx_wall_patch {
    uint32_t node, collider;
    ffx_vec3 point; /* The node's, in metres. */
    ffx_vec3 area;  /* Along the normal into the collider. */
    ffx_vec3
        skew; /* On a flat wall: the part of that which lies along it, by the samples' error. */
    ffx_vec3 beyond; /* By axis: the liquid whose weight it bears, though no pressure says so. */
} ffx_wall_patch;

/* Zeroed, it is ready for use. Nothing else in it is valid while site_count is 0. */
typedef struct ffx_cut_cells {
    ffx_cut_cache cache, last_cache;
    uint64_t frame_signature;
    uint64_t layout_signature;       /* While it stays the same, so do the sites. 0 for none. */
    struct ffx_crossings *crossings; /* Scratch, per thread. */
    struct ffx_brick_task *tasks;
    uint32_t *first_record; /* By element, or 0 if it is not cut. */
    uint8_t *cut_bits;      /* By row: its elements that are cut. */

    struct ffx_hat_lengths *hat_lengths; /* By a site's `ends`. */
    ffx_site *sites;
    size_t site_count;
    bool has_split, has_rims; /* Whether any site has several copies, or one at a rim. */
    uint8_t *site_bits;       /* By row: its cells that are sites, */
    uint32_t *first_site;     /* and the first of them. */
    uint8_t *occupied; /* By element: a bit for each piece with particles, which the caller sets, */
    uint8_t *reached;  /* for each that shares a node with such a piece, */
    uint8_t *has_virtual; /* and, if there are any, for each with a virtual node. */

    ffx_virtual_node *virtual_nodes;
    ffx_irregular_face *irregular;
    size_t virtual_count, irregular_count;
    ffx_wall_patch *patches;
    size_t patch_count;
    uint32_t *first_patch; /* Scratch, by site. */
} ffx_cut_cells;

struct ffx_grid;

/* In the order of a substep. */

/* cut_cache.c. Cuts the elements of the grid's rows by the colliders as they are placed. */
ffx_status ffx_grid_cut(struct ffx_grid *grid, const ffx_colliders *colliders);
/* sites.c. Finds the copies of the nodes. */
ffx_status ffx_grid_find_sites(struct ffx_grid *grid);
/* Clears what depends on the particles: `occupied`, and the sites' nodes and faces. */
void ffx_grid_clear_sites(struct ffx_grid *grid);
/* virtual_nodes.c. Gives a node to each copy near an occupied piece, and appends rows for them. */
ffx_status ffx_grid_number_nodes(struct ffx_grid *grid);
/* Corrects `open` and `open_volume` at the sites. */
void ffx_grid_open_sites(struct ffx_grid *grid);
/* wall_patches.c. Lists the patches of the nodes in the liquid. */
ffx_status ffx_grid_find_wall_patches(struct ffx_grid *grid);

void ffx_cut_cells_free(ffx_cut_cells *cut);

static inline ffx_site *ffx_site_at(const ffx_cut_cells *cut, size_t cell)
{
    unsigned before = cut->site_bits[cell / ROW] & ((1u << cell % ROW) - 1);
    before -= before >> 1 & 0x55;
    before = (before & 0x33) + (before >> 2 & 0x33);
    return cut->sites + cut->first_site[cell / ROW] + (before + (before >> 4)) % 16;
}

/* NULL for an element that is not cut. */
static inline const ffx_piece *ffx_pieces_of(const ffx_cut_cells *cut, size_t element)
{
    const uint32_t first = cut->first_record[element];
    return first ? cut->cache.records + first : NULL;
}

#endif
