! The module `sheaf`; see docs/fortran.md. Each type adds its procedures to the same generic names.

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
  use sheaf_handles, only: sheaf_context, sheaf_accumulator, sheaf_table, sheaf_create, &
    sheaf_free, sheaf_reset, sheaf_merge, sheaf_lookup, sheaf_count, sheaf_rank_error, &
    sheaf_location, sheaf_encode, sheaf_decode, sheaf_error_message, sheaf_int32, sheaf_int64, &
    sheaf_real32, sheaf_real64, sheaf_ok, sheaf_err_argument, sheaf_err_memory, &
    sheaf_err_capacity, sheaf_err_overflow, sheaf_err_mismatch, sheaf_err_corrupt, &
    sheaf_err_unsupported, sheaf_err_device, sheaf_err_callback, sheaf_err_law, sheaf_err_mpi
  use sheaf_for_int32
  use sheaf_for_int64
  use sheaf_for_real32
  use sheaf_for_real64
  implicit none
end module
