/* To be deleted once coupling/ no longer includes it. */
#include "cloth/dynamics/run.h"
