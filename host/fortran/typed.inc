! The procedures for one type. The file that includes this defines ELEMENT, TOTAL and their codes.
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use sheaf_grids
  implicit none
  private
  public :: sheaf_add, sheaf_get, sheaf_get_keys, sheaf_get_quantiles, sheaf_sum, sheaf_min, &
            sheaf_max, sheaf_minloc, sheaf_maxloc, sheaf_mean, sheaf_variance, sheaf_stddev, &
            sheaf_quantiles, sheaf_exact_quantiles, sheaf_weighted_sum, sheaf_weighted_variance, &
            sheaf_add_device, sheaf_norm1, sheaf_norm2, sheaf_max_abs, sheaf_correlation

  interface sheaf_add
    procedure :: add_to_accumulator, add_with_fill, add_to_table, add_to_grid
  end interface
  interface sheaf_add_device
    procedure :: add_from_device
  end interface
  interface sheaf_norm1
    procedure :: norm1_of
  end interface
  interface sheaf_norm2
    procedure :: norm2_of
  end interface
  interface sheaf_max_abs
    procedure :: max_abs_of
  end interface
  interface sheaf_correlation
    procedure :: correlation_of
  end interface
  interface sheaf_get
    procedure :: get_one, get_all, get_rows
  end interface
  interface sheaf_get_keys
    procedure :: get_keys
  end interface
  interface sheaf_get_quantiles
    procedure :: get_quantiles
  end interface
  interface sheaf_sum
    procedure :: sum_of
  end interface
  interface sheaf_weighted_sum
    procedure :: weighted_sum_of
  end interface
  interface sheaf_min
    procedure :: min_of
  end interface
  interface sheaf_max
    procedure :: max_of
  end interface
  interface sheaf_minloc
    procedure :: minloc_of
  end interface
  interface sheaf_maxloc
    procedure :: maxloc_of
  end interface
  interface sheaf_mean
    procedure :: mean_of
  end interface
  interface sheaf_variance
    procedure :: variance_of
  end interface
  interface sheaf_weighted_variance
    procedure :: weighted_variance_of
  end interface
  interface sheaf_stddev
    procedure :: stddev_of
  end interface
  interface sheaf_quantiles
    procedure :: quantiles_of
  end interface
  interface sheaf_exact_quantiles
    procedure :: exact_quantiles_of
  end interface

contains

  subroutine add_values(acc, values, mask, weights, flags, origin, fill, stat)
    type(sheaf_accumulator), intent(inout) :: acc
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..)
    integer(c_int), intent(in) :: flags
    type(c_ptr), intent(in) :: fill
    type(*), intent(in), optional :: weights(..)
    integer, intent(out), optional :: stat
    integer, intent(in), optional :: origin(:)
    integer(c_int), allocatable :: first(:)
    logical :: is_first
    integer(c_int) :: status
    status = sheaf_ok
    is_first = sheaf_count(acc) == 0
    if (allocated(acc%global_shape)) then
      first = spread(1, 1, rank(values))
      if (present(origin)) first = origin
      if (any([size(first), size(acc%global_shape)] /= rank(values))) &
        status = refusal('the origin and the global shape must have the rank of the values')
    else if (present(origin)) then
      status = refusal('an origin needs an accumulator that was created with a global_shape')
    end if
    if (status == sheaf_ok) status = sheaf_fortran_add(acc%context%handle, acc%handle, values, &
                                       mask, weights, flags, first, acc%global_shape, fill)
    if (status == sheaf_ok .and. is_first) then
      acc%first_shape = shape(values, int64)
      acc%first_count = sheaf_count(acc)
    end if
    call settle(status, stat)
  end subroutine

  subroutine add_to_accumulator(acc, values, mask, weights, skip_nan, origin, stat)
    type(sheaf_accumulator), intent(inout) :: acc
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    type(*), intent(in), optional :: weights(..)
    integer, intent(in), optional :: origin(:)
    integer, intent(out), optional :: stat
    call add_values(acc, values, mask, weights, flags_of(skip_nan), origin, c_null_ptr, stat)
  end subroutine

  subroutine add_with_fill(acc, values, fill, mask, weights, skip_nan, origin, stat)
    type(sheaf_accumulator), intent(inout) :: acc
    ELEMENT, intent(in) :: values(..)
    ELEMENT, target, intent(in) :: fill
    logical, intent(in), optional :: mask(..), skip_nan
    type(*), intent(in), optional :: weights(..)
    integer, intent(in), optional :: origin(:)
    integer, intent(out), optional :: stat
    call add_values(acc, values, mask, weights, flags_of(skip_nan), origin, c_loc(fill), stat)
  end subroutine

  subroutine add_from_device(acc, values, mask, weights, skip_nan, origin, stat)
    type(sheaf_accumulator), intent(inout) :: acc
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    type(*), intent(in), optional :: weights(..)
    integer, intent(in), optional :: origin(:)
    integer, intent(out), optional :: stat
    call add_values(acc, values, mask, weights, flags_of(skip_nan, .true.), origin, c_null_ptr, stat)
  end subroutine

  subroutine add_to_grid(grid, values, dim, mask, weights, skip_nan, fill, step, on_device, stat)
    type(sheaf_grid), intent(inout) :: grid
    ELEMENT, intent(in) :: values(..)
    integer, intent(in), optional :: dim, step
    logical, intent(in), optional :: mask(..), skip_nan, on_device
    type(*), intent(in), optional :: weights(..)
    ELEMENT, target, intent(in), optional :: fill
    integer, intent(out), optional :: stat
    type(c_ptr) :: fill_at
    integer(c_int64_t) :: first_index
    fill_at = c_null_ptr
    first_index = 1
    if (present(fill)) fill_at = c_loc(fill)
    if (present(step)) first_index = step
    call settle(sheaf_fortran_grid_add(grid%context%handle, grid%handle, values, mask, weights, &
                                       flags_of(skip_nan, on_device), dim, fill_at, first_index), stat)
  end subroutine

  subroutine add_to_table(table, keys, values, mask, weights, skip_nan, stat)
    type(sheaf_table), intent(inout) :: table
    type(*), intent(in) :: keys(..)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    type(*), intent(in), optional :: weights(..)
    integer, intent(out), optional :: stat
    call settle(sheaf_fortran_table_add(table%context%handle, table%handle, keys, values, mask, &
                                        weights, flag(skip_nan)), stat)
  end subroutine

  ! An output with room for the count that it last asked for.
  subroutine make_room(list, out)
    ELEMENT, allocatable, target, intent(out) :: list(:)
    type(output), intent(inout) :: out
    allocate (list(max(out%count, 1_c_size_t)))
    out = output(ELEMENT_CODE, c_loc(list), size(list, kind=c_size_t))
  end subroutine

  subroutine cut_to_fit(list, out, status, stat)
    ELEMENT, allocatable, intent(inout) :: list(:)
    type(output), intent(in) :: out
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    integer(c_size_t) :: count
    count = merge(out%count, 0_c_size_t, status == sheaf_ok)
    if (count < size(list, kind=c_size_t)) list = list(:count)
    call settle(status, stat)
  end subroutine

  integer(c_int) function extract(acc, part, out)
    type(sheaf_accumulator), intent(in) :: acc
    integer, intent(in), optional :: part
    type(output), intent(inout) :: out
    if (present(part)) then
      extract = sheaf_fortran_check_part(sheaf_acc_fn(acc%handle), part_from_zero(part))
      if (extract == sheaf_ok) extract = sheaf_acc_extract_part(acc%handle, part_from_zero(part), out)
    else
      extract = sheaf_acc_extract(acc%handle, out)
    end if
  end function

  subroutine get_one(acc, result, part, stat)
    type(sheaf_accumulator), intent(in) :: acc
    ELEMENT, target, intent(out) :: result
    integer, intent(in), optional :: part
    integer, intent(out), optional :: stat
    type(output) :: out
    integer(c_int) :: status
    result = 0
    out = output(ELEMENT_CODE, c_loc(result), 1)
    status = extract(acc, part, out)
    if (status == sheaf_ok .and. out%count == 0) status = refusal('there is no result for no input')
    call settle(status, stat)
  end subroutine

  subroutine get_all(acc, results, part, stat)
    type(sheaf_accumulator), intent(in) :: acc
    ELEMENT, allocatable, target, intent(out) :: results(:)
    integer, intent(in), optional :: part
    integer, intent(out), optional :: stat
    type(output) :: out
    integer(c_int) :: status
    out = output(ELEMENT_CODE, count=1024)
    do
      call make_room(results, out)
      status = extract(acc, part, out)
      if (status /= sheaf_err_capacity) exit
    end do
    call cut_to_fit(results, out, status, stat)
  end subroutine

  subroutine get_quantiles(acc, probabilities, results, part, stat)
    type(sheaf_accumulator), intent(in) :: acc
    real(real64), intent(in) :: probabilities(:)
    ELEMENT, allocatable, target, intent(out) :: results(:)
    integer, intent(in), optional :: part
    integer, intent(out), optional :: stat
    type(output) :: out
    integer(c_int) :: status
    out = output(ELEMENT_CODE, count=size(probabilities))
    call make_room(results, out)
    status = sheaf_fortran_quantiles_at(acc%handle, part_from_zero(part), probabilities, &
                                        size(probabilities, kind=c_size_t), out)
    call cut_to_fit(results, out, status, stat)
  end subroutine

  subroutine get_keys(table, keys, stat)
    type(sheaf_table), intent(in) :: table
    ELEMENT, allocatable, target, intent(out) :: keys(:)
    integer, intent(out), optional :: stat
    type(output), target :: out
    integer(c_int) :: status
    out = output(ELEMENT_CODE)
    status = sheaf_table_row_count(table%handle, out%count)
    call make_room(keys, out)
    if (status == sheaf_ok) status = sheaf_table_extract_rows(table%context%handle, table%handle, &
                                       rows(c_sizeof(rows(0)), keys=c_loc(out)))
    call cut_to_fit(keys, out, status, stat)
  end subroutine

  ! Key i has results(first(i):first(i + 1) - 1). Without `first`, all keys must have as many.
  subroutine get_rows(table, results, part, first, stat)
    type(sheaf_table), intent(in) :: table
    ELEMENT, allocatable, target, intent(out) :: results(:)
    integer, intent(in), optional :: part
    integer(int64), allocatable, target, intent(out), optional :: first(:)
    integer, intent(out), optional :: stat
    type(output), target :: out, offsets
    integer(c_size_t), target :: own_part
    type(rows) :: wanted
    integer(c_int) :: status
    out = output(ELEMENT_CODE)
    status = sheaf_table_row_count(table%handle, out%count)
    wanted = rows(c_sizeof(wanted), results=c_loc(out))
    own_part = part_from_zero(part)
    if (present(part)) wanted%part = c_loc(own_part)
    if (status == sheaf_ok) status = sheaf_fortran_check_part(sheaf_table_fn(table%handle), own_part)
    if (present(first)) then
      allocate (first(out%count + 1), source=0_int64)
      offsets = output(sheaf_int64, c_loc(first), out%count + 1)
      wanted%result_offsets = c_loc(offsets)
    end if
    do
      call make_room(results, out)
      if (status == sheaf_ok .or. status == sheaf_err_capacity) &
        status = sheaf_table_extract_rows(table%context%handle, table%handle, wanted)
      if (status /= sheaf_err_capacity) exit
    end do
    if (present(first)) first = first + 1
    call cut_to_fit(results, out, status, stat)
  end subroutine

  ! The accumulator is the caller's to free, even after a failure.
  integer function filled(acc, spec, values, mask, weights, skip_nan) result(status)
    type(sheaf_accumulator), intent(out) :: acc
    character(*), intent(in) :: spec
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    type(*), intent(in), optional :: weights(..)
    call sheaf_create(acc, spec, ELEMENT_CODE, stat=status)
    if (status == sheaf_ok) call sheaf_add(acc, values, mask, weights, skip_nan, stat=status)
  end function

  subroutine combine(spec, values, out, mask, skip_nan, stat, weights)
    character(*), intent(in) :: spec
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    type(*), intent(in), optional :: weights(..)
    integer, intent(out), optional :: stat
    type(output), value :: out
    type(sheaf_accumulator) :: acc
    integer :: status
    if (present(weights)) then
      status = filled(acc, 'weighted_'//spec, values, mask, weights, skip_nan)
    else
      status = filled(acc, spec, values, mask, skip_nan=skip_nan)
    end if
    if (status == sheaf_ok) status = sheaf_acc_extract(acc%handle, out)
    call sheaf_free(acc)
    call settle(status, stat)
  end subroutine

  subroutine locate(spec, values, location, mask, skip_nan, stat)
    character(*), intent(in) :: spec
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    integer(int64), allocatable, intent(out) :: location(:)
    type(sheaf_accumulator) :: acc
    integer :: status
    allocate (location(rank(values)), source=0_int64)
    status = filled(acc, spec, values, mask, skip_nan=skip_nan)
    if (status == sheaf_ok) location = sheaf_location(acc, stat=status)
    call sheaf_free(acc)
    call settle(status, stat)
  end subroutine

  function sum_of(values, mask, skip_nan, stat) result(total)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    TOTAL, target :: total
    total = 0
    call combine('sum', values, output(TOTAL_CODE, c_loc(total), 1), mask, skip_nan, stat)
  end function

  function weighted_sum_of(values, weights, mask, skip_nan, stat) result(total)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    type(*), intent(in) :: weights(..)
    real(real64), target :: total
    total = 0
    call combine('sum', values, output(sheaf_real64, c_loc(total), 1), mask, skip_nan, stat, weights)
  end function

  function min_of(values, mask, skip_nan, stat) result(found)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    ELEMENT, target :: found
    found = 0
    call combine('min', values, output(ELEMENT_CODE, c_loc(found), 1), mask, skip_nan, stat)
  end function

  function minloc_of(values, mask, skip_nan, stat) result(location)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    integer(int64), allocatable :: location(:)
    call locate('argmin', values, location, mask, skip_nan, stat)
  end function

  function max_of(values, mask, skip_nan, stat) result(found)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    ELEMENT, target :: found
    found = 0
    call combine('max', values, output(ELEMENT_CODE, c_loc(found), 1), mask, skip_nan, stat)
  end function

  function maxloc_of(values, mask, skip_nan, stat) result(location)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    integer(int64), allocatable :: location(:)
    call locate('argmax', values, location, mask, skip_nan, stat)
  end function

  function mean_of(values, mask, weights, skip_nan, stat) result(mean)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    type(*), intent(in), optional :: weights(..)
    integer, intent(out), optional :: stat
    real(real64), target :: mean
    mean = 0
    call combine('mean', values, output(sheaf_real64, c_loc(mean), 1), mask, skip_nan, stat, weights)
  end function

  function variance_of(values, mask, ddof, skip_nan, stat) result(variance)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    integer, intent(in), optional :: ddof
    real(real64), target :: variance
    variance = 0
    call combine(with_ddof('variance', ddof), values, output(sheaf_real64, c_loc(variance), 1), &
                 mask, skip_nan, stat)
  end function

  function weighted_variance_of(values, weights, mask, skip_nan, stat) result(variance)
    ELEMENT, intent(in) :: values(..)
    type(*), intent(in) :: weights(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    real(real64), target :: variance
    variance = 0
    call combine('variance', values, output(sheaf_real64, c_loc(variance), 1), mask, skip_nan, &
                 stat, weights)
  end function

  function stddev_of(values, mask, ddof, skip_nan, stat) result(stddev)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    integer, intent(in), optional :: ddof
    real(real64), target :: stddev
    stddev = 0
    call combine(with_ddof('stddev', ddof), values, output(sheaf_real64, c_loc(stddev), 1), mask, &
                 skip_nan, stat)
  end function

  function norm1_of(values, mask, skip_nan, stat) result(norm)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    real(real64), target :: norm
    norm = 0
    call combine('norm1', values, output(sheaf_real64, c_loc(norm), 1), mask, skip_nan, stat)
  end function

  function norm2_of(values, mask, skip_nan, stat) result(norm)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    real(real64), target :: norm
    norm = 0
    call combine('norm2', values, output(sheaf_real64, c_loc(norm), 1), mask, skip_nan, stat)
  end function

  function max_abs_of(values, mask, skip_nan, stat) result(norm)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    real(real64), target :: norm
    norm = 0
    call combine('max_abs', values, output(sheaf_real64, c_loc(norm), 1), mask, skip_nan, stat)
  end function

  function correlation_of(values, y, mask, skip_nan, stat) result(correlation)
    ELEMENT, intent(in) :: values(..)
    type(*), intent(in) :: y(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    real(real64) :: correlation
    type(sheaf_accumulator) :: acc
    real(real64), target :: found
    type(output) :: out
    integer :: status
    found = 0
    out = output(sheaf_real64, c_loc(found), 1)
    status = filled(acc, 'correlation', values, mask, y, skip_nan)
    if (status == sheaf_ok) status = sheaf_acc_extract(acc%handle, out)
    correlation = found
    call sheaf_free(acc)
    call settle(status, stat)
  end function

  function quantiles_of(values, q, mask, epsilon, skip_nan, stat) result(quantiles)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    integer, intent(in) :: q
    real(real64), intent(in), optional :: epsilon
    ELEMENT, allocatable :: quantiles(:)
    type(sheaf_accumulator) :: acc
    character(80) :: spec
    integer :: status
    write (spec, '("quantiles(", i0, ")")') q
    if (present(epsilon)) write (spec, '("quantiles(", i0, ",epsilon=", es25.17e3, ")")') q, epsilon
    allocate (quantiles(0))
    status = filled(acc, spec, values, mask, skip_nan=skip_nan)
    if (status == sheaf_ok) call get_all(acc, quantiles, stat=status)
    call sheaf_free(acc)
    call settle(status, stat)
  end function

  function exact_quantiles_of(values, probabilities, mask, skip_nan, stat) result(quantiles)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    real(real64), intent(in) :: probabilities(:)
    ELEMENT, allocatable, target :: quantiles(:)
    type(output) :: out
    integer(c_int) :: status
    out = output(ELEMENT_CODE, count=size(probabilities))
    call make_room(quantiles, out)
    status = sheaf_fortran_exact_quantiles(values, mask, flags=flag(skip_nan), &
               probabilities=probabilities, count=size(probabilities, kind=c_size_t), out=out)
    call cut_to_fit(quantiles, out, status, stat)
  end function

#undef ELEMENT
#undef ELEMENT_CODE
#undef TOTAL
#undef TOTAL_CODE
