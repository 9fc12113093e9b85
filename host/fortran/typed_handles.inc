! Part of typed.inc: adding to accumulators, grids and tables, and getting their results.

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
    call report(status, stat)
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
    call report(sheaf_fortran_grid_add(grid%context%handle, grid%handle, values, mask, weights, &
                                       flags_of(skip_nan, on_device), dim, fill_at, first_index), stat)
  end subroutine

  subroutine add_to_table(table, keys, values, mask, weights, skip_nan, stat)
    type(sheaf_table), intent(inout) :: table
    type(*), intent(in) :: keys(..)
    ELEMENT, intent(in) :: values(..)
    logical, intent(in), optional :: mask(..), skip_nan
    type(*), intent(in), optional :: weights(..)
    integer, intent(out), optional :: stat
    call report(sheaf_fortran_table_add(table%context%handle, table%handle, keys, values, mask, &
                                        weights, flag(skip_nan)), stat)
  end subroutine

  ! Allocates `list` with the count that `out` last asked for, and points `out` at it.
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
    call report(status, stat)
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
    call report(status, stat)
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

  ! Key i has results(first(i):first(i + 1) - 1). Without `first`, all keys need equally many.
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
