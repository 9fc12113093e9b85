! Dimensions against the intrinsics, grids, and the solver's calls.
program test_fields
  use, intrinsic :: iso_fortran_env
  use checks
  use sheaf
  implicit none
  real(real64) :: x(4, 5, 3)
  logical :: wet(4, 5, 3)
  integer :: i

  x = reshape([(real(modulo(i*37, 61) - 30, real64), i=1, 60)], shape(x))
  wet = modulo(nint(x), 3) /= 0
  wet(2, 3, :) = .false.
  call dimensions()
  call quantiles_along()
  call grids()
  call solvers()
  call tables_and_sketches()
  print *, 'ok'

contains

  subroutine dimensions()
    integer(int16) :: k(4, 5, 3)
    integer :: dim, stat
    k = int(x, int16)
    do dim = 1, 3
      call check(all(sheaf_sum(x, dim) == sum(x, dim)), 'sum along')
      call check(all(shape(sheaf_sum(x, dim)) == shape(sum(x, dim))), 'its shape')
      call check(all(sheaf_sum(x(::2, 5:1:-1, :), dim, wet(::2, 5:1:-1, :)) &
                     == sum(x(::2, 5:1:-1, :), dim, wet(::2, 5:1:-1, :))), 'a masked section')
      call check(all(sheaf_min(k, dim=dim, mask=wet) == minval(k, dim, wet)), 'min, with an empty cell')
      call check(all(sheaf_max(x, dim) == maxval(x, dim)), 'max')
      call check(all(sheaf_minloc(x, dim, wet) == minloc(x, dim, wet)), 'minloc')
      call check(all(sheaf_maxloc(k, dim) == maxloc(k, dim)), 'maxloc')
      call check(all(sheaf_mean(x, dim) == sum(x, dim)/size(x, dim)), 'mean')
      call check(all(sheaf_norm2(x, dim) == sqrt(sum(x**2, dim))), 'norm2')
    end do
    call check(sheaf_sum(x(:, 1, 1), 1) == sum(x(:, 1, 1)), 'a vector gives a scalar')
    call check(all(sheaf_variance(reshape([1, 3, 2, 8], [2, 2]), 1, ddof=0) == [1, 9]), 'variance')
    call check(all(sheaf_mean(reshape([1, 5, 2, 6], [2, 2]), 1, weights=reshape([3, 1], [2, 1])) == [2, 3]), &
               'weights that stretch')
    call check(size(sheaf_sum(x, 4, stat=stat)) == 0, 'no results')
    call check(stat == sheaf_err_argument .and. index(sheaf_error_message(), 'dim is 4') > 0, 'a bad dim')
  end subroutine

  subroutine quantiles_along()
    integer :: stat
    associate (q => sheaf_exact_quantiles(x, [0d0, 0.5d0, 1d0], 3))
      call check(all(shape(q) == [3, 4, 5]), 'the shape of quantiles')
      call check(all(q(1, :, :) == minval(x, 3) .and. sum(q, 1) == sum(x, 3)), 'three of three')
    end associate
    call check(all(sheaf_exact_quantiles([4, 1], [0.25d0], 1, method='linear') == 1.75d0), 'linear')
    call check(all(sheaf_exact_quantiles([1, 2, 3, 4], [0.5d0], 1, weights=[0, 1, 1, 6]) == 4), 'weighted')
    call check(size(sheaf_exact_quantiles([1], [0.5d0], 1, method='mode', stat=stat)) == 1, 'a result')
    call check(index(sheaf_error_message(), "no quantile method 'mode'") > 0, 'a bad method')
  end subroutine

  subroutine grids()
    type(sheaf_grid) :: grid, copy, piece
    integer(int8), allocatable :: bytes(:)
    real(real64) :: both(2, 4, 5), sums(2, 3)
    integer :: counts(4, 5), steps(4, 5), step, stat
    call sheaf_create(grid, 'sum,argmax', sheaf_real64, [4, 5])
    do step = 1, 3
      call sheaf_add(grid, x(:, :, step), step=step)
    end do
    call sheaf_get(grid, both)
    call sheaf_get(grid, steps, part=2)
    call check(all(both(1, :, :) == sum(x, 3) .and. steps == maxloc(x, 3)), 'a grid over time')
    call sheaf_encode(grid, bytes)
    call sheaf_decode(bytes, copy)
    call sheaf_add(copy, x, dim=3, mask=wet, fill=7d0)
    call sheaf_merge(copy, grid)
    call sheaf_get_counts(copy, counts)
    call check(all(counts == 6 + count(wet .and. x /= 7, 3)), 'counts')
    call sheaf_create(piece, 'sum,argmax', sheaf_real64, [2, 3])
    call sheaf_merge(piece, [1, 1], grid, [3, 2], [2, 3])
    call sheaf_get(piece, sums, part=1)
    call check(all(sums == sum(x(3:4, 2:4, :), 3)), 'a box')
    call sheaf_reset(piece)
    call sheaf_scatter(piece, [2, 6, 2], [1d0, 2d0, 4d0])
    call sheaf_get(piece, sums, part=1)
    call check(sums(2, 1) == 5 .and. sums(2, 3) == 2 .and. sum(sums) == 7, 'scatter')
    call sheaf_get(piece, both, stat=stat)
    call check(index(sheaf_error_message(), 'there are 12 results') > 0, 'an array of the wrong size')
    call sheaf_add(grid, x(:, :, 1), on_device=.true., stat=stat)
    call check(index(sheaf_error_message(), 'CUDA') > 0, 'a device array needs a CUDA context')
    call sheaf_free(grid)
    call sheaf_free(copy)
    call sheaf_free(piece)
  end subroutine

  subroutine solvers()
    type(sheaf_total) :: total, other
    type(sheaf_accumulator) :: now, before
    real(real64) :: drift
    integer :: stat
    call check(sheaf_dot([1d100, 3d0, -1d100], [1d0, 2d0, 1d0]) == 6, 'dot')
    call check(sheaf_dot([1., 2.], [3., 4.]) == 11, 'dot of real32')
    call check(sheaf_dot([(1d0, 2d0)], [(3d0, 5d0)]) == (13, -1), 'a complex dot conjugates')
    call check(sheaf_sum([(1., 2.), (3., 5.)]) == (4, 7), 'a complex sum')
    call check(all(sheaf_dot(x(:, 1, 1), x(:, :, 2)) == matmul(x(:, 1, 1), x(:, :, 2))), 'many dots')
    drift = sheaf_dot([1d0], [1d0, 2d0], stat)
    call check(stat == sheaf_err_argument, 'unlike lengths')
    call check(sheaf_norm2([3d0, 4d0]*2d0**600) == 5*2d0**600, 'norm2')
    call check(sheaf_norm1(x, wet) == sum(abs(x), wet) .and. sheaf_max_abs([-9, 2]) == 9, 'other norms')
    call check(sheaf_correlation(x, 1 - 2*x) == -1, 'correlation')
    call sheaf_add(other, 1d100)
    do i = 1, 1000
      call sheaf_add(total, real(i, real64))
    end do
    call sheaf_merge(total, other)
    call sheaf_add(total, -1d100)
    call check(sheaf_value(total) == 500500, 'a total')
    call sheaf_create(now, 'sum', sheaf_real64)
    call sheaf_create(before, 'sum', sheaf_real64)
    call sheaf_add(now, other)
    call sheaf_add(now, [0.5d0, -999d0], fill=-999d0)
    call sheaf_add(before, [1d100])
    call sheaf_subtract(now, before)
    call sheaf_get(now, drift)
    call check(drift == 0.5d0, 'a drift')
    call sheaf_add_device(now, x, stat=stat)
    call check(index(sheaf_error_message(), 'CUDA') > 0, 'a device array needs a CUDA context')
    call sheaf_free(now)
    call sheaf_free(before)
  end subroutine

  subroutine tables_and_sketches()
    type(sheaf_table) :: table, copy
    type(sheaf_accumulator) :: acc
    integer(int8), allocatable :: bytes(:)
    integer(int64), allocatable :: sums(:)
    call sheaf_create(table, 'sum', sheaf_int32, sheaf_int8)
    call sheaf_add(table, [5, 2, 5], [100_int8, 2_int8, 100_int8])
    call sheaf_encode(table, bytes)
    call sheaf_decode(bytes, copy)
    call sheaf_get(copy, sums)
    call check(all(sums == [2, 200]), 'a saved table')
    call sheaf_create(acc, 'binned_quantiles(3,bins=2),histogram(edges=2:3)', sheaf_int32)
    call sheaf_add(acc, [1, 2, 3, 6, 7])
    call check(all(sheaf_bounds(acc, [0.5d0]) == reshape([1, 3], [1, 2])), 'bounds')
    call check(all(sheaf_outside(acc, part=2) == [1, 2, 0]), 'outside a histogram')
    call sheaf_free(table)
    call sheaf_free(copy)
    call sheaf_free(acc)
  end subroutine
end program
