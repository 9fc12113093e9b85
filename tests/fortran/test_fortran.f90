! The module against Fortran's own intrinsics, on whole numbers, for which those are exact.
program test_fortran
  use, intrinsic :: iso_fortran_env
  use, intrinsic :: ieee_arithmetic, only: ieee_value, ieee_quiet_nan, ieee_is_nan
  use checks
  use sheaf
  implicit none
  integer(int32) :: whole(0:11, 7, 5)
  real(real64) :: x(0:11, 7, 5)
  logical :: wet(0:11, 7, 5)
  integer :: i, stat

  whole = reshape([(modulo(i*7919, 421) - 200, i=1, size(whole))], shape(whole))
  x = whole
  wet = modulo(whole, 3) /= 0
  call one_call_reductions
  call sections_and_locations
  call weights_and_nans
  call accumulators
  call quantiles
  call tables
  call failures

contains

  subroutine one_call_reductions
    call check(sheaf_sum(whole) == sum(whole), 'sum of int32')
    call check(sheaf_sum(int(whole, int64), mask=wet) == sum(whole, wet), 'sum of int64')
    call check(sheaf_sum(real(whole, real32)) == sum(whole), 'sum of real32')
    call check(sheaf_sum([1d100, 1d0, -1d100]) == 1, 'an exact sum')
    call check(sheaf_sum([huge(1), huge(1)]) == 2_int64*huge(1), 'a wide sum')
    call check(sheaf_sum(2.5d0) == 2.5d0 .and. sheaf_sum(x(:, 2:1, :)) == 0, 'a scalar, and nothing')
    i = 3
    call check(sheaf_sum(x(7:i, :, i:1), mask=wet(7:i, :, i:1)) == 0, 'bounds far out of order')
    call check(sheaf_min(x, mask=wet) == minval(x, wet), 'min')
    call check(sheaf_max(whole) == maxval(whole), 'max')
    call check(sheaf_mean(whole) == sum(x)/size(x), 'mean')
    call check(sheaf_variance(4d9 + [1, 2, 3]) == 1, 'variance')
    call check(sheaf_stddev([2, 4, 4, 4, 5, 5, 7, 9], ddof=0) == 2, 'stddev')
  end subroutine

  subroutine sections_and_locations
    call check(sheaf_sum(x(10:1:-3, 2:6, ::2), mask=wet(1:4, 1:5, 3:)) == &
               sum(x(10:1:-3, 2:6, ::2), wet(1:4, 1:5, 3:)), 'a section')
    call check(all(sheaf_minloc(x) == minloc(x)), 'minloc')
    call check(all(sheaf_maxloc(whole(9:2:-1, :, 4), mask=wet(2:9, :, 1)) == &
                   maxloc(whole(9:2:-1, :, 4), wet(2:9, :, 1))), 'maxloc of a section')
    call check(all(sheaf_maxloc(modulo(whole, 4)) == maxloc(modulo(whole, 4))), 'maxloc with ties')
    call check(all(sheaf_minloc(x, mask=.false.) == 0), 'minloc of nothing')
  end subroutine

  subroutine weights_and_nans
    real(real32) :: area(1, 7, 1), full(12, 7, 5)
    real(real64) :: gappy(3)
    area(1, :, 1) = [1, 2, 3, 4, 3, 2, 1]
    full = spread(spread(area(1, :, 1), 1, 12), 3, 5)
    call check(sheaf_weighted_sum(x, full) == sum(x*full), 'weighted sum')
    call check(sheaf_mean(x, mask=wet, weights=area) == sum(x*full, wet)/sum(full, wet), &
               'weights that stretch')
    call check(sheaf_weighted_variance([1d0, 5d0], [3, 1]) == 3, 'weighted variance')
    gappy = [1d0, ieee_value(1d0, ieee_quiet_nan), 3d0]
    call check(ieee_is_nan(sheaf_max(gappy)) .and. sheaf_mean(gappy, skip_nan=.true.) == 2, 'NaN')
  end subroutine

  subroutine accumulators
    type(sheaf_context) :: context
    type(sheaf_accumulator) :: parts(2), copy
    integer(int8), allocatable :: bytes(:)
    real(real64), allocatable :: results(:)
    integer :: least
    call sheaf_create(context, 'cpu:threads=2,isa=scalar')
    do i = 1, 2
      call sheaf_create(parts(i), 'sum,argmax,count', sheaf_real64, global_shape=shape(x), context=context)
    end do
    call sheaf_add(parts(1), x(:, :3, :))
    call sheaf_add(parts(2), x(:, 4:, :), origin=[1, 4, 1])
    call sheaf_merge(parts(1), parts(2))
    call sheaf_encode(parts(1), bytes)
    call sheaf_decode(bytes, copy, global_shape=shape(x))
    call sheaf_get(copy, results)
    call check(size(results) == 3 .and. results(1) == sum(x) .and. results(3) == size(x), 'all parts')
    call check(all(sheaf_location(copy, part=2) == maxloc(x)), 'a global location')
    call sheaf_reset(parts)
    call check(sheaf_count(parts(2)) == 0 .and. sheaf_count(copy) == size(x), 'counts')
    call sheaf_free(copy)
    call sheaf_create(copy, 'min', sheaf_int32)
    call sheaf_add(copy, whole)
    call sheaf_get(copy, least)
    call check(least == minval(whole), 'one result')
    call sheaf_free(copy)
    call sheaf_free(parts)
    call sheaf_free(context)
  end subroutine

  subroutine quantiles
    integer, parameter :: n = 100000
    type(sheaf_accumulator) :: acc
    integer, allocatable :: shuffled(:), found(:)
    real(real64), allocatable :: between(:)
    shuffled = [(modulo(i*7919, n) + 1, i=1, n)]
    call check(all(sheaf_quantiles([(i, i=100, 0, -1)], 5) == [0, 25, 50, 75, 100]), 'quartiles')
    call check(all(abs(sheaf_quantiles(shuffled, 2001, epsilon=1d-4) - [(50*i, i=0, 2000)]) <= 10), 'epsilon')
    call check(all(sheaf_exact_quantiles(shuffled, [0.5d0, 0.99d0], mask=shuffled <= 200) == [100, 198]), &
               'exact quantiles')
    call sheaf_create(acc, 'count,quantiles(11)', sheaf_int32)
    call sheaf_add(acc, shuffled)
    call sheaf_get_quantiles(acc, [0.3d0], found, part=2)
    call check(abs(found(1) - 30000) <= sheaf_rank_error(acc), 'the rank bound')
    call sheaf_free(acc)
    call sheaf_create(acc, 'tdigest', sheaf_int32)
    call sheaf_add(acc, [10, 20])
    call sheaf_get_quantiles(acc, [0.5d0], between)
    call check(all(between == [15]), 'a t-digest')
    call sheaf_free(acc)
  end subroutine

  subroutine tables
    type(sheaf_table) :: table, other
    type(sheaf_accumulator) :: acc
    integer, allocatable :: keys(:)
    integer(int64), allocatable :: first(:)
    real(real64), allocatable :: sums(:)
    call sheaf_create(table, 'sum,quantiles(3)', sheaf_int32, sheaf_real64)
    call sheaf_create(other, 'sum,quantiles(3)', sheaf_int32, sheaf_real64)
    call sheaf_add(table, reshape([(10*i, i=1, 5)], [1, 1, 5]), x, mask=wet)
    call sheaf_add(other, [-1], [8d0])
    call sheaf_merge(table, other)
    call sheaf_get_keys(table, keys)
    call sheaf_get(table, sums, part=1)
    call check(all(keys == [-1, 10, 20, 30, 40, 50]), 'keys')
    call check(all(sums == [8d0, (sum(x(:, :, i), wet(:, :, i)), i=1, 5)]), 'sums by level')
    call sheaf_get(table, sums, part=2, first=first)
    call check(all(first == [1, 2, 5, 8, 11, 14, 17]) .and. sums(2) == minval(x(:, :, 1), wet(:, :, 1)), 'lists')
    call sheaf_lookup(table, 20, acc)
    call check(sheaf_count(acc) == count(wet(:, :, 2)), 'lookup')
    call sheaf_free(acc)
    call sheaf_lookup(table, 20_int64, acc, stat=stat)
    call expect(sheaf_err_argument, 'key type')
    call sheaf_free(table)
    call sheaf_free(other)
  end subroutine

  subroutine expect(status, fragment)
    integer, intent(in) :: status
    character(*), intent(in) :: fragment
    call check(stat == status .and. index(sheaf_error_message(), fragment) > 0, &
               fragment//', in: '//sheaf_error_message())
  end subroutine

  subroutine failures
    type(sheaf_accumulator) :: acc
    integer(int64) :: total
    call sheaf_add(acc, x, stat=stat)
    call expect(sheaf_err_argument, 'null')
    call sheaf_create(acc, 'summ', sheaf_real64, stat=stat)
    call expect(sheaf_err_argument, 'unknown function')
    total = sheaf_sum([huge(total), 1_int64], stat=stat)
    call expect(sheaf_err_overflow, 'i64')
    total = sheaf_sum(whole, mask=wet(:, :3, :), stat=stat)
    call expect(sheaf_err_argument, 'mask has 3')
    call sheaf_create(acc, 'argmin', sheaf_real64, global_shape=[3, 3])
    call sheaf_get(acc, total, stat=stat)
    call expect(sheaf_err_argument, 'no input')
    call sheaf_add(acc, whole(:1, :2, 1), stat=stat)
    call expect(sheaf_err_argument, 'i32')
    call sheaf_add(acc, x(:1, :2, 1), origin=[1, 3], stat=stat)
    call expect(sheaf_err_argument, 'dimension 2')
    call sheaf_add(acc, x, stat=stat)
    call expect(sheaf_err_argument, 'rank')
    call sheaf_free(acc)
    call sheaf_create(acc, 'max,argmax', sheaf_int32)
    call sheaf_add(acc, [5, 7, 2], weights=[1, 1, 1], stat=stat)
    call expect(sheaf_err_argument, 'weights')
    call sheaf_add(acc, [5, 7, 2])
    call sheaf_get(acc, total, part=0, stat=stat)
    call expect(sheaf_err_argument, 'no part 0: the parts are 1 to 2')
    total = sum(sheaf_location(acc, stat=stat))
    call expect(sheaf_err_argument, 'only argmin')
    call sheaf_add(acc, [1, 2])
    total = sum(sheaf_location(acc, 2, stat=stat))
    call expect(sheaf_err_argument, 'global_shape')
    call sheaf_free(acc)
    call sheaf_decode([1_int8, 2_int8], acc, stat=stat)
    call expect(sheaf_err_corrupt, 'saved')
  end subroutine
end program
