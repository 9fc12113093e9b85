! The C interface, as Fortran sees it. Programs use the module `sheaf` instead.
module sheaf_c
  use, intrinsic :: iso_c_binding
  implicit none

  ! Do not pass these two types as intent(in) to a call that fills them. gfortran then assumes that
  ! the memory to which they point is unchanged too.
  type, bind(c) :: output
    integer(c_int) :: element
    type(c_ptr) :: data = c_null_ptr
    integer(c_size_t) :: capacity = 0, count = 0
  end type

  type, bind(c) :: rows
    integer(c_size_t) :: size
    type(c_ptr) :: keys = c_null_ptr, key_offsets = c_null_ptr
    type(c_ptr) :: results = c_null_ptr, result_offsets = c_null_ptr
    type(c_ptr) :: starts = c_null_ptr, ends = c_null_ptr, part = c_null_ptr
  end type

  interface
    type(c_ptr) function sheaf_last_error() bind(c)
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function

    integer(c_int) function sheaf_fail(status, message) bind(c)
      import
      integer(c_int), value :: status
      character(kind=c_char), intent(in) :: message(*)
    end function

    integer(c_int) function sheaf_ctx_create(spec, ctx) bind(c)
      import
      character(kind=c_char), intent(in) :: spec(*)
      type(c_ptr), intent(inout) :: ctx
    end function

    integer(c_int) function sheaf_fn_parse(spec, input, fn) bind(c)
      import
      character(kind=c_char), intent(in) :: spec(*)
      integer(c_int), value :: input
      type(c_ptr), intent(inout) :: fn
    end function

    integer(c_int) function sheaf_acc_create(fn, acc) bind(c)
      import
      type(c_ptr), value :: fn
      type(c_ptr), intent(inout) :: acc
    end function

    integer(c_int) function sheaf_table_create(fn, key, table) bind(c)
      import
      type(c_ptr), value :: fn
      integer(c_int), value :: key
      type(c_ptr), intent(inout) :: table
    end function

    subroutine sheaf_ctx_free(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine

    subroutine sheaf_fn_free(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine

    subroutine sheaf_acc_free(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine

    subroutine sheaf_acc_reset(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine

    subroutine sheaf_table_free(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine

    subroutine sheaf_table_reset(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine

    integer(c_int) function sheaf_acc_merge(acc, other) bind(c)
      import
      type(c_ptr), value :: acc, other
    end function

    integer(c_int) function sheaf_table_merge(table, other) bind(c)
      import
      type(c_ptr), value :: table, other
    end function

    integer(c_int64_t) function sheaf_acc_count(acc) bind(c)
      import
      type(c_ptr), value :: acc
    end function

    integer(c_int) function sheaf_acc_extract(acc, out) bind(c)
      import
      type(c_ptr), value :: acc
      type(output), intent(inout) :: out
    end function

    integer(c_int) function sheaf_acc_extract_part(acc, part, out) bind(c)
      import
      type(c_ptr), value :: acc
      integer(c_size_t), value :: part
      type(output), intent(inout) :: out
    end function

    integer(c_int) function sheaf_fortran_index(acc, part, out) bind(c)
      import
      type(c_ptr), value :: acc
      integer(c_size_t), value :: part
      type(output), intent(inout) :: out
    end function

    type(c_ptr) function sheaf_acc_fn(acc) bind(c)
      import
      type(c_ptr), value :: acc
    end function

    type(c_ptr) function sheaf_table_fn(table) bind(c)
      import
      type(c_ptr), value :: table
    end function

    integer(c_int) function sheaf_fortran_check_part(fn, part) bind(c)
      import
      type(c_ptr), value :: fn
      integer(c_size_t), value :: part
    end function

    integer(c_int) function sheaf_acc_encode(acc, bytes, capacity, size) bind(c)
      import
      type(c_ptr), value :: acc
      integer(c_int8_t), intent(inout) :: bytes(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(inout) :: size
    end function

    integer(c_int) function sheaf_acc_decode(fn, bytes, size, acc) bind(c)
      import
      type(c_ptr), value :: fn
      integer(c_int8_t), intent(in) :: bytes(*)
      integer(c_size_t), value :: size
      type(c_ptr), intent(inout) :: acc
    end function

    integer(c_int) function sheaf_table_encode(table, bytes, capacity, size) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int8_t), intent(inout) :: bytes(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(inout) :: size
    end function

    integer(c_int) function sheaf_table_decode(fn, bytes, size, table) bind(c)
      import
      type(c_ptr), value :: fn
      integer(c_int8_t), intent(in) :: bytes(*)
      integer(c_size_t), value :: size
      type(c_ptr), intent(inout) :: table
    end function

    integer(c_int) function sheaf_acc_subtract(acc, other) bind(c)
      import
      type(c_ptr), value :: acc, other
    end function

    integer(c_int) function sheaf_quantiles_bounds(acc, part, probabilities, count, low, &
        high) bind(c)
      import
      type(c_ptr), value :: acc
      integer(c_size_t), value :: part, count
      real(c_double), intent(in) :: probabilities(*)
      type(output), intent(inout) :: low, high
    end function

    integer(c_int) function sheaf_histogram_outside(acc, part, out) bind(c)
      import
      type(c_ptr), value :: acc
      integer(c_size_t), value :: part
      type(output), intent(inout) :: out
    end function

    integer(c_int) function sheaf_quantiles_rank_error(acc, ranks) bind(c)
      import
      type(c_ptr), value :: acc
      integer(c_int64_t), intent(inout) :: ranks
    end function

    integer(c_int) function sheaf_fortran_quantiles_at(acc, part, probabilities, count, out) bind(c)
      import
      type(c_ptr), value :: acc
      integer(c_size_t), value :: part, count
      real(c_double), intent(in) :: probabilities(*)
      type(output), intent(inout) :: out
    end function

    integer(c_int) function sheaf_table_row_count(table, rows) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_size_t), intent(inout) :: rows
    end function

    integer(c_int) function sheaf_table_extract_rows(ctx, table, wanted) bind(c)
      import
      type(c_ptr), value :: ctx, table
      type(rows) :: wanted
    end function

    integer(c_int) function sheaf_fortran_add(ctx, acc, values, mask, weights, flags, &
                                              origin, whole, fill) bind(c)
      import
      type(c_ptr), value :: ctx, acc, fill
      type(*), intent(in) :: values(..)
      type(*), intent(in), optional :: mask(..), weights(..)
      integer(c_int), value :: flags
      integer(c_int), intent(in), optional :: origin(*), whole(*)
    end function

    integer(c_int) function sheaf_fortran_table_add(ctx, table, keys, values, mask, weights, &
                                                    flags) bind(c)
      import
      type(c_ptr), value :: ctx, table
      type(*), intent(in) :: keys(..)
      type(*), intent(in) :: values(..)
      type(*), intent(in), optional :: mask(..), weights(..)
      integer(c_int), value :: flags
    end function

    integer(c_int) function sheaf_fortran_lookup(table, key, acc) bind(c)
      import
      type(c_ptr), value :: table
      type(*), intent(in) :: key(..)
      type(c_ptr), intent(inout) :: acc
    end function

    integer(c_int) function sheaf_fortran_exact_quantiles(values, mask, weights, flags, &
                                                          probabilities, count, out) bind(c)
      import
      type(*), intent(in) :: values(..)
      type(*), intent(in), optional :: mask(..), weights(..)
      integer(c_int), value :: flags
      real(c_double), intent(in) :: probabilities(*)
      integer(c_size_t), value :: count
      type(output), intent(inout) :: out
    end function
  end interface
end module
