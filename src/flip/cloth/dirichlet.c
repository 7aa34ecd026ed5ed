/* Cloth in the pressure equation. The grid closes a cut face, and each of its two cells has a
 * Dirichlet boundary there instead: a ghost-fluid surface (Gibou et al. 2002) at the interface
 * pressure. */
#include "flip/flip.h"

/* In cells: the least distance from a node to the cloth, which bounds the matrix's diagonal. */
static const float MIN_DISTANCE = 0.02f;
/* A face whose particles' weights sum to less than this has no velocity. */
static const float MIN_WEIGHT = 1e-6f;

static float outward(int face)
{
    return face % 2 == UPPER ? 1 : -1;
}

/* Registers a cut face with its two cells, which keep the nearest on each side. */
static void register_cut_face(ffx_flip *flip, uint32_t number)
{
    const flip_cut_face *cut_face = &flip->cloth.cut_faces[number - 1];
    for (int side = LOWER; side <= UPPER; side++) {
        const uint32_t index = flip->cloth.lookup[cut_face->cells[side]].one_sided;
        flip_one_sided_cell *one_sided = &flip->cloth.one_sided_cells[index];
        const int face = 2 * cut_face->axis + !side;
        const float distance = side == LOWER ? cut_face->fraction : 1 - cut_face->fraction;
        if (index && (!one_sided->cut_face[face] || distance < one_sided->distance[face])) {
            one_sided->cut_face[face] = number;
            one_sided->distance[face] = distance;
            one_sided->dirichlet_area[face] = cut_face->open;
        }
    }
}

/* A cell's volume up to the cloth. The nearest sheet shortens the cell along the axis that it cuts.
 * Sheets that face another way, as in a crease, shorten it along theirs. */
static float open_volume_of(const flip_cloth *cloth, const flip_one_sided_cell *one_sided)
{
    float lengths[3] = {0};
    int nearest = __builtin_ctz(one_sided->cut_mask);
    for (int face = 0; face < 6; face++) {
        lengths[face / 2] += one_sided->cut_face[face] ? one_sided->distance[face] : 0.5f;
        if (one_sided->cut_face[face] && one_sided->distance[face] < one_sided->distance[nearest])
            nearest = face;
    }
    const ffx_vec3 normal = cloth->cut_faces[one_sided->cut_face[nearest] - 1].normal;
    float open_volume = lengths[nearest / 2];
    for (int face = 0; face < 6; face++) {
        if (!one_sided->cut_face[face] || face / 2 == nearest / 2)
            continue;
        if (fabsf(v3_dot(cloth->cut_faces[one_sided->cut_face[face] - 1].normal, normal)) < 0.5f) {
            open_volume *= lengths[face / 2];
            lengths[face / 2] = 1;
        }
    }
    return max_f(open_volume, 0.25f);
}

/* Turns a one-sided cell's sums into face velocities. An uncut face also has the particles of the
 * cell beyond it. */
static void average_velocities(ffx_flip *flip, const flip_one_sided_cell *one_sided,
                               float faces[2][4])
{
    ffx_grid *grid = &flip->grid;
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2, side = face % 2;
        const bool uncut = !one_sided->cut_face[face];
        const size_t other = ffx_cell_beside(&grid->rows, one_sided->cell, axis, side);
        const flip_one_sided_cell *beyond =
            &flip->cloth.one_sided_cells[uncut ? flip->cloth.lookup[other].one_sided : 0];
        /* A thousandth of the opposite face's sums gives a velocity to a face that no particle is
         * near. */
        const float weight = one_sided->weight[side][axis] + beyond->weight[!side][axis] +
                             1e-3f * one_sided->weight[!side][axis];
        const float momentum = one_sided->velocity[side][axis] + beyond->velocity[!side][axis] +
                               1e-3f * one_sided->velocity[!side][axis];
        faces[side][axis] = weight > MIN_WEIGHT ? momentum / weight : 0;
        const size_t index = side == LOWER ? one_sided->cell : other;
        if (uncut && weight > MIN_WEIGHT && index >= ROW)
            grid->velocity[axis][index] = faces[side][axis];
    }
}

void ffx_flip_close_cut_faces(const ffx_flip *flip, bool closed)
{
    const flip_cloth *cloth = &flip->cloth;
    for (size_t n = 0; cloth->boundary && n < cloth->cut_face_count; n++) {
        const flip_cut_face *cut_face = &cloth->cut_faces[n];
        flip->grid.open_area[cut_face->axis][cut_face->cells[UPPER]] = closed ? 0 : cut_face->open;
    }
}

void ffx_flip_fit_one_sided_cells(ffx_flip *flip)
{
    const flip_cloth *cloth = &flip->cloth;
    const ffx_grid *grid = &flip->grid;
    for (size_t n = 0; n < cloth->cut_face_count; n++)
        register_cut_face(flip, (uint32_t)n + 1);
    ffx_flip_close_cut_faces(flip, true);
    for (size_t n = 0; n < cloth->cut_face_count; n++) {
        const flip_cut_face *cut_face = &cloth->cut_faces[n];
        for (int side = LOWER; side <= UPPER; side++)
            grid->volume[cut_face->cells[side]] = 0;
    }
    for (flip_one_sided_cell *one_sided = cloth->one_sided_cells + 1;
         one_sided < cloth->one_sided_cells + cloth->one_sided_count; one_sided++) {
        const size_t cell = one_sided->cell;
        if (!one_sided->cut_mask || !(grid->open_volume[cell] > 0))
            continue;
        one_sided->open_volume = open_volume_of(cloth, one_sided);
        grid->volume[cell] = (one_sided->weight[LOWER][3] + one_sided->weight[UPPER][3]) *
                             flip->scales.particle_volume / one_sided->open_volume;
        average_velocities(flip, one_sided, one_sided->advection);
    }
}

/* The next one-sided liquid cell after `one_sided`, or the first if that is NULL. Returns NULL at
 * the end, and in a step without cloth. */
static flip_one_sided_cell *next_liquid_cell(const ffx_flip *flip, flip_one_sided_cell *one_sided)
{
    const flip_cloth *cloth = &flip->cloth;
    if (!cloth->boundary)
        return NULL;
    for (one_sided = one_sided ? one_sided + 1 : cloth->one_sided_cells;
         one_sided < cloth->one_sided_cells + cloth->one_sided_count; one_sided++)
        if (one_sided->liquid)
            return one_sided;
    return NULL;
}

/* 1 / theta of the ghost fluid method, or 0 for a face that is no Dirichlet boundary. */
static float inverse_theta(const flip_one_sided_cell *one_sided, int face)
{
    return one_sided->dirichlet_area[face] > 0 ? 1 / max_f(one_sided->distance[face], MIN_DISTANCE)
                                               : 0;
}

void ffx_flip_add_dirichlet_diagonal(ffx_flip *flip)
{
    for (flip_one_sided_cell *one_sided = NULL; (one_sided = next_liquid_cell(flip, one_sided));)
        for (int face = 0; face < 6; face++)
            flip->pressure.poisson.levels[0].dirichlet[flip_unknown_of(flip, one_sided->cell)] +=
                one_sided->dirichlet_area[face] * inverse_theta(one_sided, face);
}

void ffx_flip_disable_reflection_at_cloth(ffx_flip *flip)
{
    for (flip_one_sided_cell *one_sided = NULL; (one_sided = next_liquid_cell(flip, one_sided));)
        flip->pressure.max_reflection[flip_unknown_of(flip, one_sided->cell)] = 0;
}

/* The interface pressure in the units of the solve. */
static float boundary_value(const ffx_flip *flip, const flip_one_sided_cell *one_sided, int face)
{
    return one_sided->interface_pressure[face] * flip->dt / flip->scales.cell_size;
}

static float body_force_along(const ffx_flip *flip, int face)
{
    return v3_get(flip_body_force_gain(flip), face / 2);
}

void ffx_flip_add_dirichlet_flux(ffx_flip *flip)
{
    for (flip_one_sided_cell *one_sided = NULL; (one_sided = next_liquid_cell(flip, one_sided));) {
        for (int face = 0; face < 6; face++) {
            const float speed =
                one_sided->advection[face % 2][face / 2] + body_force_along(flip, face);
            flip->pressure.poisson.levels[0].b[flip_unknown_of(flip, one_sided->cell)] +=
                one_sided->dirichlet_area[face] *
                (inverse_theta(one_sided, face) * boundary_value(flip, one_sided, face) -
                 outward(face) * speed);
        }
    }
}

void ffx_flip_update_cut_faces(ffx_flip *flip)
{
    const float pic_ratio = 1 - flip_blend_ratio(flip);
    for (flip_one_sided_cell *one_sided = NULL; (one_sided = next_liquid_cell(flip, one_sided));) {
        const float pressure =
            flip->pressure.poisson.solution[flip_unknown_of(flip, one_sided->cell)];
        for (int face = 0; face < 6; face++) {
            float *advection = &one_sided->advection[face % 2][face / 2];
            const float gain = body_force_along(flip, face) +
                               outward(face) * inverse_theta(one_sided, face) *
                                   (pressure - boundary_value(flip, one_sided, face));
            /* A collider may have closed the face. */
            const float change = one_sided->dirichlet_area[face] > 0 ? gain : -*advection;
            one_sided->change[face % 2][face / 2] = pic_ratio * *advection + change;
            *advection += change;
        }
    }
}

static bool is_submerged(const ffx_grid *grid, size_t cell)
{
    for (int face = 0; face < 6; face++)
        if (grid->open_area[face / 2][ffx_grid_face(grid, cell, face)] > 0 &&
            grid->liquid_fraction[ffx_cell_beside(&grid->rows, cell, face / 2, face % 2)] <
                SURFACE_FRACTION)
            return false;
    return true;
}

/* Cloth is no free surface, so a cell beside it can be too empty as well as too full. */
void ffx_flip_set_one_sided_drift(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    const poisson_level *level = &flip->pressure.poisson.levels[0];
    for (flip_one_sided_cell *one_sided = NULL; (one_sided = next_liquid_cell(flip, one_sided));) {
        const size_t cell = one_sided->cell, unknown = flip_unknown_of(flip, one_sided->cell);
        const float excess =
            (grid->volume[cell] - grid->open_volume[cell]) * one_sided->open_volume;
        const float correction =
            excess > 0 || is_submerged(grid, cell) ? flip_drift_rate(flip) * excess : 0;
        if (level->inverse_diagonal[unknown] > 0)
            level->b[unknown] =
                clamp_f(correction, -MAX_DRIFT, MAX_DRIFT) * flip->scales.cell_size / flip->dt;
    }
}

void ffx_flip_shift_cut_faces(ffx_flip *flip)
{
    const float limit = MAX_DRIFT * flip->scales.cell_size / flip->dt;
    for (flip_one_sided_cell *one_sided = NULL; (one_sided = next_liquid_cell(flip, one_sided));) {
        const float excess =
            flip->pressure.poisson.solution[flip_unknown_of(flip, one_sided->cell)];
        for (int face = 0; face < 6; face++)
            one_sided->advection[face % 2][face / 2] +=
                outward(face) * clamp_f(inverse_theta(one_sided, face) * excess, -limit, limit);
    }
}
