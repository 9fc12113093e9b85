! Contexts, accumulators and tables, and the procedures that are the same for every type.
module sheaf_handles
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64
  use sheaf_c
  implicit none

  integer, parameter :: sheaf_int32 = 1, sheaf_int64 = 2, sheaf_real32 = 3, sheaf_real64 = 4
  integer, parameter :: sheaf_int8 = 7, sheaf_int16 = 8

  enum, bind(c)
    enumerator :: sheaf_ok = 0, sheaf_err_argument, sheaf_err_memory, sheaf_err_capacity, &
                  sheaf_err_overflow, sheaf_err_mismatch, sheaf_err_corrupt, &
                  sheaf_err_unsupported, sheaf_err_device, sheaf_err_callback, sheaf_err_law, &
                  sheaf_err_mpi
  end enum

  ! Each `handle` is the C object, for programs in both languages. Assignment copies no state.
  type :: sheaf_context
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: sheaf_accumulator
    type(c_ptr) :: handle = c_null_ptr
    type(sheaf_context) :: context
    integer, allocatable :: global_shape(:)
    ! With no global shape, a location is in the first array added, if no later one had values.
    integer(int64), allocatable :: first_shape(:)
    integer(int64) :: first_count = 0
  end type

  type :: sheaf_table
    type(c_ptr) :: handle = c_null_ptr
    type(sheaf_context) :: context
  end type

  interface sheaf_create
    procedure :: create_context, create_accumulator, create_table
  end interface

  interface sheaf_free
    procedure :: free_context, free_accumulator, free_table
  end interface

  interface sheaf_reset
    procedure :: reset_accumulator, reset_table
  end interface

  interface sheaf_merge
    procedure :: merge_accumulators, merge_tables
  end interface

  interface sheaf_encode
    procedure :: sheaf_encode, encode_table
  end interface

  interface sheaf_decode
    procedure :: sheaf_decode, decode_table
  end interface

  abstract interface
    integer(c_int) function encoder(handle, bytes, capacity, size) bind(c)
      import
      type(c_ptr), value :: handle
      integer(c_int8_t), intent(inout) :: bytes(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(inout) :: size
    end function
  end interface

contains

  function sheaf_error_message() result(message)
    character(:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(sheaf_last_error(), letters, [strlen(sheaf_last_error())])
    allocate (character(size(letters)) :: message)
    message = transfer(letters, message)
  end function

  ! As with Fortran's own statements, a failure with no `stat` ends the program.
  subroutine report(status, stat)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    if (present(stat)) then
      stat = status
    else if (status /= sheaf_ok) then
      error stop 'sheaf: '//sheaf_error_message()
    end if
  end subroutine

  integer(c_int) function refusal(message)
    character(*), intent(in) :: message
    refusal = sheaf_fail(sheaf_err_argument, message//c_null_char)
  end function

  integer(c_int) function flag(given)
    logical, intent(in), optional :: given
    flag = 0
    if (present(given)) flag = merge(1, 0, given)
  end function

  ! The bits are those that descriptors.h names.
  integer(c_int) function flags_of(skip_nan, on_device)
    logical, intent(in), optional :: skip_nan, on_device
    flags_of = flag(skip_nan) + 2*flag(on_device)
  end function

  integer(c_size_t) function part_from_zero(part)
    integer, intent(in), optional :: part
    part_from_zero = 0
    if (present(part)) part_from_zero = part - 1
  end function

  function with_ddof(name, ddof) result(spec)
    character(*), intent(in) :: name
    integer, intent(in), optional :: ddof
    character(40) :: spec
    spec = name
    if (present(ddof)) write (spec, '(a, "(ddof=", i0, ")")') name, ddof
  end function

  subroutine create_context(context, spec, stat)
    type(sheaf_context), intent(out) :: context
    character(*), intent(in) :: spec
    integer, intent(out), optional :: stat
    call report(sheaf_ctx_create(spec//c_null_char, context%handle), stat)
  end subroutine

  subroutine create_accumulator(acc, spec, value_type, global_shape, context, stat)
    type(sheaf_accumulator), intent(out) :: acc
    character(*), intent(in) :: spec
    integer, intent(in) :: value_type
    integer, intent(in), optional :: global_shape(:)
    type(sheaf_context), intent(in), optional :: context
    integer, intent(out), optional :: stat
    type(c_ptr) :: fn
    integer(c_int) :: status
    fn = c_null_ptr
    status = sheaf_fn_parse(spec//c_null_char, value_type, fn)
    if (status == sheaf_ok) status = sheaf_acc_create(fn, acc%handle)
    call sheaf_fn_free(fn)
    if (present(global_shape)) acc%global_shape = global_shape
    if (present(context)) acc%context = context
    call report(status, stat)
  end subroutine

  subroutine create_table(table, spec, key_type, value_type, context, stat)
    type(sheaf_table), intent(out) :: table
    character(*), intent(in) :: spec
    integer, intent(in) :: key_type, value_type
    type(sheaf_context), intent(in), optional :: context
    integer, intent(out), optional :: stat
    type(c_ptr) :: fn
    integer(c_int) :: status
    fn = c_null_ptr
    status = sheaf_fn_parse(spec//c_null_char, value_type, fn)
    if (status == sheaf_ok) status = sheaf_table_create(fn, key_type, table%handle)
    call sheaf_fn_free(fn)
    if (present(context)) table%context = context
    call report(status, stat)
  end subroutine

  impure elemental subroutine free_context(context)
    type(sheaf_context), intent(inout) :: context
    call sheaf_ctx_free(context%handle)
    context%handle = c_null_ptr
  end subroutine

  impure elemental subroutine free_accumulator(acc)
    type(sheaf_accumulator), intent(inout) :: acc
    call sheaf_acc_free(acc%handle)
    acc%handle = c_null_ptr
    acc%context%handle = c_null_ptr
    if (allocated(acc%global_shape)) deallocate (acc%global_shape)
    if (allocated(acc%first_shape)) deallocate (acc%first_shape)
    acc%first_count = 0
  end subroutine

  impure elemental subroutine free_table(table)
    type(sheaf_table), intent(inout) :: table
    call sheaf_table_free(table%handle)
    table%handle = c_null_ptr
  end subroutine

  impure elemental subroutine reset_accumulator(acc)
    type(sheaf_accumulator), intent(inout) :: acc
    call sheaf_acc_reset(acc%handle)
    acc%first_count = 0
  end subroutine

  impure elemental subroutine reset_table(table)
    type(sheaf_table), intent(inout) :: table
    call sheaf_table_reset(table%handle)
  end subroutine

  subroutine merge_accumulators(acc, other, stat)
    type(sheaf_accumulator), intent(inout) :: acc
    type(sheaf_accumulator), intent(in) :: other
    integer, intent(out), optional :: stat
    call report(sheaf_acc_merge(acc%handle, other%handle), stat)
  end subroutine

  subroutine sheaf_subtract(acc, other, stat)
    type(sheaf_accumulator), intent(inout) :: acc
    type(sheaf_accumulator), intent(in) :: other
    integer, intent(out), optional :: stat
    call report(sheaf_acc_subtract(acc%handle, other%handle), stat)
  end subroutine

  subroutine merge_tables(table, other, stat)
    type(sheaf_table), intent(inout) :: table
    type(sheaf_table), intent(in) :: other
    integer, intent(out), optional :: stat
    call report(sheaf_table_merge(table%handle, other%handle), stat)
  end subroutine

  ! `acc` is a new accumulator, for the caller to free.
  subroutine sheaf_lookup(table, key, acc, stat)
    type(sheaf_table), intent(in) :: table
    type(*), intent(in) :: key(..)
    type(sheaf_accumulator), intent(out) :: acc
    integer, intent(out), optional :: stat
    acc%context = table%context
    call report(sheaf_fortran_lookup(table%handle, key, acc%handle), stat)
  end subroutine

  integer(int64) function sheaf_count(acc)
    type(sheaf_accumulator), intent(in) :: acc
    sheaf_count = sheaf_acc_count(acc%handle)
  end function

  integer(int64) function sheaf_rank_error(acc, stat) result(ranks)
    type(sheaf_accumulator), intent(in) :: acc
    integer, intent(out), optional :: stat
    ranks = 0
    call report(sheaf_quantiles_rank_error(acc%handle, ranks), stat)
  end function

  ! Each true quantile certainly lies from bounds(i, 1) to bounds(i, 2).
  function sheaf_bounds(acc, probabilities, part, stat) result(bounds)
    type(sheaf_accumulator), intent(in) :: acc
    real(real64), intent(in) :: probabilities(:)
    integer, intent(in), optional :: part
    integer, intent(out), optional :: stat
    real(real64), allocatable :: bounds(:, :)
    real(real64), target :: found(size(probabilities) + 1, 2)
    type(output) :: low, high
    integer(c_int) :: status
    low = output(sheaf_real64, c_loc(found(1, 1)), size(probabilities))
    high = output(sheaf_real64, c_loc(found(1, 2)), size(probabilities))
    status = sheaf_fortran_check_part(sheaf_acc_fn(acc%handle), part_from_zero(part))
    if (status == sheaf_ok) status = sheaf_quantiles_bounds(acc%handle, part_from_zero(part), &
                                       probabilities, size(probabilities, kind=c_size_t), low, high)
    bounds = found(:low%count, :)
    call report(status, stat)
  end function

  ! How much of the input was below a histogram's edges, above them, or NaN.
  function sheaf_outside(acc, part, stat) result(outside)
    type(sheaf_accumulator), intent(in) :: acc
    integer, intent(in), optional :: part
    integer, intent(out), optional :: stat
    real(real64), target :: outside(3)
    type(output) :: out
    integer(c_int) :: status
    outside = 0
    out = output(sheaf_real64, c_loc(outside), 3)
    status = sheaf_fortran_check_part(sheaf_acc_fn(acc%handle), part_from_zero(part))
    if (status == sheaf_ok) status = sheaf_histogram_outside(acc%handle, part_from_zero(part), out)
    call report(status, stat)
  end function

  ! The subscripts that an argmin or argmax found; zeros for no input, as with minloc.
  function sheaf_location(acc, part, stat) result(location)
    type(sheaf_accumulator), intent(in) :: acc
    integer, intent(in), optional :: part
    integer, intent(out), optional :: stat
    integer(int64), allocatable :: location(:), extents(:)
    integer(int64), target :: position
    type(output) :: out
    integer :: axis, status
    allocate (extents(0))
    if (allocated(acc%first_shape)) extents = acc%first_shape
    if (allocated(acc%global_shape)) extents = acc%global_shape
    allocate (location(size(extents)), source=0_int64)
    out = output(sheaf_int64, c_loc(position), 1)
    status = sheaf_fortran_index(acc%handle, part_from_zero(part), out)
    if (sheaf_count(acc) /= acc%first_count .and. .not. allocated(acc%global_shape)) &
      status = refusal('a location among several arrays or ranks needs a global_shape')
    call report(status, stat)
    if (status /= sheaf_ok .or. out%count /= 1 .or. any(extents < 1)) return
    position = position - 1
    do axis = 1, size(extents)
      location(axis) = modulo(position, extents(axis)) + 1
      position = position/extents(axis)
    end do
  end function

  subroutine encode_with(encode, handle, bytes, stat)
    procedure(encoder) :: encode
    type(c_ptr), intent(in) :: handle
    integer(int8), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: stat
    integer(c_size_t) :: needed
    integer(c_int) :: status
    needed = 0
    do
      allocate (bytes(needed))
      status = encode(handle, bytes, size(bytes, kind=c_size_t), needed)
      if (status /= sheaf_err_capacity) exit
      deallocate (bytes)
    end do
    call report(status, stat)
  end subroutine

  subroutine sheaf_encode(acc, bytes, stat)
    type(sheaf_accumulator), intent(in) :: acc
    integer(int8), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: stat
    call encode_with(sheaf_acc_encode, acc%handle, bytes, stat)
  end subroutine

  subroutine encode_table(table, bytes, stat)
    type(sheaf_table), intent(in) :: table
    integer(int8), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: stat
    call encode_with(sheaf_table_encode, table%handle, bytes, stat)
  end subroutine

  subroutine decode_table(bytes, table, context, stat)
    integer(int8), intent(in) :: bytes(:)
    type(sheaf_table), intent(out) :: table
    type(sheaf_context), intent(in), optional :: context
    integer, intent(out), optional :: stat
    if (present(context)) table%context = context
    call report(sheaf_table_decode(c_null_ptr, bytes, size(bytes, kind=c_size_t), table%handle), stat)
  end subroutine

  ! `acc` is a new accumulator, for the caller to free.
  subroutine sheaf_decode(bytes, acc, global_shape, context, stat)
    integer(int8), intent(in) :: bytes(:)
    type(sheaf_accumulator), intent(out) :: acc
    integer, intent(in), optional :: global_shape(:)
    type(sheaf_context), intent(in), optional :: context
    integer, intent(out), optional :: stat
    if (present(global_shape)) acc%global_shape = global_shape
    if (present(context)) acc%context = context
    call report(sheaf_acc_decode(c_null_ptr, bytes, size(bytes, kind=c_size_t), acc%handle), stat)
  end subroutine
end module
