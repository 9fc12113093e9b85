! Grids, and what the functions along a dimension share. Shapes are reversed on their way to C.
module sheaf_grids
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64
  use sheaf_handles
  implicit none

  type :: sheaf_grid
    type(c_ptr) :: handle = c_null_ptr
    type(sheaf_context) :: context
  end type

  interface sheaf_create
    procedure :: create_grid
  end interface

  interface sheaf_free
    procedure :: free_grid
  end interface

  interface sheaf_reset
    procedure :: reset_grid
  end interface

  interface sheaf_merge
    procedure :: merge_grids, merge_box
  end interface

  interface sheaf_encode
    procedure :: encode_grid
  end interface

  interface sheaf_decode
    procedure :: decode_grid
  end interface

  interface sheaf_get
    procedure :: get_cells
  end interface

  interface
    integer(c_int) function sheaf_grid_create(fn, rank, shape, grid) bind(c)
      import
      type(c_ptr), value :: fn
      integer(c_size_t), value :: rank
      integer(c_size_t), intent(in) :: shape(*)
      type(c_ptr), intent(inout) :: grid
    end function

    subroutine sheaf_grid_free(grid) bind(c)
      import
      type(c_ptr), value :: grid
    end subroutine

    subroutine sheaf_grid_reset(grid) bind(c)
      import
      type(c_ptr), value :: grid
    end subroutine

    integer(c_size_t) function sheaf_grid_rank(grid) bind(c)
      import
      type(c_ptr), value :: grid
    end function

    integer(c_int) function sheaf_grid_merge(grid, other) bind(c)
      import
      type(c_ptr), value :: grid, other
    end function

    integer(c_int) function sheaf_grid_merge_box(grid, origin, other, other_origin, shape) bind(c)
      import
      type(c_ptr), value :: grid, other
      integer(c_size_t), intent(in) :: origin(*), other_origin(*), shape(*)
    end function

    integer(c_int) function sheaf_grid_encode(grid, bytes, capacity, size) bind(c)
      import
      type(c_ptr), value :: grid
      integer(c_int8_t), intent(inout) :: bytes(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(inout) :: size
    end function

    integer(c_int) function sheaf_grid_decode(fn, bytes, size, grid) bind(c)
      import
      type(c_ptr), value :: fn
      integer(c_int8_t), intent(in) :: bytes(*)
      integer(c_size_t), value :: size
      type(c_ptr), intent(inout) :: grid
    end function

    integer(c_int) function sheaf_fortran_grid_add(ctx, grid, values, mask, weights, flags, &
        dim, fill, step) bind(c)
      import
      type(c_ptr), value :: ctx, grid, fill
      type(*), intent(in) :: values(..)
      type(*), intent(in), optional :: mask(..), weights(..)
      integer(c_int), value :: flags
      integer(c_int), intent(in), optional :: dim
      integer(c_int64_t), value :: step
    end function

    integer(c_int) function sheaf_fortran_grid_scatter(ctx, grid, cells, count, values, mask, &
        weights, flags) bind(c)
      import
      type(c_ptr), value :: ctx, grid
      integer(c_int64_t), intent(in) :: cells(*)
      integer(c_size_t), value :: count
      type(*), intent(in) :: values(..)
      type(*), intent(in), optional :: mask(..), weights(..)
      integer(c_int), value :: flags
    end function

    integer(c_int) function sheaf_fortran_grid_get(ctx, grid, part, gives_counts, results) bind(c)
      import
      type(c_ptr), value :: ctx, grid
      integer(c_int), intent(in), optional :: part
      integer(c_int), value :: gives_counts
      type(*), intent(inout) :: results(..)
    end function

    integer(c_int) function sheaf_fortran_along(spec, values, mask, weights, flags, dim, &
        results) bind(c)
      import
      character(kind=c_char), intent(in) :: spec(*)
      type(*), intent(in) :: values(..)
      type(*), intent(in), optional :: mask(..), weights(..)
      integer(c_int), value :: flags, dim
      type(*), intent(inout) :: results(..)
    end function

    integer(c_int) function sheaf_fortran_quantiles_along(values, mask, weights, flags, dim, &
        probabilities, count, method, results) bind(c)
      import
      type(*), intent(in) :: values(..)
      type(*), intent(in), optional :: mask(..), weights(..)
      integer(c_int), value :: flags, dim, method
      real(c_double), intent(in) :: probabilities(*)
      integer(c_size_t), value :: count
      type(*), intent(inout) :: results(..)
    end function
  end interface

contains

  function reversed(extents)
    integer, intent(in) :: extents(:)
    integer(c_size_t) :: reversed(size(extents))
    reversed = extents(size(extents):1:-1)
  end function

  ! The extents that remain once `dim` is removed. The C side refuses a bad `dim` afterwards.
  pure function kept_extents(extents, dim) result(kept)
    integer(int64), intent(in) :: extents(:)
    integer, intent(in) :: dim
    integer(int64) :: kept(size(extents))
    kept = 0
    if (dim >= 1 .and. dim <= size(extents)) kept = [extents(:dim - 1), extents(dim + 1:), 0_int64]
  end function

  subroutine combine_along(spec, values, dim, results, mask, skip_nan, stat, weights)
    character(*), intent(in) :: spec
    type(*), intent(in) :: values(..)
    integer, intent(in) :: dim
    type(*), intent(inout) :: results(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    type(*), intent(in), optional :: weights(..)
    character(:), allocatable :: whole
    whole = trim(spec)//c_null_char
    if (present(weights)) whole = 'weighted_'//whole
    call report(sheaf_fortran_along(whole, values, mask, weights, flag(skip_nan), dim, results), stat)
  end subroutine

  subroutine quantiles_along(values, probabilities, dim, results, mask, method, weights, skip_nan, stat)
    type(*), intent(in) :: values(..)
    real(real64), intent(in) :: probabilities(:)
    integer, intent(in) :: dim
    type(*), intent(inout) :: results(..)
    logical, intent(in), optional :: mask(..), skip_nan
    character(*), intent(in), optional :: method
    type(*), intent(in), optional :: weights(..)
    integer, intent(out), optional :: stat
    character(*), parameter :: methods(0:12) = [character(25) :: 'inverted_cdf', &
      'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', &
      'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest']
    integer :: number
    number = 0
    if (present(method)) number = findloc(methods == method, .true., 1) - 1
    if (number < 0) then
      call report(refusal('there is no quantile method '''//method//''''), stat)
      return
    end if
    call report(sheaf_fortran_quantiles_along(values, mask, weights, flag(skip_nan), dim, &
                  probabilities, size(probabilities, kind=c_size_t), number, results), stat)
  end subroutine

  subroutine create_grid(grid, spec, value_type, shape, context, stat)
    type(sheaf_grid), intent(out) :: grid
    character(*), intent(in) :: spec
    integer, intent(in) :: value_type, shape(:)
    type(sheaf_context), intent(in), optional :: context
    integer, intent(out), optional :: stat
    type(c_ptr) :: fn
    integer(c_int) :: status
    fn = c_null_ptr
    status = sheaf_fn_parse(spec//c_null_char, value_type, fn)
    if (status == sheaf_ok) &
      status = sheaf_grid_create(fn, size(shape, kind=c_size_t), reversed(max(shape, 0)), grid%handle)
    call sheaf_fn_free(fn)
    if (present(context)) grid%context = context
    call report(status, stat)
  end subroutine

  impure elemental subroutine free_grid(grid)
    type(sheaf_grid), intent(inout) :: grid
    call sheaf_grid_free(grid%handle)
    grid%handle = c_null_ptr
  end subroutine

  impure elemental subroutine reset_grid(grid)
    type(sheaf_grid), intent(inout) :: grid
    call sheaf_grid_reset(grid%handle)
  end subroutine

  subroutine merge_grids(grid, other, stat)
    type(sheaf_grid), intent(inout) :: grid
    type(sheaf_grid), intent(in) :: other
    integer, intent(out), optional :: stat
    call report(sheaf_grid_merge(grid%handle, other%handle), stat)
  end subroutine

  subroutine merge_box(grid, origin, other, other_origin, shape, stat)
    type(sheaf_grid), intent(inout) :: grid
    type(sheaf_grid), intent(in) :: other
    integer, intent(in) :: origin(:), other_origin(:), shape(:)
    integer, intent(out), optional :: stat
    if (any([size(origin), size(other_origin), size(shape)] /= sheaf_grid_rank(grid%handle))) then
      call report(refusal('the origins and the shape must have the rank of the grid'), stat)
    else if (any([origin, other_origin] < 1)) then
      call report(refusal('an origin counts from 1'), stat)
    else
      call report(sheaf_grid_merge_box(grid%handle, reversed(origin - 1), other%handle, &
                                       reversed(other_origin - 1), reversed(max(shape, 0))), stat)
    end if
  end subroutine

  ! Each value's cell is its position in the grid, from 1, in the order of storage.
  subroutine sheaf_scatter(grid, cells, values, mask, weights, skip_nan, stat)
    type(sheaf_grid), intent(inout) :: grid
    integer, intent(in) :: cells(:)
    type(*), intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    type(*), intent(in), optional :: weights(..)
    integer, intent(out), optional :: stat
    integer(c_int64_t), allocatable :: from_zero(:)
    allocate (from_zero, source=cells - 1_c_int64_t)
    call report(sheaf_fortran_grid_scatter(grid%context%handle, grid%handle, from_zero, &
                  size(cells, kind=c_size_t), values, mask, weights, flag(skip_nan)), stat)
  end subroutine

  subroutine get_cells(grid, results, part, stat)
    type(sheaf_grid), intent(in) :: grid
    type(*), intent(inout) :: results(..)
    integer, intent(in), optional :: part
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_grid_get(grid%context%handle, grid%handle, part, 0, results), stat)
  end subroutine

  subroutine sheaf_get_counts(grid, counts, stat)
    type(sheaf_grid), intent(in) :: grid
    type(*), intent(inout) :: counts(..)
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_grid_get(c_null_ptr, grid%handle, gives_counts=1, results=counts), stat)
  end subroutine

  subroutine encode_grid(grid, bytes, stat)
    type(sheaf_grid), intent(in) :: grid
    integer(int8), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: stat
    call encode_with(sheaf_grid_encode, grid%handle, bytes, stat)
  end subroutine

  subroutine decode_grid(bytes, grid, context, stat)
    integer(int8), intent(in) :: bytes(:)
    type(sheaf_grid), intent(out) :: grid
    type(sheaf_context), intent(in), optional :: context
    integer, intent(out), optional :: stat
    if (present(context)) grid%context = context
    call report(sheaf_grid_decode(c_null_ptr, bytes, size(bytes, kind=c_size_t), grid%handle), stat)
  end subroutine
end module
