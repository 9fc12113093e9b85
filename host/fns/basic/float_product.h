#ifndef SHEAF_FNS_BASIC_FLOAT_PRODUCT_H
#define SHEAF_FNS_BASIC_FLOAT_PRODUCT_H

#include "sheaf/fn.h"

sheaf_status float_product_create(sheaf_type input, sheaf_fn **fn);

#endif
