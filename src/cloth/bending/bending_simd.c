/* Bending forces and wrinkles, which the substeps then hold for a while. Each stage is a parallel
 * loop that writes only its own part, and the next stage gathers from it. */
#include "cloth/dynamics/packed_wide.h"

/* Triangles and hinges go through each step of their formulas this many vectors at a time. As one
 * loop, the processor would mostly wait for each square root and division. */
enum {
    CHUNK = 16
};

typedef struct bending_job {
    const ffx_cloth *cloth;
    float ahead, length;
    size_t parts;
} bending_job;

static ffx_range part_of(const bending_job *job, size_t part, size_t count)
{
    return (ffx_range){count * part / job->parts, count * (part + 1) / job->parts};
}

static void predict_positions(const bending_job *job, size_t part)
{
    const ffx_packed_vertices packed = job->cloth->packed;
    const ffx_range blocks = part_of(job, part, job->cloth->springs.block_count);
    float *predicted = job->cloth->bending.predicted;
    const float ahead = job->ahead;
    for (size_t i = blocks.begin * FFX_BLOCK_FLOATS; i < blocks.end * FFX_BLOCK_FLOATS;
         i += FFX_LANES)
        wide_store(predicted + i,
                   wide_load(packed.position + i) + wide_load(packed.velocity + i) * ahead);
}

/* A grid */

/* The offsets, in floats, from an interleaved block to its two neighbours. At the end of a strip
 * the neighbour is the block at the row's other end, shifted by one lane. What is read beyond the
 * cloth's border has no stiffness and no moment. */
typedef struct neighbours {
    ptrdiff_t before, after;
} neighbours;

FFX_INLINE neighbours along_row(size_t k, size_t blocks_per_row)
{
    const ptrdiff_t wrap = (ptrdiff_t)(blocks_per_row - 1) * FFX_BLOCK_FLOATS - 1;
    return (neighbours){k == 0 ? wrap : -FFX_BLOCK_FLOATS,
                        k + 1 == blocks_per_row ? -wrap : FFX_BLOCK_FLOATS};
}

FFX_INLINE wide3 second_difference(const float *middle, neighbours around)
{
    const wide3 here = load_columns(middle).xyz;
    return wide3_add(wide3_sub(load_columns(middle + around.before).xyz, here),
                     wide3_sub(load_columns(middle + around.after).xyz, here));
}

/* Over the cell that reaches from `corner` by the offsets `along` and `across`. */
FFX_INLINE wide3 mixed_difference(const float *corner, ptrdiff_t along, ptrdiff_t across)
{
    return wide3_sub(
        wide3_sub(load_columns(corner + across + along).xyz, load_columns(corner + across).xyz),
        wide3_sub(load_columns(corner + along).xyz, load_columns(corner).xyz));
}

/* Finds a grid's moments or, if `applying`, adds their differences to the loads. */
FFX_INLINE void bend_grid(const bending_job *job, size_t part, bool applying)
{
    const ffx_bending bending = job->cloth->bending;
    const ffx_packed_vertices packed = job->cloth->packed;
    const ffx_range blocks = part_of(job, part, job->cloth->springs.block_count);
    const size_t blocks_per_row = job->cloth->springs.blocks_per_row;
    const ptrdiff_t row = (ptrdiff_t)blocks_per_row * FFX_BLOCK_FLOATS;
    const neighbours across = {-row, row};
    float *const *moments = bending.grid_moments;
    size_t k = blocks.begin % blocks_per_row;
    for (size_t block = blocks.begin; block < blocks.end; block++) {
        const neighbours along = along_row(k, blocks_per_row);
        k = k + 1 == blocks_per_row ? 0 : k + 1;
        for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES) {
            const size_t i = block * FFX_BLOCK_FLOATS + lane;
            if (applying) {
                const wide3 sum =
                    wide3_add(wide3_add(second_difference(moments[FFX_ALONG_ROW] + i, along),
                                        second_difference(moments[FFX_ALONG_COLUMN] + i, across)),
                              mixed_difference(moments[FFX_TWIST] + i, along.before, -row));
                const wide gain = load_columns(packed.position + i).w * -job->length;
                store_columns(
                    packed.delta_v + i,
                    wide3_add_scaled(load_columns(packed.load_delta_v + i).xyz, sum, gain));
                continue;
            }
            const wide3 differences[] = {second_difference(bending.predicted + i, along),
                                         second_difference(bending.predicted + i, across),
                                         mixed_difference(bending.predicted + i, along.after, row)};
            FFX_UNROLL
            for (size_t kind = 0; kind < FFX_GRID_DIFFERENCES; kind++) {
                const wide scale = wide_load(bending.scales[kind] + block * FFX_GROUP + lane);
                store_columns(moments[kind] + i,
                              wide3_scale(differences[kind], scale * bending.stiffness));
            }
        }
    }
}

static void find_grid_moments(const void *job, size_t part, size_t worker)
{
    (void)worker;
    bend_grid(job, part, false);
}

static void apply_grid_moments(const void *job, size_t part, size_t worker)
{
    (void)worker;
    bend_grid(job, part, true);
}

/* Wrinkles */

FFX_INLINE const float *fields_of(const ffx_wrinkles *wrinkles, size_t face)
{
    return wrinkles->batches[face / FFX_GROUP].fields + face % FFX_GROUP;
}

FFX_INLINE void gather_corners(const ffx_cloth *cloth, size_t face, size_t count, wide3 *at)
{
    const ffx_wrinkle_batch *batch = &cloth->bending.wrinkles.batches[face / FFX_GROUP];
    FFX_UNROLL
    for (size_t k = 0; k < count; k++)
        at[k] = gather_records(cloth->packed.position, batch->index[k] + face % FFX_GROUP).xyz;
}

FFX_INLINE void store_shortening(const ffx_wrinkles *wrinkles, size_t face, size_t count,
                                 const wide *shortening)
{
    float *first = wrinkles->shortening + ffx_shortening_index((uint32_t)face, 0);
    FFX_UNROLL
    for (size_t k = 0; k < count; k++)
        wide_store(first + k * FFX_GROUP, shortening[k]);
}

/* `count` vectors of triangles, from face `first` on. */
FFX_INLINE void wrinkle_triangles(const ffx_cloth *cloth, ffx_wrinkle_material material,
                                  size_t first, size_t count)
{
    const ffx_wrinkles *wrinkles = &cloth->bending.wrinkles;
    wide_projection projections[CHUNK];
    for (size_t k = 0, face = first; k < count; k++, face += FFX_LANES) {
        wide3 at[3];
        gather_corners(cloth, face, 3, at);
        projections[k] = ffx_begin_projection(at, fields_of(wrinkles, face), material);
    }
    for (int round = 0; round < FFX_PROJECTION_ROUNDS; round++)
        for (size_t k = 0; k < count; k++)
            ffx_improve_projection(&projections[k]);
    for (size_t k = 0, face = first; k < count; k++, face += FFX_LANES) {
        wide shortening[3];
        ffx_wrinkle_triangle(&projections[k], fields_of(wrinkles, face), material, shortening);
        store_shortening(wrinkles, face, 3, shortening);
    }
}

static void wrinkle_faces(const bending_job *job, size_t part)
{
    const ffx_cloth *cloth = job->cloth;
    const ffx_wrinkles *wrinkles = &cloth->bending.wrinkles;
    const ffx_wrinkle_material material = ffx_wrinkle_material_of(
        cloth->config.stretch_stiffness, cloth->config.shear_stiffness, cloth->bending.stiffness);
    const ffx_range batches = part_of(job, part, wrinkles->batch_count);
    const size_t begin = batches.begin * FFX_GROUP, end = batches.end * FFX_GROUP;
    const size_t first_quad = min_z(max_z(wrinkles->triangle_batches * FFX_GROUP, begin), end);
    for (size_t face = begin; face < first_quad; face += (size_t)CHUNK * FFX_LANES)
        wrinkle_triangles(cloth, material, face, min_z((first_quad - face) / FFX_LANES, CHUNK));
    for (size_t face = first_quad; face < end; face += FFX_LANES) {
        wide3 at[4];
        wide shortening[FFX_FACE_SPRINGS];
        gather_corners(cloth, face, 4, at);
        ffx_wrinkle_quad(at, fields_of(wrinkles, face), material, shortening);
        store_shortening(wrinkles, face, FFX_FACE_SPRINGS, shortening);
    }
}

static void shorten_springs(const bending_job *job, size_t part)
{
    const ffx_wrinkles wrinkles = job->cloth->bending.wrinkles;
    const ffx_springs *springs = &job->cloth->springs;
    const ffx_range batches = part_of(job, part, ffx_spring_slot_count(springs) / FFX_GROUP);
    for (size_t slot = batches.begin * FFX_GROUP; slot < batches.end * FFX_GROUP; slot += FFX_LANES)
        wide_store(springs->shortening + slot,
                   wide_gather(wrinkles.shortening, wrinkles.faces[0] + slot) +
                       wide_gather(wrinkles.shortening, wrinkles.faces[1] + slot));
}

/* Hinges */

/* `count` vectors of hinges, from hinge `first` on. */
FFX_INLINE void measure_chunk(const ffx_cloth *cloth, size_t first, size_t count)
{
    const ffx_bending bending = cloth->bending;
    wide_hinge_shape shapes[CHUNK];
    wide_hinge_angle angles[CHUNK];
    for (size_t k = 0, h = first; k < count; k++, h += FFX_LANES) {
        const ffx_hinge_batch *batch = &bending.hinges.batches[h / FFX_GROUP];
        wide3 at[4];
        FFX_UNROLL
        for (size_t j = 0; j < 4; j++)
            at[j] = gather_records(bending.predicted, batch->index[j] + h % FFX_GROUP).xyz;
        shapes[k] = ffx_hinge_shape(at, wide_load(batch->greatest_gradient + h % FFX_GROUP));
    }
    for (size_t k = 0, h = first; k < count; k++, h += FFX_LANES) {
        const ffx_hinge_batch *batch = &bending.hinges.batches[h / FFX_GROUP];
        angles[k] = ffx_hinge_angle(&shapes[k], wide_load(batch->rest_cosine + h % FFX_GROUP),
                                    wide_load(batch->rest_sine + h % FFX_GROUP));
    }
    for (size_t k = 0, h = first; k < count; k++, h += FFX_LANES) {
        const ffx_hinge_batch *batch = &bending.hinges.batches[h / FFX_GROUP];
        const wide_hinge hinge = ffx_hinge_bend(
            &shapes[k], &angles[k], wide_load(batch->greatest_gradient + h % FFX_GROUP));
        wide3 velocity[4];
        FFX_UNROLL
        for (size_t j = 0; j < 4; j++)
            velocity[j] =
                gather_records(cloth->packed.velocity, batch->index[j] + h % FFX_GROUP).xyz;
        wide_store(bending.bends + h, ffx_damped_bend(&hinge, velocity, bending.damping_time));
        FFX_UNROLL
        for (size_t j = 0; j < 4; j++)
            wide_store4(bending.gradients + 16 * h + 4 * j, 16, hinge.gradient[j].x,
                        hinge.gradient[j].y, hinge.gradient[j].z, wide_set(0));
    }
}

static void measure_hinges(const bending_job *job, size_t part)
{
    const ffx_range batches = part_of(job, part, job->cloth->bending.hinges.batch_count);
    const size_t end = batches.end * FFX_GROUP;
    for (size_t h = batches.begin * FFX_GROUP; h < end; h += (size_t)CHUNK * FFX_LANES)
        measure_chunk(job->cloth, h, min_z((end - h) / FFX_LANES, CHUNK));
}

static void find_hinge_moments(const void *opaque, size_t part, size_t worker)
{
    (void)worker;
    const bending_job *job = opaque;
    const ffx_bending bending = job->cloth->bending;
    const ffx_range batches = part_of(job, part, bending.hinges.batch_count);
    for (size_t h = batches.begin * FFX_GROUP; h < batches.end * FFX_GROUP; h += FFX_LANES) {
        const uint32_t *starts = bending.hinges.row_starts + h / FFX_GROUP;
        wide moment = wide_set(0);
        for (size_t k = starts[0]; k < starts[1]; k++) {
            const ffx_stiffness_batch *entries = &bending.hinges.stiffness[k];
            moment += wide_load(entries->stiffness + h % FFX_GROUP) *
                      wide_gather(bending.bends, entries->hinge + h % FFX_GROUP);
        }
        wide_store(bending.moments + h, moment * bending.stiffness);
    }
}

static void apply_hinge_moments(const void *opaque, size_t part, size_t worker)
{
    (void)worker;
    const bending_job *job = opaque;
    const ffx_bending bending = job->cloth->bending;
    const ffx_packed_vertices packed = job->cloth->packed;
    const ffx_sort corners = bending.hinges.corners;
    const ffx_range blocks = part_of(job, part, job->cloth->springs.block_count);
    for (size_t p = blocks.begin * FFX_GROUP; p < blocks.end * FFX_GROUP; p++) {
        quad sum = {0};
        for (size_t k = corners.start[p]; k < corners.start[p + 1]; k++)
            sum += quad_load(bending.gradients + 4 * (size_t)corners.order[k]) *
                   bending.moments[corners.order[k] / 4];
        quad_store(packed.delta_v + 4 * p, quad_load(packed.load_delta_v + 4 * p) +
                                               sum * (packed.position[4 * p + 3] * -job->length));
    }
}

/* Wrinkles share the first two loops of bending. */

static void predict_and_wrinkle(const void *job, size_t part, size_t worker)
{
    (void)worker;
    predict_positions(job, part);
    wrinkle_faces(job, part);
}

static void measure_and_shorten(const void *opaque, size_t part, size_t worker)
{
    (void)worker;
    const bending_job *job = opaque;
    if (job->cloth->bending.stiffness > 0)
        measure_hinges(job, part);
    shorten_springs(job, part);
}

void FFX_SIMD_FUNCTION(ffx_cloth_bend)(const ffx_cloth *cloth, float ahead, float length)
{
    const ffx_context *context = cloth->handle.context;
    const bool is_grid = cloth->springs.blocks_per_row > 0;
    const float undamped = ahead - cloth->bending.damping_time; /* Hinges damp by themselves. */
    const bending_job job = {cloth, is_grid ? ahead : undamped, length, cloth->springs.tile_count};
    const size_t work = ffx_cloth_loop_work(cloth);
    ffx_parallel_tasks(context, job.parts, work, predict_and_wrinkle, &job);
    if (!is_grid)
        ffx_parallel_tasks(context, job.parts, work, measure_and_shorten, &job);
    if (cloth->bending.stiffness == 0)
        return;
    ffx_parallel_tasks(context, job.parts, work, is_grid ? find_grid_moments : find_hinge_moments,
                       &job);
    ffx_parallel_tasks(context, job.parts, work, is_grid ? apply_grid_moments : apply_hinge_moments,
                       &job);
}
