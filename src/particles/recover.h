/* TO GO */
#include "particles/particles.h"
