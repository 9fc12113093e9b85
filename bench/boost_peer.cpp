#include "device.h"

#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>

namespace compute = boost::compute;

template <typename Operation> static double reduce(const void *data, Operation operation)
{
    const auto *r = static_cast<const resident *>(data);
    compute::command_queue queue(r->queue);
    const compute::buffer buffer(r->buffer);
    double result = 0;
    compute::reduce(compute::make_buffer_iterator<double>(buffer, 0),
                    compute::make_buffer_iterator<double>(buffer, r->count), &result, operation,
                    queue);
    return result;
}

double boost_min(void *data) { return reduce(data, compute::min<double>()); }
double boost_sum(void *data) { return reduce(data, compute::plus<double>()); }

double boost_sort(void *data)
{
    const auto *r = static_cast<const resident *>(data);
    compute::command_queue queue(r->queue);
    const compute::buffer scratch(r[1].buffer);
    queue.enqueue_copy_buffer(compute::buffer(r->buffer), scratch, 0, 0, r->count * sizeof(double));
    const auto first = compute::make_buffer_iterator<double>(scratch, 0);
    compute::sort(first, first + static_cast<ptrdiff_t>(r->count), queue);
    return (first + static_cast<ptrdiff_t>(r->count / 2)).read(queue);
}
