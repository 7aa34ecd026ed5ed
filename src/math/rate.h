/* OLD: include math/precise.h. */
#include "math/precise.h"
