! Heat spreads through an ocean that is cut into bands with halos. Each step's figures are the same,
! to the last bit, on any number of ranks.
program ocean
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use sheaf_mpi
  implicit none
  integer, parameter :: nx = 180, ny = 90
  real(real64), allocatable :: heat(:, :), area(:, :), r(:)
  logical, allocatable :: wet(:, :)
  real(real64) :: hot(1)
  type(sheaf_accumulator) :: acc
  integer :: me, ranks, south, north, first, last, step, i, j, granted

  call MPI_Init_thread(MPI_THREAD_FUNNELED, granted)
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  south = merge(me - 1, MPI_PROC_NULL, me > 0)
  north = merge(me + 1, MPI_PROC_NULL, me < ranks - 1)
  first = ny*me/ranks + 1
  last = ny*(me + 1)/ranks
  allocate (heat(nx, first - 1:last + 1), wet(nx, first:last), area(1, first:last))
  do concurrent(i=1:nx, j=first - 1:last + 1)
    heat(i, j) = j*(ny + 1 - j)/75.0_real64 + modulo(37*i + 11*j*j, 101)/31.0_real64
  end do
  do concurrent(j=first:last)
    wet(:, j) = [((i - 60)**2 + (j - 50)**2 > 900, i=1, nx)]
    area(1, j) = j*(ny + 1 - j)
  end do
  call sheaf_create(acc, 'weighted_mean,min,argmin,max,argmax', sheaf_real64, global_shape=[nx, ny])

  do step = 1, 5
    call MPI_Sendrecv(heat(:, last), nx, MPI_REAL8, north, 0, heat(:, first - 1), nx, MPI_REAL8, &
                      south, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call MPI_Sendrecv(heat(:, first), nx, MPI_REAL8, south, 0, heat(:, last + 1), nx, MPI_REAL8, &
                      north, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    where (wet) heat(:, first:last) = (heat(:, first:last) + cshift(heat(:, first:last), 1) + &
      cshift(heat(:, first:last), -1) + heat(:, first - 1:last - 1) + heat(:, first + 1:last + 1))/5

    call sheaf_reset(acc)
    call sheaf_add(acc, heat(:, first:last), mask=wet, weights=area, origin=[1, first])
    call sheaf_allreduce(acc, MPI_COMM_WORLD)
    call sheaf_get(acc, r)
    call sheaf_global_quantiles(heat(:, first:last), [0.99_real64], hot, MPI_COMM_WORLD, mask=wet)
    if (me == 0) print '("step ", i0, ": mean ", g0, 2(a, g0, " at (", i0, ", ", i0, ")"), ", p99 ", g0)', &
      step, r(1), ', min ', r(2), sheaf_location(acc, 3), ', max ', r(4), sheaf_location(acc, 5), hot
  end do

  call sheaf_free(acc)
  call MPI_Finalize()
end program
