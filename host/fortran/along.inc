! The functions with dim=, for one type and one rank. along.cmake writes the modules that include this.
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use sheaf_grids
  implicit none
  private
  public :: sheaf_sum, sheaf_min, sheaf_max, sheaf_minloc, sheaf_maxloc, sheaf_mean, &
            sheaf_variance, sheaf_stddev, sheaf_norm2, sheaf_exact_quantiles

  interface sheaf_sum
    procedure :: sum_along
  end interface
  interface sheaf_min
    procedure :: min_along
  end interface
  interface sheaf_max
    procedure :: max_along
  end interface
  interface sheaf_minloc
    procedure :: minloc_along
  end interface
  interface sheaf_maxloc
    procedure :: maxloc_along
  end interface
  interface sheaf_mean
    procedure :: mean_along
  end interface
  interface sheaf_variance
    procedure :: variance_along
  end interface
  interface sheaf_stddev
    procedure :: stddev_along
  end interface
  interface sheaf_norm2
    procedure :: norm2_along
  end interface
  interface sheaf_exact_quantiles
    procedure :: exact_quantiles_along
  end interface

contains

  function sum_along(values, dim, mask, skip_nan, stat) result(cells)
    ELEMENT, intent(in) :: values(VALUES_SHAPE)
    integer, intent(in) :: dim
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    TOTAL, allocatable :: cells CELLS_SHAPE
    integer(int64) :: n(RANK)
    n = kept_extents(shape(values, int64), dim)
    allocate (cells CELLS_EXTENTS)
    call combine_along('sum', values, dim, cells, mask, skip_nan, stat)
  end function

  function min_along(values, dim, mask, skip_nan, stat) result(cells)
    ELEMENT, intent(in) :: values(VALUES_SHAPE)
    integer, intent(in) :: dim
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    ELEMENT, allocatable :: cells CELLS_SHAPE
    integer(int64) :: n(RANK)
    n = kept_extents(shape(values, int64), dim)
    allocate (cells CELLS_EXTENTS)
    call combine_along('min', values, dim, cells, mask, skip_nan, stat)
  end function

  function max_along(values, dim, mask, skip_nan, stat) result(cells)
    ELEMENT, intent(in) :: values(VALUES_SHAPE)
    integer, intent(in) :: dim
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    ELEMENT, allocatable :: cells CELLS_SHAPE
    integer(int64) :: n(RANK)
    n = kept_extents(shape(values, int64), dim)
    allocate (cells CELLS_EXTENTS)
    call combine_along('max', values, dim, cells, mask, skip_nan, stat)
  end function

  function minloc_along(values, dim, mask, skip_nan, stat) result(cells)
    ELEMENT, intent(in) :: values(VALUES_SHAPE)
    integer, intent(in) :: dim
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    integer(int64), allocatable :: cells CELLS_SHAPE
    integer(int64) :: n(RANK)
    n = kept_extents(shape(values, int64), dim)
    allocate (cells CELLS_EXTENTS)
    call combine_along('argmin', values, dim, cells, mask, skip_nan, stat)
  end function

  function maxloc_along(values, dim, mask, skip_nan, stat) result(cells)
    ELEMENT, intent(in) :: values(VALUES_SHAPE)
    integer, intent(in) :: dim
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    integer(int64), allocatable :: cells CELLS_SHAPE
    integer(int64) :: n(RANK)
    n = kept_extents(shape(values, int64), dim)
    allocate (cells CELLS_EXTENTS)
    call combine_along('argmax', values, dim, cells, mask, skip_nan, stat)
  end function

  function mean_along(values, dim, mask, weights, skip_nan, stat) result(cells)
    ELEMENT, intent(in) :: values(VALUES_SHAPE)
    integer, intent(in) :: dim
    logical, intent(in), optional :: mask(..), skip_nan
    type(*), intent(in), optional :: weights(..)
    integer, intent(out), optional :: stat
    real(real64), allocatable :: cells CELLS_SHAPE
    integer(int64) :: n(RANK)
    n = kept_extents(shape(values, int64), dim)
    allocate (cells CELLS_EXTENTS)
    call combine_along('mean', values, dim, cells, mask, skip_nan, stat, weights)
  end function

  function variance_along(values, dim, mask, ddof, skip_nan, stat) result(cells)
    ELEMENT, intent(in) :: values(VALUES_SHAPE)
    integer, intent(in) :: dim
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(in), optional :: ddof
    integer, intent(out), optional :: stat
    real(real64), allocatable :: cells CELLS_SHAPE
    integer(int64) :: n(RANK)
    n = kept_extents(shape(values, int64), dim)
    allocate (cells CELLS_EXTENTS)
    call combine_along(with_ddof('variance', ddof), values, dim, cells, mask, skip_nan, stat)
  end function

  function stddev_along(values, dim, mask, ddof, skip_nan, stat) result(cells)
    ELEMENT, intent(in) :: values(VALUES_SHAPE)
    integer, intent(in) :: dim
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(in), optional :: ddof
    integer, intent(out), optional :: stat
    real(real64), allocatable :: cells CELLS_SHAPE
    integer(int64) :: n(RANK)
    n = kept_extents(shape(values, int64), dim)
    allocate (cells CELLS_EXTENTS)
    call combine_along(with_ddof('stddev', ddof), values, dim, cells, mask, skip_nan, stat)
  end function

  function norm2_along(values, dim, mask, skip_nan, stat) result(cells)
    ELEMENT, intent(in) :: values(VALUES_SHAPE)
    integer, intent(in) :: dim
    logical, intent(in), optional :: mask(..), skip_nan
    integer, intent(out), optional :: stat
    real(real64), allocatable :: cells CELLS_SHAPE
    integer(int64) :: n(RANK)
    n = kept_extents(shape(values, int64), dim)
    allocate (cells CELLS_EXTENTS)
    call combine_along('norm2', values, dim, cells, mask, skip_nan, stat)
  end function

  ! The probabilities are the first dimension of the result.
  function exact_quantiles_along(values, probabilities, dim, mask, method, weights, skip_nan, stat) &
    result(cells)
    ELEMENT, intent(in) :: values(VALUES_SHAPE)
    real(real64), intent(in) :: probabilities(:)
    integer, intent(in) :: dim
    logical, intent(in), optional :: mask(..), skip_nan
    character(*), intent(in), optional :: method
    type(*), intent(in), optional :: weights(..)
    integer, intent(out), optional :: stat
    real(real64), allocatable :: cells(VALUES_SHAPE)
    integer(int64) :: n(RANK)
    n = kept_extents(shape(values, int64), dim)
    allocate (cells(size(probabilities) MORE_EXTENTS))
    call quantiles_along(values, probabilities, dim, cells, mask, method, weights, skip_nan, stat)
  end function

#undef ELEMENT
#undef TOTAL
#undef RANK
#undef VALUES_SHAPE
#undef CELLS_SHAPE
#undef CELLS_EXTENTS
#undef MORE_EXTENTS
