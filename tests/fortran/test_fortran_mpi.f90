! The collectives, with both kinds of communicator.
program test_fortran_mpi
  use, intrinsic :: iso_fortran_env
  use checks
  use mpi_f08
  use sheaf_mpi
  implicit none
  type(sheaf_accumulator) :: accs(2)
  type(sheaf_table) :: table
  integer, allocatable :: keys(:), sums(:)
  integer :: me, ranks, stat, total, found(2), rows

  call sheaf_create(accs(1), 'sum', sheaf_int32)
  call sheaf_create(accs(2), 'quantiles(2)', sheaf_int32)
  call sheaf_allreduce(accs, MPI_COMM_WORLD, stat=stat)
  call check(stat == sheaf_err_mpi, 'a call before MPI_Init')
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  call sheaf_add(accs(1), me + 1)
  call sheaf_add(accs(2), [me, -me])
  call sheaf_allreduce(accs, MPI_COMM_WORLD)
  call sheaf_reduce(accs(1), 1, MPI_COMM_WORLD%MPI_VAL)
  call sheaf_get(accs(1), total)
  call sheaf_get(accs(2), sums)
  call check(total == ranks*(ranks + 1)/2*merge(ranks, 1, me == 1), 'allreduce, then reduce')
  call check(all(sums == [1 - ranks, ranks - 1]), 'a sketch')
  call sheaf_allreduce(accs(merge(1, 2, me == 0)), MPI_COMM_WORLD, stat=stat)
  call check(stat == sheaf_err_mismatch, 'unlike functions')

  call sheaf_create(table, 'sum', sheaf_int32, sheaf_int32)
  call sheaf_add(table, [-1, me], [1, 10])
  call sheaf_shuffle(table, MPI_COMM_WORLD)
  call sheaf_get_keys(table, keys)
  call MPI_Allreduce(size(keys), rows, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call check(rows == ranks + 1, 'each key on one rank')
  call sheaf_allreduce(table, MPI_COMM_WORLD%MPI_VAL)
  call sheaf_get(table, sums)
  call check(all(sums == [ranks, spread(10, 1, ranks)]), 'sums by key')

  call sheaf_global_quantiles([me, me + ranks, 999], [0.5d0, 1d0], found, MPI_COMM_WORLD, &
                              mask=[.true., .true., .false.])
  call check(all(found == [ranks - 1, 2*ranks - 1]), 'exact quantiles')
  call sheaf_global_quantiles(me, [0.5d0], found, MPI_COMM_WORLD, mask=.false., stat=stat)
  call check(stat == sheaf_err_argument, 'no values')

  call sheaf_free(accs)
  call sheaf_free(table)
  call test_solver_calls()
  call test_plans_and_totals()
  call test_grids()
  call MPI_Finalize()

contains

  subroutine test_solver_calls()
    real(real64) :: x(2), y(2, 2)
    x = [merge(2d0**70, 0d0, me == 0) - merge(2d0**70, 0d0, me == ranks - 1), 1d0]
    y = reshape([1, 2, 1, 3], [2, 2])
    call check(sheaf_global_sum(x, MPI_COMM_WORLD) == ranks, 'a global sum')
    call check(sheaf_global_dot(x, y(:, 1), MPI_COMM_WORLD%MPI_VAL) == 2*ranks, 'a global dot product')
    call check(all(sheaf_global_dot(x, y, MPI_COMM_WORLD) == [2, 3]*ranks), 'many dot products')
    call check(sheaf_global_norm2(y(1:1, 1), MPI_COMM_WORLD) == sqrt(real(ranks, real64)), 'a global norm')
    x(1) = sheaf_global_dot(x, y(:merge(1, 2, me == 0), 1), MPI_COMM_WORLD, stat=stat)
    call check(stat == sheaf_err_argument, 'unequal lengths on one rank')
  end subroutine

  subroutine test_plans_and_totals()
    type(sheaf_plan) :: plan
    logical :: done
    call sheaf_create(accs(1), 'sum', sheaf_int32)
    call sheaf_create(accs(2), 'sum', sheaf_int32)
    call sheaf_add(accs(1), 2)
    call sheaf_allreduce(accs(1), accs(2), MPI_COMM_WORLD)
    call sheaf_create(plan, accs, MPI_COMM_WORLD)
    call sheaf_start(plan)
    call sheaf_wait(plan)
    call sheaf_test(plan, done)
    call sheaf_get(accs(1), found(1))
    call sheaf_get(accs(2), found(2))
    call check(done .and. all(found == [2*ranks, 2*ranks**2]), 'a reduction into a total, then a plan')
    call sheaf_free(plan)
    call sheaf_free(accs)
  end subroutine

  subroutine test_grids()
    type(sheaf_grid) :: grid
    call sheaf_create(grid, 'sum', sheaf_int32, [2])
    call sheaf_add(grid, [1, me])
    call sheaf_allreduce(grid, MPI_COMM_WORLD)
    call sheaf_get(grid, found)
    call check(all(found == [ranks, ranks*(ranks - 1)/2]), 'a grid')
    call sheaf_free(grid)
  end subroutine
end program
