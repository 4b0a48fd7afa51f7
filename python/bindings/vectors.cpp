#include <cmath>

#include "results.hpp"

namespace bindings {
namespace {

constexpr std::size_t run = 256;

/// It holds the array, so that the memory outlives the index.
struct ArrayIndex {
  ArrayIndex(FloatRows vectors, std::string_view keywords)
      : pool(std::move(vectors)), index(without_gil([&] {
          return compiled::VectorIndex(parsed<tc::DeviceOptions>(keywords), view_of(pool));
        })) {}

  FloatRows pool;
  compiled::VectorIndex index;
};

/// Between runs of queries, Ctrl-C is heard. A search would number a bad one within its run.
void require_finite(tc::MatrixView<const float> queries) {
  const auto numbers = queries.elements();
  const auto bad = std::ranges::find_if(numbers, [](float value) { return !std::isfinite(value); });
  if (bad == numbers.end()) return;
  const std::size_t row = static_cast<std::size_t>(bad - numbers.begin()) / queries.cols;
  throw tc::InputError("query " + std::to_string(row) + " holds a NaN or an infinite value");
}

/// `reporter` is needed only for more than one run of queries.
nb::tuple search(const ArrayIndex& self, const FloatRows& given, std::size_t k,
                 nb::handle reporter) {
  const tc::MatrixView<const float> queries = view_of(given);
  tc::Matrix<float> scores(queries.rows, std::min(k, self.index.shape().rows));
  tc::Matrix<std::int64_t> ids(scores.rows(), scores.cols());
  watched(reporter, [&](Watcher& watcher) {
    if (queries.rows > run) require_finite(queries);
    std::size_t q = 0;
    do {
      if (q > 0) watcher.progress({"searching", q, queries.rows});
      for (const auto& hits :
           self.index.search(queries.slice(q, std::min(run, queries.rows - q)), {.k = k})) {
        for (std::size_t i = 0; i < hits.size(); ++i) {
          scores(q, i) = hits[i].score;
          ids(q, i) = static_cast<std::int64_t>(hits[i].row);
        }
        ++q;
      }
    } while (q < queries.rows);
  });
  return nb::make_tuple(numpy_array(std::move(scores)), numpy_array(std::move(ids)));
}

}  // namespace

void bind_vectors(nb::module_& module) {
  module.attr("queries_a_run") = run;
  nb::class_<ArrayIndex>(module, "VectorIndex")
      .def(nb::init<FloatRows, std::string_view>())
      .def("search", search, nb::arg().noconvert(), nb::arg(), nb::arg().none());
}

}  // namespace bindings
