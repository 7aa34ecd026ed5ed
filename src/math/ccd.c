/* The CCD of math/ccd_math.h, compiled once. The device compiles this too. */
#include "math/ccd_math.h"

bool ffx_find_crossing(ffx_path point, const ffx_path corners[3], float thickness,
                       ffx_crossing *crossing)
{
    return find_crossing(point, corners, thickness, WIDE_EDGES, crossing);
}

bool ffx_find_exact_crossing(ffx_path point, const ffx_path corners[3], float thickness,
                             ffx_crossing *crossing)
{
    return find_crossing(point, corners, thickness, EXACT_EDGES, crossing);
}
