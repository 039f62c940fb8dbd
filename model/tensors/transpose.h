// Changes of axis order, for floats and for bytes.
#pragma once

#include "numerics/tensor.h"

namespace mxtc {

// Swaps the last two axes of row-major data of `shape`.
template <class T>
Buffer<T> swap_last_axes(const Buffer<T>& data, const Shape& shape);

// Row-major data from column-major data of `shape`.
template <class T>
Buffer<T> from_fortran_order(const Buffer<T>& data, const Shape& shape);

}  // namespace mxtc
