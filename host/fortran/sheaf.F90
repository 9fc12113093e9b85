! The module `sheaf`; see docs/fortran.md. Each type adds its procedures to the same generic names.

module sheaf_for_int8
#define ELEMENT integer(int8)
#define ELEMENT_CODE sheaf_int8
#define TOTAL integer(int64)
#define TOTAL_CODE sheaf_int64
#include "typed.inc"
end module

module sheaf_for_int16
#define ELEMENT integer(int16)
#define ELEMENT_CODE sheaf_int16
#define TOTAL integer(int64)
#define TOTAL_CODE sheaf_int64
#include "typed.inc"
end module

module sheaf_for_int32
#define ELEMENT integer(int32)
#define ELEMENT_CODE sheaf_int32
#define TOTAL integer(int64)
#define TOTAL_CODE sheaf_int64
#include "typed.inc"
end module

module sheaf_for_int64
#define ELEMENT integer(int64)
#define ELEMENT_CODE sheaf_int64
#define TOTAL integer(int64)
#define TOTAL_CODE sheaf_int64
#include "typed.inc"
end module

module sheaf_for_real32
#define ELEMENT real(real32)
#define ELEMENT_CODE sheaf_real32
#define TOTAL real(real64)
#define TOTAL_CODE sheaf_real64
#include "typed.inc"
end module

module sheaf_for_real64
#define ELEMENT real(real64)
#define ELEMENT_CODE sheaf_real64
#define TOTAL real(real64)
#define TOTAL_CODE sheaf_real64
#include "typed.inc"
end module

module sheaf
  use sheaf_grids, only: sheaf_context, sheaf_accumulator, sheaf_table, sheaf_create, &
    sheaf_free, sheaf_reset, sheaf_merge, sheaf_lookup, sheaf_count, sheaf_rank_error, &
    sheaf_location, sheaf_encode, sheaf_decode, sheaf_error_message, sheaf_int32, sheaf_int64, &
    sheaf_real32, sheaf_real64, sheaf_ok, sheaf_err_argument, sheaf_err_memory, &
    sheaf_err_capacity, sheaf_err_overflow, sheaf_err_mismatch, sheaf_err_corrupt, &
    sheaf_err_unsupported, sheaf_err_device, sheaf_err_callback, sheaf_err_law, sheaf_err_mpi, &
    sheaf_int8, sheaf_int16, sheaf_subtract, sheaf_bounds, sheaf_outside, sheaf_grid, sheaf_get, &
    sheaf_get_counts, sheaf_scatter
  use sheaf_solver, only: sheaf_total, sheaf_dot, sheaf_sum, sheaf_add, sheaf_merge, sheaf_reset, &
    sheaf_value
  use sheaf_along
  use sheaf_for_int8
  use sheaf_for_int16
  use sheaf_for_int32
  use sheaf_for_int64
  use sheaf_for_real32
  use sheaf_for_real64
  implicit none
end module
