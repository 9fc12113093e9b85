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

#include "typed_handles.inc"

#include "typed_functions.inc"

#undef ELEMENT
#undef ELEMENT_CODE
#undef TOTAL
#undef TOTAL_CODE
