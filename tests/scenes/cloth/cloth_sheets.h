/* Sheets of cloth for tests and benchmarks. Each is one metre square and lies in the plane y = 0.
 */
#ifndef TESTS_SCENES_CLOTH_CLOTH_SHEETS_H
#define TESTS_SCENES_CLOTH_CLOTH_SHEETS_H

#include "scenes/scene.h"

typedef enum sheet_kind {
    SHEET_GRID,
    SHEET_IRREGULAR, /* Inner vertices jittered, diagonals and winding at random. */
} sheet_kind;

ffx_cloth_config sheet_defaults(void);

/* Vertex j * side + i lies at or near x = i / (side - 1), z = j / (side - 1). */
ffx_cloth *sheet_create(ffx_context *context, sheet_kind kind, uint32_t side,
                        const ffx_cloth_config *config);

/* Pins the two corners at z = 0, or all four. */
void sheet_pin_corners(ffx_cloth *cloth, uint32_t side, size_t corners);

ffx_cloth_stats sheet_stats(const ffx_cloth *cloth);

/* Both return the cloth with its arrays valid on the host: for reading, and for writing. */
const ffx_cloth *readable(const ffx_cloth *cloth);
ffx_cloth *writable(ffx_cloth *cloth);

/* A copy that the caller frees. */
ffx_vec3 *sheet_positions(const ffx_cloth *cloth);

#endif
