/* Disjoint sets of indices, as an array of parents. An index that is its own parent is a root, and
 * stands for its set, so parents[i] = i starts a set. union_find.clh is for concurrent threads. */
#ifndef FFX_MATH_UNION_FIND_H
#define FFX_MATH_UNION_FIND_H

#include <stdint.h>

/* The root of the set that holds `index`. It halves the path on the way. */
static inline uint32_t union_find_root(uint32_t *parents, uint32_t index)
{
    while (parents[index] != index)
        index = parents[index] = parents[parents[index]];
    return index;
}

/* Merges the sets of `a` and `b`, and returns the root. The lower root wins, so the roots do not
 * depend on the order of the merges, and a parent always precedes its child. */
static inline uint32_t union_find_merge(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = union_find_root(parents, a);
    b = union_find_root(parents, b);
    return parents[a > b ? a : b] = a > b ? b : a;
}

/* The label of the set that holds `index`, where each new set takes (*next_label)++. It is for one
 * pass over rising indices that overwrites each parent with this label. */
static inline uint32_t union_find_label(const uint32_t *parents, uint32_t index,
                                        uint32_t *next_label)
{
    return parents[index] == index ? (*next_label)++ : parents[parents[index]];
}

#endif
