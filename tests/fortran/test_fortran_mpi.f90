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
  call MPI_Finalize()
end program
