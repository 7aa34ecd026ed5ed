/* OLD: until coupling/ has switched. */
#include "cloth/group_device.h"
