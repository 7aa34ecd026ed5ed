/* Picks out the few particles of a batch whose move may have met a collider. */
#ifndef FFX_FLIP_COLLIDE_WIDE_H
#define FFX_FLIP_COLLIDE_WIDE_H

#include "flip/solids.h"
#include "flip/tile_wide.h"

/* The straight paths of a batch in this substep. */
typedef struct moves {
    float *from[3], *to[3];
    size_t count;
} moves;

FFX_INLINE ffx_box bounds_of_moves(const moves *batch)
{
    float least[3], most[3];
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        wide low = wide_set(INFINITY), high = wide_set(-INFINITY);
        for (size_t lane = 0; lane < batch->count; lane += FFX_LANES) {
            /* Spare lanes become NaN, which min and max pass over. */
            const wide_int spare = ~wide_before(lane, batch->count);
            const wide from = wide_load(batch->from[axis] + lane);
            const wide to = wide_load(batch->to[axis] + lane);
            low = wide_min((wide)((wide_int)wide_min(from, to) | spare), low);
            high = wide_max((wide)((wide_int)wide_max(from, to) | spare), high);
        }
        least[axis] = wide_smallest(low);
        most[axis] = wide_largest(high);
    }
    return (ffx_box){v3(least[0], least[1], least[2]), v3(most[0], most[1], most[2])};
}

/* A bit for each move that comes within `margin` of a convex solid's tangent plane, behind which
 * all of the solid lies. */
FFX_INLINE uint64_t moves_near_plane(const moves *batch, const ffx_solid *solid, ffx_vec3 point,
                                     float margin)
{
    ffx_vec3 normal;
    const float least = margin - ffx_solid_distance(solid, point, &normal);
    const wide3 origin = wide3_set(point), out = wide3_set(normal);
    uint64_t near = 0;
    for (size_t lane = 0; lane < batch->count; lane += FFX_LANES) {
        const wide from = wide3_dot(wide3_sub(wide3_load(batch->from, lane), origin), out);
        const wide to = wide3_dot(wide3_sub(wide3_load(batch->to, lane), origin), out);
        near |= (uint64_t)wide_bits(wide_min(from, to) < least) << lane;
    }
    return near;
}

/* The first sieve, by each collider's bounds and, if it is convex, by its shape. */
FFX_INLINE uint64_t moves_near_shapes(const ffx_flip *flip, const moves *batch)
{
    _Static_assert(BATCH <= 64, "a batch has a bit for each move");
    const float margin = 1.01f * flip->scales.clearance + flip->solid_speed * flip->dt;
    const ffx_box reach = box_expand(bounds_of_moves(batch), margin);
    const ffx_vec3 middle = v3_scale(v3_add(reach.lower, reach.upper), 0.5f);
    uint64_t near = 0;
    for (size_t i = 0; i < flip->colliders.count; i++) {
        const ffx_solid *solid = &flip->colliders.items[i].solid;
        if (!box_overlaps(solid->bounds, reach))
            continue;
        near |= flip_is_convex(solid) ? moves_near_plane(batch, solid, middle, margin) : UINT64_MAX;
    }
    return batch->count < 64 ? near & ((UINT64_C(1) << batch->count) - 1) : near;
}

/* The second sieve, by the distance at the centre of the cell where a move began. */
FFX_INLINE unsigned lanes_near_solid_cells(const ffx_flip *flip, const tile_view *view, wide3 from,
                                           wide3 to)
{
    wide local[3];
    positions_in_block(view, (block_layout){0}, from, local);
    const wide_int x = wide_to_int(local[0]), y = wide_to_int(local[1]), z = wide_to_int(local[2]);
    uint32_t rows[FFX_LANES], cells[FFX_LANES];
    wide_store_int(rows, z * ROW + y);
    for (int lane = 0; lane < FFX_LANES; lane++)
        cells[lane] = view->numbers[1][1][rows[lane]] * ROW + (uint32_t)x[lane];
    const wide3 off_centre = {local[0] - wide_from_int(x) - 0.5f,
                              local[1] - wide_from_int(y) - 0.5f,
                              local[2] - wide_from_int(z) - 0.5f};
    const wide3 path = wide3_sub(to, from);
    const wide travel = wide_sqrt(wide3_dot(path, path)) + flip->solid_speed * flip->dt;
    const wide reach = (travel + flip->scales.clearance) * view->inverse_size +
                       wide_sqrt(wide3_dot(off_centre, off_centre));
    return wide_bits(wide_gather(flip->solids.distance, cells) < reach);
}

/* The `count` particles from `first` on have just moved from `from`. */
static inline void stop_at_colliders(const ffx_flip *flip, const tile_view *view,
                                     float from[3][BATCH], size_t first, size_t count)
{
    float *const *position = flip->set->position;
    const moves batch = {{from[0], from[1], from[2]},
                         {position[0] + first, position[1] + first, position[2] + first},
                         count};
    uint64_t near = moves_near_shapes(flip, &batch);
    for (size_t lane = 0; near; lane += FFX_LANES, near >>= FFX_LANES) {
        unsigned lanes = near & ((1u << FFX_LANES) - 1);
        if (lanes)
            lanes &= lanes_near_solid_cells(flip, view, wide3_load(batch.from, lane),
                                            wide3_load(batch.to, lane));
        for (; lanes; lanes &= lanes - 1) {
            const size_t n = lane + (size_t)__builtin_ctz(lanes);
            ffx_flip_collide(flip, first + n, v3_load(batch.from, n));
        }
    }
}

#endif
