/* Cloth in the pressure equation. The grid closes a parted face, and each of its two cells has a
 * vent there instead: a ghost-fluid surface (Gibou et al. 2002) with a pressure of its own. */
#include "flip/flip.h"

/* In cells. It bounds the anchors. */
static const float LEAST_REACH = 0.02f;
/* Of a face, in particles. Less gives no velocity. */
static const float LEAST_WEIGHT = 1e-6f;

static float outward(int face)
{
    return face % 2 == UPPER ? 1 : -1;
}

static void note_parting(ffx_flip *flip, uint32_t number)
{
    const flip_parting *parting = &flip->cloth.partings[number - 1];
    for (int side = LOWER; side <= UPPER; side++) {
        const uint32_t index = flip->cloth.marks[parting->cells[side]].lining;
        flip_lining *lining = &flip->cloth.linings[index];
        const int face = 2 * parting->axis + !side;
        const float reach = side == LOWER ? parting->fraction : 1 - parting->fraction;
        if (index && (!lining->parting[face] || reach < lining->reach[face])) {
            lining->parting[face] = number;
            lining->reach[face] = reach;
            lining->vent[face] = parting->open;
        }
    }
}

/* A sheet cuts the cell's column along the axis that it faces most. Others that face another way,
 * as in a crease, cut their own. */
static float room_of(const flip_cloth *cloth, const flip_lining *lining)
{
    float lengths[3] = {0};
    int nearest = __builtin_ctz(lining->parted);
    for (int face = 0; face < 6; face++) {
        lengths[face / 2] += lining->parting[face] ? lining->reach[face] : 0.5f;
        if (lining->parting[face] && lining->reach[face] < lining->reach[nearest])
            nearest = face;
    }
    const ffx_vec3 normal = cloth->partings[lining->parting[nearest] - 1].normal;
    float room = lengths[nearest / 2];
    for (int face = 0; face < 6; face++) {
        if (!lining->parting[face] || face / 2 == nearest / 2)
            continue;
        if (fabsf(v3_dot(cloth->partings[lining->parting[face] - 1].normal, normal)) < 0.5f) {
            room *= lengths[face / 2];
            lengths[face / 2] = 1;
        }
    }
    return max_f(room, 0.25f);
}

/* A whole face also has the particles of the cell beyond it. */
static void average_velocities(ffx_flip *flip, const flip_lining *lining, float faces[2][4])
{
    ffx_grid *grid = &flip->grid;
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2, side = face % 2;
        const bool whole = !lining->parting[face];
        const size_t other = ffx_cell_beside(&grid->rows, lining->cell, axis, side);
        const flip_lining *beyond =
            &flip->cloth.linings[whole ? flip->cloth.marks[other].lining : 0];
        /* A trace of the opposite face serves where no particle is near this one. */
        const float weight = lining->weight[side][axis] + beyond->weight[!side][axis] +
                             1e-3f * lining->weight[!side][axis];
        const float momentum = lining->velocity[side][axis] + beyond->velocity[!side][axis] +
                               1e-3f * lining->velocity[!side][axis];
        faces[side][axis] = weight > LEAST_WEIGHT ? momentum / weight : 0;
        const size_t index = side == LOWER ? lining->cell : other;
        if (whole && weight > LEAST_WEIGHT && index >= ROW)
            grid->velocity[axis][index] = faces[side][axis];
    }
}

void ffx_flip_close_cut_faces(const ffx_flip *flip, bool closed)
{
    const flip_cloth *cloth = &flip->cloth;
    for (size_t n = 0; cloth->boundary && n < cloth->parting_count; n++) {
        const flip_parting *parting = &cloth->partings[n];
        flip->grid.open[parting->axis][parting->cells[UPPER]] = closed ? 0 : parting->open;
    }
}

void ffx_flip_fit_lining(ffx_flip *flip)
{
    const flip_cloth *cloth = &flip->cloth;
    const ffx_grid *grid = &flip->grid;
    for (size_t n = 0; n < cloth->parting_count; n++)
        note_parting(flip, (uint32_t)n + 1);
    ffx_flip_close_cut_faces(flip, true);
    for (size_t n = 0; n < cloth->parting_count; n++) {
        const flip_parting *parting = &cloth->partings[n];
        for (int side = LOWER; side <= UPPER; side++)
            grid->volume[parting->cells[side]] = 0;
    }
    for (flip_lining *lining = cloth->linings + 1; lining < cloth->linings + cloth->lining_count;
         lining++) {
        const size_t cell = lining->cell;
        if (!lining->parted || !(grid->open_volume[cell] > 0))
            continue;
        lining->room = room_of(cloth, lining);
        grid->volume[cell] = (lining->weight[LOWER][3] + lining->weight[UPPER][3]) *
                             flip->scales.particle_volume / lining->room;
        average_velocities(flip, lining, lining->carry);
    }
}

/* The next liquid cell at the cloth after `lining`, or the first after NULL. */
static flip_lining *next_vented(const ffx_flip *flip, flip_lining *lining)
{
    const flip_cloth *cloth = &flip->cloth;
    if (!cloth->boundary)
        return NULL;
    for (lining = lining ? lining + 1 : cloth->linings;
         lining < cloth->linings + cloth->lining_count; lining++)
        if (lining->liquid)
            return lining;
    return NULL;
}

static float steepness(const flip_lining *lining, int face)
{
    return lining->vent[face] > 0 ? 1 / max_f(lining->reach[face], LEAST_REACH) : 0;
}

void ffx_flip_anchor_vents(ffx_flip *flip)
{
    for (flip_lining *lining = NULL; (lining = next_vented(flip, lining));)
        for (int face = 0; face < 6; face++)
            flip->pressure.poisson.levels[0].dirichlet[flip_unknown_of(flip, lining->cell)] +=
                lining->vent[face] * steepness(lining, face);
}

void ffx_flip_quiet_vents(ffx_flip *flip)
{
    for (flip_lining *lining = NULL; (lining = next_vented(flip, lining));)
        flip->pressure.reflection[flip_unknown_of(flip, lining->cell)] = 0;
}

/* In the units of the solve. */
static float ghost_at(const ffx_flip *flip, const flip_lining *lining, int face)
{
    return lining->ghost[face] * flip->dt / flip->scales.cell_size;
}

static float fall_along(const ffx_flip *flip, int face)
{
    return v3_get(flip->scales.gravity, face / 2) * flip->dt;
}

void ffx_flip_add_vent_flux(ffx_flip *flip)
{
    for (flip_lining *lining = NULL; (lining = next_vented(flip, lining));) {
        for (int face = 0; face < 6; face++) {
            const float speed = lining->carry[face % 2][face / 2] + fall_along(flip, face);
            flip->pressure.poisson.levels[0].b[flip_unknown_of(flip, lining->cell)] +=
                lining->vent[face] *
                (steepness(lining, face) * ghost_at(flip, lining, face) - outward(face) * speed);
        }
    }
}

void ffx_flip_push_vents(ffx_flip *flip)
{
    const float lost = 1 - flip_kept_share(flip);
    for (flip_lining *lining = NULL; (lining = next_vented(flip, lining));) {
        const float pressure = flip->pressure.poisson.solution[flip_unknown_of(flip, lining->cell)];
        for (int face = 0; face < 6; face++) {
            float *carry = &lining->carry[face % 2][face / 2];
            const float gain =
                fall_along(flip, face) +
                outward(face) * steepness(lining, face) * (pressure - ghost_at(flip, lining, face));
            /* A collider may have closed it. */
            const float change = lining->vent[face] > 0 ? gain : -*carry;
            lining->change[face % 2][face / 2] = lost * *carry + change;
            *carry += change;
        }
    }
}

static bool is_submerged(const ffx_grid *grid, size_t cell)
{
    for (int face = 0; face < 6; face++)
        if (grid->open[face / 2][ffx_grid_face(grid, cell, face)] > 0 &&
            grid->liquid_fraction[ffx_cell_beside(&grid->rows, cell, face / 2, face % 2)] <
                SURFACE_FRACTION)
            return false;
    return true;
}

/* A vent is no free surface, so a cell may be too empty there as well as too full. */
void ffx_flip_measure_lining_drift(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    const poisson_level *level = &flip->pressure.poisson.levels[0];
    for (flip_lining *lining = NULL; (lining = next_vented(flip, lining));) {
        const size_t cell = lining->cell, unknown = flip_unknown_of(flip, lining->cell);
        const float excess = (grid->volume[cell] - grid->open_volume[cell]) * lining->room;
        const float cure =
            excess > 0 || is_submerged(grid, cell) ? flip_drift_rate(flip) * excess : 0;
        if (level->inverse_diagonal[unknown] > 0)
            level->b[unknown] =
                clamp_f(cure, -MAX_DRIFT, MAX_DRIFT) * flip->scales.cell_size / flip->dt;
    }
}

void ffx_flip_shift_vents(ffx_flip *flip)
{
    const float limit = MAX_DRIFT * flip->scales.cell_size / flip->dt;
    for (flip_lining *lining = NULL; (lining = next_vented(flip, lining));) {
        const float excess = flip->pressure.poisson.solution[flip_unknown_of(flip, lining->cell)];
        for (int face = 0; face < 6; face++)
            lining->carry[face % 2][face / 2] +=
                outward(face) * clamp_f(steepness(lining, face) * excess, -limit, limit);
    }
}
