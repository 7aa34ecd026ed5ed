/* Spring forces on a grid. A tile's vertices are turned into columns, each pair of directions is
 * one streaming loop over those, and the forces are turned back into records. */
#include "cloth/wide_springs.h"

/* The two ends have columns of their own, because a load that overlaps a recent store stalls. */
typedef struct tile_columns {
    float *position[3], *velocity[3], *on_a[3], *on_b[3];
} tile_columns;

static tile_columns columns_of(const ffx_weave *weave, size_t thread)
{
    const size_t length = weave->column_length;
    float *first = weave->columns + thread * FFX_WEAVE_COLUMNS * length;
    tile_columns columns;
    for (size_t axis = 0; axis < 3; axis++) {
        columns.position[axis] = first + axis * length;
        columns.velocity[axis] = first + (3 + axis) * length;
        columns.on_a[axis] = first + (6 + axis) * length;
        columns.on_b[axis] = first + (9 + axis) * length;
    }
    return columns;
}

FFX_INLINE wide3 load_records(ffx_cloth_vector *records)
{
    static const uint32_t successive[] = {0, 1, 2, 3, 4, 5, 6, 7};
    wide fields[4];
    wide_gather4(floats(records), 4, successive, fields);
    return (wide3){fields[0], fields[1], fields[2]};
}

FFX_INLINE void fill_columns(const tile_columns *columns, const ffx_cloth *cloth,
                             ffx_range vertices)
{
    const wide3 zero = wide3_set(v3_all(0));
    for (size_t k = 0; k < cloth->weave.column_length; k += FFX_LANES) {
        const size_t i = min_z(vertices.begin + k, vertices.end);
        wide3_store(columns->position, k, load_records(cloth->position + i));
        wide3_store(columns->velocity, k, load_records(cloth->velocity + i));
        wide3_store(columns->on_a, k, zero);
        wide3_store(columns->on_b, k, zero);
    }
}

/* The springs of one tile in one direction. */
typedef struct strand {
    const float *rest_length, *stiffness, *damping;
    size_t offset;
    bool limited;
} strand;

FFX_INLINE strand strand_of(const ffx_weave *weave, size_t tile, size_t direction)
{
    const size_t first = (tile * FFX_WEAVE_DIRECTIONS + direction) * weave->stride;
    return (strand){weave->rest_length + first, weave->stiffness + first, weave->damping + first,
                    weave->offset[direction], direction < FFX_WEAVE_LIMITED};
}

/* Adds the pull of the springs that start at `a` to their far ends, and returns it. */
FFX_INLINE wide3 pull_far_ends(const tile_columns *columns, strand springs, size_t a,
                               spring_spans spans, wide3 velocity)
{
    const size_t b = a + springs.offset;
    const wide3 pull =
        spring_pull(spans, wide3_sub(wide3_load(columns->velocity, b), velocity),
                    wide_load(springs.rest_length + a), wide_load(springs.stiffness + a),
                    wide_load(springs.damping + a));
    wide3_store(columns->on_b, b, wide3_add(wide3_load(columns->on_b, b), pull));
    return pull;
}

/* Two directions share the loads and stores of their near ends, and hide the latency of each
 * other's root and division. Returns the greatest excess over the strain limit. */
FFX_INLINE wide pull_along(const tile_columns *columns, const ffx_cloth *cloth, size_t tile,
                           size_t first, size_t second)
{
    const strand strands[2] = {strand_of(&cloth->weave, tile, first),
                               strand_of(&cloth->weave, tile, second)};
    const size_t count = cloth->weave.stride;
    const float limit = cloth->config.strain_limit;
    wide excess = wide_set(0);
    for (size_t a = 0; a < count; a += FFX_LANES) {
        const wide3 position = wide3_load(columns->position, a);
        spring_spans spans[2];
        FFX_UNROLL
        for (int k = 0; k < 2; k++)
            spans[k] =
                measure(wide3_sub(wide3_load(columns->position, a + strands[k].offset), position));

        const wide3 velocity = wide3_load(columns->velocity, a);
        wide3 sum = wide3_load(columns->on_a, a);
        FFX_UNROLL
        for (int k = 0; k < 2; k++) {
            sum = wide3_add(sum, pull_far_ends(columns, strands[k], a, spans[k], velocity));
            const wide rest = wide_load(strands[k].rest_length + a);
            if (strands[k].limited)
                excess = wide_max(excess, FFX_SPRING_EXCESS(spans[k].length, rest, limit));
        }
        wide3_store(columns->on_a, a, sum);
    }
    return excess;
}

FFX_INLINE void add_to_records(const tile_columns *columns, float *force, size_t count)
{
    size_t k = 0;
    for (; k + FFX_LANES <= count; k += FFX_LANES) {
        const wide3 sum = wide3_sub(wide3_load(columns->on_a, k), wide3_load(columns->on_b, k));
        float records[4 * FFX_LANES];
        wide_store4(records, 4, sum.x, sum.y, sum.z, wide_set(0));
        FFX_UNROLL
        for (size_t lane = 0; lane < FFX_LANES; lane++)
            quad_add_to(force + 4 * (k + lane), quad_load(records + 4 * lane));
    }
    for (; k < count; k++)
        for (size_t axis = 0; axis < 3; axis++)
            force[4 * k + axis] += columns->on_a[axis][k] - columns->on_b[axis][k];
}

float FFX_KERNEL(ffx_weave_add_forces)(ffx_cloth *cloth, size_t tile, size_t thread)
{
    const ffx_weave *weave = &cloth->weave;
    const tile_columns columns = columns_of(weave, thread);
    ffx_range vertices = weave->starts[tile];
    vertices.end =
        min_z(vertices.end + weave->offset[FFX_WEAVE_DIRECTIONS - 1], cloth->vertex_count);

    fill_columns(&columns, cloth, vertices);
    /* The far ends of each pair lie about a row apart, so that their stores do not overlap. */
    wide excess = pull_along(&columns, cloth, tile, 0, 1);
    excess = wide_max(excess, pull_along(&columns, cloth, tile, 2, 4));
    excess = wide_max(excess, pull_along(&columns, cloth, tile, 3, 5));
    add_to_records(&columns, floats(cloth->force + vertices.begin), vertices.end - vertices.begin);
    return wide_largest(excess);
}
