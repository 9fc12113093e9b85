! Part of typed.inc: the functions that summarise a whole array in one call.

  ! The caller frees the accumulator, even after a failure.
  integer function create_and_add(acc, spec, values, mask, weights, skip_nan) result(status)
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
    status = create_and_add(acc, spec, values, mask, weights, skip_nan)
    if (status == sheaf_ok) status = sheaf_acc_extract(acc%handle, out)
    call sheaf_free(acc)
    call report(status, stat)
  end subroutine

  ! For a function whose one result is a real64. The result is 0 after a failure.
  function real_result(spec, values, mask, skip_nan, stat, weights) result(found)
    character(*), intent(in) :: spec
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    type(*), intent(in), optional :: weights(..)
    real(real64), target :: found
    found = 0
    call combine(spec, values, output(sheaf_real64, c_loc(found), 1), mask, skip_nan, stat, weights)
  end function

  subroutine locate(spec, values, location, mask, skip_nan, stat)
    character(*), intent(in) :: spec
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    integer(int64), allocatable, intent(out) :: location(:)
    type(sheaf_accumulator) :: acc
    integer :: status
    allocate (location(rank(values)), source=0_int64)
    status = create_and_add(acc, spec, values, mask, skip_nan=skip_nan)
    if (status == sheaf_ok) location = sheaf_location(acc, stat=status)
    call sheaf_free(acc)
    call report(status, stat)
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
    real(real64) :: total
    total = real_result('weighted_sum', values, mask, skip_nan, stat, weights)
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
    real(real64) :: mean
    if (present(weights)) then
      mean = real_result('weighted_mean', values, mask, skip_nan, stat, weights)
    else
      mean = real_result('mean', values, mask, skip_nan, stat)
    end if
  end function

  function variance_of(values, mask, ddof, skip_nan, stat) result(variance)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    integer, intent(in), optional :: ddof
    real(real64) :: variance
    variance = real_result(with_ddof('variance', ddof), values, mask, skip_nan, stat)
  end function

  function weighted_variance_of(values, weights, mask, skip_nan, stat) result(variance)
    ELEMENT, intent(in) :: values(..)
    type(*), intent(in) :: weights(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    real(real64) :: variance
    variance = real_result('weighted_variance', values, mask, skip_nan, stat, weights)
  end function

  function stddev_of(values, mask, ddof, skip_nan, stat) result(stddev)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    integer, intent(in), optional :: ddof
    real(real64) :: stddev
    stddev = real_result(with_ddof('stddev', ddof), values, mask, skip_nan, stat)
  end function

  function norm1_of(values, mask, skip_nan, stat) result(norm)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    real(real64) :: norm
    norm = real_result('norm1', values, mask, skip_nan, stat)
  end function

  function norm2_of(values, mask, skip_nan, stat) result(norm)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    real(real64) :: norm
    norm = real_result('norm2', values, mask, skip_nan, stat)
  end function

  function max_abs_of(values, mask, skip_nan, stat) result(norm)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    real(real64) :: norm
    norm = real_result('max_abs', values, mask, skip_nan, stat)
  end function

  function correlation_of(values, y, mask, skip_nan, stat) result(correlation)
    ELEMENT, intent(in) :: values(..)
    type(*), intent(in) :: y(..)
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    real(real64) :: correlation
    correlation = real_result('correlation', values, mask, skip_nan, stat, y)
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
    status = create_and_add(acc, spec, values, mask, skip_nan=skip_nan)
    if (status == sheaf_ok) call get_all(acc, quantiles, stat=status)
    call sheaf_free(acc)
    call report(status, stat)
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
