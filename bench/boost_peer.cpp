#include "device.h"

#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/container/vector.hpp>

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
    const compute::buffer buffer(r->buffer);
    compute::vector<double> copy(compute::make_buffer_iterator<double>(buffer, 0),
                                 compute::make_buffer_iterator<double>(buffer, r->count), queue);
    compute::sort(copy.begin(), copy.end(), queue);
    return (copy.begin() + static_cast<ptrdiff_t>(r->count / 2)).read(queue);
}
