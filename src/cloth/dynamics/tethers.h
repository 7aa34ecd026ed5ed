/* Distances between pins along the cloth. */
#ifndef FFX_CLOTH_DYNAMICS_TETHERS_H
#define FFX_CLOTH_DYNAMICS_TETHERS_H

#include "cloth/cloth.h"

/* Makes room for the spans of about `pin_count` pins. It must precede the call below. */
ffx_status ffx_cloth_reserve_pin_spans(ffx_cloth *cloth, size_t pin_count);
/* Fills cloth->pin_history.spans with a number of pairs that is linear in the cloth's size. The
 * tethers and the pins' tracks must be up to date. */
ffx_status ffx_cloth_find_pin_spans(ffx_cloth *cloth);

#endif
