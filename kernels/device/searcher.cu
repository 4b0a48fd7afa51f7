// The host's side of vector search: parts of the pool, and batches of queries.

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "../search.cuh"
#include "pages.cuh"

namespace topiccomment::detail::cuda {

/// A copy on the GPU of some rows of a pool, from the start of a block.
class ResidentPool {
 public:
  ResidentPool(Context& context, const CodedPool& whole, std::size_t first, std::size_t rows)
      : first_row(first), view(whole) {
    view.vectors = whole.vectors.slice(first, rows);
    view.vectors.data = copy(context, vectors_, view.vectors.elements());
    view.codes = copy(context, codes_,
                      {whole.codes + first / block_rows * whole.block_bytes(),
                       view.blocks() * view.block_bytes()});
    view.scales = copy(context, scales_, {whole.scales + first, view.blocks() * block_rows});
  }

  std::size_t first_row;
  CodedPool view;

 private:
  template <Plain T>
  static const T* copy(Context& context, Buffer<T, Memory>& buffer, std::span<const T> host) {
    buffer = Buffer<T, Memory>(host.size(), context.memory());
    context.upload(buffer.data(), std::as_bytes(host));
    return buffer.data();
  }

  Buffer<float, Memory> vectors_;
  Buffer<std::uint8_t, Memory> codes_;
  Buffer<float, Memory> scales_;
};

namespace {

/// How many rows, in whole blocks, fit in `bytes` with their codes, scales, bias and mask.
std::size_t rows_within(std::size_t bytes, const CodedPool& pool, const CudaTuning& tuning) {
  const std::size_t a_block =
      pool.block_bytes() + block_rows * (sizeof(float) * (pool.vectors.cols + 2) + 1);
  return std::min(most_pass_rows, std::min(bytes, tuning.max_pool_bytes) / a_block * block_rows);
}

/// Up to `most_queries` against one resident pool. `pass` comes with its pool set.
HitPages pages_of(Context& context, SearchPass pass, MatrixView<const float> queries) {
  std::vector<QueryState> states(round_up(queries.rows, query_padding),
                                 {{0, 0, std::numeric_limits<float>::infinity()}, 0, 0, 0, 0});
  const std::size_t steps = query_steps(queries.cols);
  std::vector<std::int8_t> codes(states.size() * steps * square);
  context.threads.for_tiles(queries.rows, 64, [&](Tile tile) {
    std::vector<std::int8_t> code(steps * square);
    for (std::size_t q = tile.begin; q < tile.end; ++q) {
      const std::span<const float> query = queries.slice(q, 1).elements();
      Screen& screen = states[q].screen;
      screen.scale = code_scale(query);
      screen.slack = slack(round_to_code(query, screen.scale, code.data()), pass.pool.bounds);
      screen.offset_product = code_offset * std::accumulate(code.begin(), code.end(), 0);
      for (std::size_t step = 0; step < steps; ++step) {
        std::copy_n(&code[step * square], square, &codes[code_place(q, step, queries.cols)]);
      }
    }
  });
  pass.queries = {send(context, context.search.queries, queries.elements()), queries.rows,
                  queries.cols};
  pass.query_codes = send<std::int8_t>(context, context.search.query_codes, codes);
  return {context, std::move(states),
          [&context, pass](const Selection& selection, Start start) mutable {
            pass.selection = selection;
            search_vectors(context.stream(), pass, context.tuning.search, start);
          }};
}

void search_part(Context& context, const ResidentPool& part, MatrixView<const float> queries,
                 const SearchOptions& options, std::span<std::vector<Hit>> results) {
  const std::size_t rows = part.view.vectors.rows;
  SearchPass pass{};
  pass.pool = part.view;
  if (!options.bias.empty())
    pass.pool.bias = send(context, context.search.bias, options.bias.subspan(part.first_row, rows));
  if (!options.mask.empty())
    pass.pool.mask = send(context, context.search.mask, options.mask.subspan(part.first_row, rows));
  for (std::size_t first = 0; first < queries.rows; first += most_queries) {
    const std::size_t count = std::min(most_queries, queries.rows - first);
    pages_of(context, pass, queries.slice(first, count))
        .append(std::min(options.k, rows), part.first_row, results.subspan(first, count));
  }
}

}  // namespace

Searcher::Searcher(std::shared_ptr<Context> context, MatrixView<const float> vectors)
    : context_(std::move(context)),
      codes_(std::in_place, context_->threads, vectors),
      pool_(codes_->view()) {
  const auto turn = context_->take_turn();
  if (vectors.rows <= rows_within(bytes_to_keep(), pool_, context_->tuning)) {
    whole_ = std::make_shared<ResidentPool>(*context_, pool_, 0, vectors.rows);
    codes_.reset();
  }
}

void Searcher::search(MatrixView<const float> queries, const SearchOptions& options,
                      std::span<std::vector<Hit>> results) const {
  const auto turn = context_->take_turn();
  if (whole_) return search_part(*context_, *whole_, queries, options, results);

  const std::size_t rows =
      std::max(block_rows, rows_within(bytes_for_a_part(), pool_, context_->tuning));
  for (std::size_t first = 0; first < pool_.vectors.rows; first += rows) {
    const ResidentPool part(*context_, pool_, first, std::min(rows, pool_.vectors.rows - first));
    search_part(*context_, part, queries, options, results);
    for (std::vector<Hit>& hits : results) keep_best(hits, options.k);
  }
}

}  // namespace topiccomment::detail::cuda
