// The host's side of search: parts of the pool, batches of queries, pages of hits, and retries.

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "../search.cuh"
#include "context.cuh"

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
    if (whole.bias != nullptr) view.bias = copy(context, bias_, {whole.bias + first, rows});
    if (whole.mask != nullptr) view.mask = copy(context, mask_, {whole.mask + first, rows});
  }

  std::size_t first_row;
  CodedPool view;

 private:
  template <Plain T>
  static const T* copy(Context& context, Buffer<T, Memory>& buffer, std::span<const T> host) {
    buffer = Buffer<T, Memory>(host.size());
    context.upload(buffer.data(), std::as_bytes(host));
    return buffer.data();
  }

  Buffer<float, Memory> vectors_;
  Buffer<std::uint8_t, Memory> codes_;
  Buffer<float, Memory> scales_;
  Buffer<float, Memory> bias_;
  Buffer<std::uint8_t, Memory> mask_;
};

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure its memory");
  return free;
}

/// How many rows, in whole blocks, fit in `bytes` with their codes, scales, bias and mask.
std::size_t rows_within(std::size_t bytes, const CodedPool& pool, const CudaTuning& tuning) {
  constexpr std::size_t most_rows = std::size_t{1} << 31;  // a key has 32 bits for the row
  const std::size_t a_block =
      pool.block_bytes() + block_rows * (sizeof(float) * (pool.vectors.cols + 2) + 1);
  return std::min(most_rows, std::min(bytes, tuning.max_pool_bytes) / a_block * block_rows);
}

template <Plain T>
T* send(Context& context, Scratch<T>& scratch, std::span<const T> host) {
  T* sent = scratch.reserve(host.size());
  context.upload(sent, std::as_bytes(host));
  return sent;
}

/// Up to `most_queries` against one resident pool.
class BatchSearch {
 public:
  /// `pass` comes with its pool set.
  BatchSearch(Context& context, const SearchPass& pass, MatrixView<const float> queries)
      : context_(context),
        pass_(pass),
        states_(round_up(queries.rows, query_padding), QueryState{{0, 0, infinity}, 0, 0, 0, 0}) {
    const std::size_t steps = ceil_div(queries.cols, square);
    std::vector<std::int8_t> codes(states_.size() * steps * square);
    context.threads.for_tiles(queries.rows, 64, [&](Tile tile) {
      std::vector<std::int8_t> code(steps * square);
      for (std::size_t q = tile.begin; q < tile.end; ++q) {
        const std::span<const float> query = queries.slice(q, 1).elements();
        Screen& screen = states_[q].screen;
        screen.scale = code_scale(query);
        screen.slack = slack(round_to_code(query, screen.scale, code.data()), pass.pool.bounds);
        states_[q].ceiling = std::numeric_limits<Key>::max();
        for (std::size_t step = 0; step < steps; ++step) {
          std::copy_n(&code[step * square], square, &codes[code_place(q, step, steps)]);
        }
      }
    });
    pass_.queries = {send(context, context.search.queries, queries.elements()), queries.rows,
                     queries.cols};
    pass_.query_codes = send<std::int8_t>(context, context.search.query_codes, codes);
    pass_.candidates = context.search.candidates.reserve(queries.rows * most_candidates);
  }

  /// Appends each query's next `k` <= `most_hits` hits. Returns whether any query may have more.
  bool next_page(std::size_t k, std::size_t first_row, std::span<std::vector<Hit>> results) {
    Matrix<Key> keys(results.size(), k + 1);
    pass_.results = {context_.search.results.reserve(keys.view().size()), keys.rows(), keys.cols()};
    bool overflowed = attempt(search_in_rounds, keys);
    while (overflowed) overflowed = attempt(search_from_floors, keys);

    bool more = false;
    for (std::size_t q = 0; q < results.size(); ++q) {
      for (std::size_t i = 0; i < k && keys(q, i) != 0; ++i) {
        const Hit hit = key_hit(keys(q, i));
        results[q].push_back({first_row + hit.row, hit.score});
      }
      states_[q].ceiling = keys(q, k - 1);
      more = more || keys(q, k - 1) != 0;
    }
    return more;
  }

 private:
  /// Starts each query just below the k-th of `keys`, if it has one, and overwrites them.
  bool attempt(void (*search)(cudaStream_t, const SearchPass&, SearchRung), Matrix<Key>& keys) {
    const std::size_t k = keys.cols() - 1;
    for (std::size_t q = 0; q < keys.rows(); ++q) {
      const Key last = keys(q, k - 1);
      states_[q].floor = last == 0 ? 0 : last - 1;
      states_[q].screen.threshold = last == 0 ? -infinity : key_hit(last).score;
    }
    pass_.states = send<QueryState>(context_, context_.search.states, states_);
    search(context_.stream(), pass_, context_.tuning.search);
    context_.download(std::as_writable_bytes(keys.view().elements()), pass_.results.data);
    for (std::size_t q = 0; q < keys.rows(); ++q) {
      if (keys(q, k) != 0) return true;
    }
    return false;
  }

  Context& context_;
  SearchPass pass_;
  std::vector<QueryState> states_;
};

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
    BatchSearch batch(context, pass, queries.slice(first, count));
    for (std::size_t left = std::min(options.k, rows); left > 0;) {
      const std::size_t k = std::min<std::size_t>(left, most_hits);
      left = batch.next_page(k, part.first_row, results.subspan(first, count)) ? left - k : 0;
    }
  }
}

}  // namespace

Searcher::Searcher(std::shared_ptr<Context> context, const Pool& pool)
    : context_(std::move(context)),
      codes_(std::in_place, context_->threads, pool.vectors),
      pool_(codes_->view()) {
  pool_.bias = pool.bias;
  pool_.mask = pool.mask;
  // Leave room for scratch, a model, and the parts of pools that come later.
  const std::lock_guard lock(context_->mutex);
  const std::size_t free = free_bytes();
  const std::size_t spare = free - std::min(free, std::max(free / 8, std::size_t{256} << 20));
  if (pool.vectors.rows <= rows_within(spare, pool_, context_->tuning)) {
    whole_ = std::make_shared<ResidentPool>(*context_, pool_, 0, pool.vectors.rows);
    codes_.reset();
  }
}

void Searcher::search(MatrixView<const float> queries, const SearchOptions& options,
                      std::span<std::vector<Hit>> results) const {
  const std::lock_guard lock(context_->mutex);
  if (whole_) return search_part(*context_, *whole_, queries, options, results);

  const std::size_t rows =
      std::max(block_rows, rows_within(free_bytes() / 2, pool_, context_->tuning));
  for (std::size_t first = 0; first < pool_.vectors.rows; first += rows) {
    const ResidentPool part(*context_, pool_, first, std::min(rows, pool_.vectors.rows - first));
    search_part(*context_, part, queries, options, results);
    for (std::vector<Hit>& hits : results) keep_best(hits, options.k);
  }
}

}  // namespace topiccomment::detail::cuda
