/* Splits each cut element into its pieces, and integrates the hat functions over them. */
#include "grid/cut_cells/brick.h"

#include <string.h>

static const int STRIDE[3] = {1, SAMPLES, SAMPLES *SAMPLES};
/* By axis: the mask of an element's first layer of samples. */
static const uint64_t FIRST_LAYER[3] = {0x1111111111111111u, 0x000f000f000f000fu, 0xffffu};

/* An element's samples along one axis. */
typedef struct sample_line {
    /* The length in cells that each sample stands for; 0 outside the domain. */
    float length[SAMPLES];
    float upper[SAMPLES]; /* The UPPER corner's hat function at each sample. */
    /* Bounds of that hat function, which are equal beyond the outermost nodes. */
    float least, most;
} sample_line;

typedef struct cut_element {
    sample_line lines[3];
    int dimensions;
    uint64_t inside; /* The samples in the domain, and in no convex solid. */
    const uint64_t *blocked;
    ffx_link_hit (*hits)[64];
} cut_element;

static float offset_of(int sample)
{
    return ((float)sample + 0.5f) / SAMPLES;
}

static sample_line line_of(const ffx_grid_frame *frame, int axis, int32_t first)
{
    if (axis >= frame->dimensions)
        return (sample_line){.length = {1}};
    const ffx_grid_axis *along = &frame->axes[axis];
    sample_line line = {.least = first < 0 ? 1 : 0, .most = first < SAMPLES * along->last ? 1 : 0};
    for (int k = 0; k < SAMPLES; k++) {
        const int32_t sample = first + k;
        const double to_wall = along->extent - (sample - FIRST_SAMPLE) / (double)SAMPLES;
        if (sample >= FIRST_SAMPLE && sample <= along->last_sample)
            line.length[k] = sample < along->last_sample ? 1.0f / SAMPLES : (float)to_wall;
        line.upper[k] = clamp_f(offset_of(k), line.least, line.most);
    }
    return line;
}

/* Grows a mask of samples to all that are linked to them. */
static uint64_t flood(const cut_element *element, uint64_t piece)
{
    uint64_t links[3]; /* The samples that are linked to their UPPER neighbour. */
    for (int axis = 0; axis < 3; axis++)
        links[axis] = element->inside & element->inside >> STRIDE[axis] &
                      ~(FIRST_LAYER[axis] << (SAMPLES - 1) * STRIDE[axis]) &
                      ~element->blocked[2 * axis + UPPER];
    for (uint64_t before = 0; before != piece;) {
        before = piece;
        for (int axis = 0; axis < 3; axis++)
            piece |= (piece & links[axis]) << STRIDE[axis] | (piece >> STRIDE[axis] & links[axis]);
    }
    return piece;
}

/* Whether a piece lies behind a mesh's triangles. Where holes or overlaps let it touch both front
 * and back faces, the majority of its blocked links decides. */
static bool is_solid(const cut_element *element, uint64_t piece)
{
    int votes = 0;
    for (int direction = 0; direction < 6; direction++)
        for (uint64_t left = piece & element->blocked[direction]; left; left &= left - 1)
            votes += element->hits[direction][__builtin_ctzll(left)].from_inside ? 1 : -1;
    return votes > 0;
}

/* The 16 samples of a mask that lie on one face of the element. */
static uint16_t layer_of(uint64_t mask, int axis, int side)
{
    mask = mask >> side * (SAMPLES - 1) * STRIDE[axis] & FIRST_LAYER[axis];
    if (axis == 2)
        return (uint16_t)mask;
    const int shift = axis == 0 ? 15 : 12; /* The four planes interleave without overlap. */
    return (uint16_t)(mask | mask >> shift | mask >> 2 * shift | mask >> 3 * shift);
}

static struct ffx_lines lines_of(const cut_element *element, uint64_t piece, int axis)
{
    const uint64_t first = FIRST_LAYER[axis], last = first << (SAMPLES - 1) * STRIDE[axis];
    const uint64_t continued = (piece & ~last & ~element->blocked[2 * axis + UPPER])
                               << STRIDE[axis];
    uint64_t met = 0, broken = 0, whole = first;
    for (int k = 0; k < SAMPLES; k++) {
        const uint64_t starts = (piece & ~continued) >> k * STRIDE[axis] & first;
        broken |= met & starts;
        met |= starts;
        whole &= (k == 0 ? piece : continued) >> k * STRIDE[axis];
    }
    /* The element ends halfway along the outer links. */
    for (int side = LOWER; side <= UPPER; side++) {
        const int shift = side * (SAMPLES - 1) * STRIDE[axis], direction = 2 * axis + side;
        for (uint64_t left = whole & element->blocked[direction] >> shift; left; left &= left - 1)
            if (element->hits[direction][__builtin_ctzll(left) + shift].distance < 0.5f)
                whole &= ~(left & -left);
    }
    return (struct ffx_lines){layer_of(met, axis, LOWER), layer_of(broken, axis, LOWER),
                              layer_of(whole, axis, LOWER)};
}

/* Distributes `amount` over an element's corners with the trilinear weights of a point. */
static void add_hats(float sums[8], const float upper[3], float amount)
{
    const float x[2] = {amount - amount * upper[0], amount * upper[0]};
    const float y = upper[1], z = upper[2];
    const float square[4] = {x[0] - x[0] * y, x[1] - x[1] * y, x[0] * y, x[1] * y};
    for (int n = 0; n < 4; n++) {
        sums[n] += square[n] - square[n] * z;
        sums[n + 4] += square[n] * z;
    }
}

static void integrate_samples(const cut_element *element, ffx_piece *piece)
{
    const sample_line *x = element->lines, *y = x + 1, *z = x + 2;
    for (int row = 0; row < SAMPLES * SAMPLES; row++) {
        const unsigned bits = piece->samples >> SAMPLES * row & 15;
        if (!bits)
            continue;
        float length = 0, upper = 0;
        for (int k = 0; k < SAMPLES; k++) {
            const float own = (float)(bits >> k & 1) * x->length[k];
            length += own;
            upper += own * x->upper[k];
        }
        add_hats(piece->volume,
                 (float[]){upper / length, y->upper[row % SAMPLES], z->upper[row / SAMPLES]},
                 length * y->length[row % SAMPLES] * z->length[row / SAMPLES]);
    }
}

/* The lines along each axis all measure the volume between the samples and the surface. This is the
 * weight of one axis, which favours the lines that meet the surface at right angles. */
static float weight_of_axis(const ffx_link_hit *hit, int axis)
{
    float powers[3];
    for (int n = 0; n < 3; n++) {
        const float square = (float)(hit->normal[n] * hit->normal[n]);
        powers[n] = square * square;
    }
    return powers[axis] / (powers[0] + powers[1] + powers[2] + 1);
}

/* The record for a collider's surface on piece `k`. If the element has no record to spare, it is
 * the piece's first record. */
static ffx_piece *record_for(ffx_piece *records, int k, uint32_t collider)
{
    if (records[k].collider == UINT32_MAX)
        records[k].collider = collider;
    if (records[k].collider == collider)
        return &records[k];
    for (int n = records->piece_count; n < records->record_count; n++)
        if (records[n].piece == k && records[n].collider == collider)
            return &records[n];
    if (records->record_count == MAX_RECORDS)
        return &records[k];
    ffx_piece *added = &records[records->record_count++];
    *added = (ffx_piece){.element = records->element, .piece = (uint8_t)k, .collider = collider};
    return added;
}

/* Corrects piece `k`'s volumes for where the surface really lies, and measures that surface. */
static void integrate_surface(const cut_element *element, ffx_piece *records, int k)
{
    ffx_piece *piece = &records[k];
    ffx_vec3 points[6 * 64], normal = {0};
    int count = 0;
    float sampled[8];
    memcpy(sampled, piece->volume, sizeof sampled);
    for (int direction = 0; direction < 2 * element->dimensions; direction++) {
        const int axis = direction / 2;
        const float sign = direction % 2 == UPPER ? 1 : -1;
        const sample_line *line = &element->lines[axis];
        for (uint64_t left = piece->samples & element->blocked[direction]; left; left &= left - 1) {
            const int bit = __builtin_ctzll(left), at[3] = {bit & 3, bit >> 2 & 3, bit >> 4};
            const ffx_link_hit *hit = &element->hits[direction][bit];
            float upper[3], point[3], area = 1;
            for (int n = 0; n < 3; n++) {
                upper[n] = element->lines[n].upper[at[n]];
                point[n] = offset_of(at[n]);
                area *= n == axis ? 1 : element->lines[n].length[at[n]];
            }
            const float distance = hit->distance / SAMPLES, half = 0.5f / SAMPLES;
            const float counted = direction % 2 == UPPER ? line->length[at[axis]] - half : half;
            upper[axis] =
                clamp_f(point[axis] + sign * (distance + counted) / 2, line->least, line->most);
            add_hats(piece->volume, upper, area * (distance - counted) * weight_of_axis(hit, axis));

            point[axis] += sign * distance;
            upper[axis] = clamp_f(point[axis], line->least, line->most);
            ffx_piece *record = record_for(records, k, hit->collider);
            add_hats(record->area[axis], upper, sign * area);
            if (line->least == line->most)
                record->beyond[axis] += sign * area * (point[axis] - upper[axis]);

            points[count++] = v3(point[0], point[1], point[2]);
            const ffx_vec3 own = v3(hit->normal[0], hit->normal[1], hit->normal[2]);
            normal = v3_add_scaled(normal, own, hit->normal[axis] * sign > 0 ? -1 : 1);
        }
    }
    piece->normal = v3_unit(normal);
    piece->hits = (float)count;
    piece->normal_sum_length = v3_length(normal) / UNIT_NORMAL;
    float least = INFINITY, most = -INFINITY;
    for (int n = 0; n < count; n++) {
        least = min_f(v3_dot(points[n], piece->normal), least);
        most = max_f(v3_dot(points[n], piece->normal), most);
        piece->wall_height += v3_dot(points[n], piece->normal) / (float)count;
    }
    /* The margin allows for a curved surface that bulges between the lines of samples. */
    piece->clear_height = most + 0.5f * (most - least) + 0.015f;
    for (int corner = 0; corner < 8; corner++)
        piece->volume[corner] = max_f(piece->volume[corner], 0.01f * sampled[corner]);
}

static size_t split_element(const cut_element *element, uint8_t number, ffx_piece *records)
{
    uint64_t found[MAX_PIECES];
    int count = 0;
    for (uint64_t left = element->inside; left;) {
        uint64_t piece = flood(element, left & -left);
        left &= ~piece;
        if (is_solid(element, piece))
            continue;
        /* If there are too many pieces, the smallest count as solid. */
        for (int k = 0; count == MAX_PIECES && k < count; k++) {
            if (__builtin_popcountll(piece) > __builtin_popcountll(found[k])) {
                const uint64_t smaller = found[k];
                found[k] = piece;
                piece = smaller;
            }
        }
        if (count < MAX_PIECES)
            found[count++] = piece;
    }
    for (int k = 0; k < max_i(count, 1); k++)
        records[k] = (ffx_piece){.samples = k < count ? found[k] : 0,
                                 .element = number,
                                 .piece = (uint8_t)k,
                                 .piece_count = (uint8_t)count,
                                 .record_count = (uint8_t)max_i(count, 1),
                                 .collider = UINT32_MAX};
    for (int k = 0; k < count; k++) {
        for (int direction = 0; direction < 6; direction++)
            records[k].exits[direction] =
                layer_of(found[k] & ~element->blocked[direction], direction / 2, direction % 2);
        for (int axis = 0; axis < 3; axis++) {
            records[k].lines[axis] = lines_of(element, found[k], axis);
            for (int n = 0; n < SAMPLES; n++)
                records[k].samples_along[axis] += element->lines[axis].length[n] > 0;
        }
        integrate_samples(element, &records[k]);
        integrate_surface(element, records, k);
    }
    for (ffx_piece *record = records; record < records + records->record_count; record++) {
        for (int axis = 0; axis < 3; axis++) {
            float area = 0;
            for (int corner = 0; corner < 8 && record->beyond[axis] != 0; corner++)
                area += record->area[axis][corner];
            record->beyond[axis] =
                area != 0 ? clamp_f(record->beyond[axis] / area, -1.2f, 1.2f) : 0;
        }
    }
    return records->record_count;
}

size_t ffx_crossings_to_pieces(ffx_crossings *brick)
{
    if (!brick->cut || brick->buried)
        return 0;
    sample_line lines[3][BRICK];
    uint64_t inside[3][BRICK] = {0};
    for (int axis = 0; axis < 3; axis++) {
        for (int n = 0; n < BRICK; n++) {
            lines[axis][n] = line_of(brick->frame, axis, brick->first[axis] + SAMPLES * n);
            for (int k = 0; k < SAMPLES; k++)
                if (lines[axis][n].length[k] > 0)
                    inside[axis][n] |= FIRST_LAYER[axis] << k * STRIDE[axis];
        }
    }
    size_t count = 0;
    for (uint64_t left = brick->cut; left; left &= left - 1) {
        const int number = __builtin_ctzll(left);
        const int x = number % BRICK, y = number / BRICK % BRICK, z = number / (BRICK * BRICK);
        const cut_element element = {{lines[0][x], lines[1][y], lines[2][z]},
                                     brick->frame->dimensions,
                                     inside[0][x] & inside[1][y] & inside[2][z] &
                                         ~brick->solid[number],
                                     brick->blocked[number],
                                     brick->hits[number]};
        count += split_element(&element, (uint8_t)number, brick->records + count);
    }
    return count;
}
