// One step of the layer-normalised LSTM, forward, as a decoder takes it.

#include "data/room.hpp"
#include "data/synthetic.hpp"
#include "problem.hpp"
#include "problems/expected.hpp"

namespace bench {
namespace {

class LstmProblem : public Problem {
 public:
  LstmProblem(Inputs& in, Threads& threads) : n_(in.sizes) {
    require_room(32 * times(n_.dim + n_.units, n_.units) +
                 times(n_.batch, 200 * n_.units + 8 * n_.dim));
    std::uint64_t uses = 0;
    const auto sample = [&](const char* flag, tc::Shape shape) {
      const tc::Random random = tc::Random(in.seed).at(uses++);
      return in.take_dense(flag, shape.rows,
                           [&] { return gaussian(threads, shape, random, 0.5F); });
    };
    input_ = sample("--input", {n_.batch, n_.dim});
    hidden_ = sample("--hidden", {n_.batch, n_.units});
    cell_ = sample("--cell", {n_.batch, n_.units});
    input_weights_ = sample("", {n_.dim, 4 * n_.units});
    recurrent_weights_ = sample("", {n_.units, 4 * n_.units});
    gain_ = sample("", {5, n_.units});
    shift_ = sample("", {5, n_.units});
    next_hidden_ = next_cell_ = {n_.batch, n_.units};
    threads.for_tiles(n_.batch, 1, [&](Tile row) { solve(row.index); });
  }

  std::vector<AnyTask> place(Arrays& arrays) const override {
    const auto copy = [&](const tc::Matrix<float>& host) { return arrays.copy(host.view()); };
    return {LstmStep{copy(input_), copy(hidden_), copy(cell_), copy(input_weights_),
                     copy(recurrent_weights_), copy(gain_), copy(shift_),
                     arrays.output(n_.batch, n_.units), arrays.output(n_.batch, n_.units)}};
  }

  void check(std::size_t /*turn*/, const AnyTask& task, const Arrays& arrays) const override {
    check_matrix("next_cell", arrays.fetch(std::get<LstmStep>(task).next_cell), next_cell_);
    check_matrix("next_hidden", arrays.fetch(std::get<LstmStep>(task).next_hidden), next_hidden_);
  }

  Cost cost(Codes /*codes*/) const override {
    const double weights = times(n_.dim + n_.units, 4 * n_.units);
    return steady_cost(4 * (weights + times(n_.batch, n_.dim + 2 * n_.units) + times(10, n_.units)),
                       8 * times(n_.batch, n_.units), weights * times(n_.batch));
  }

 private:
  void normalise(std::size_t part, std::span<double> x) const {
    double mean = 0;
    double variance = 0;
    for (const double value : x) mean += value / times(x.size());
    for (const double value : x) variance += (value - mean) * (value - mean) / times(x.size());
    for (std::size_t u = 0; u < x.size(); ++u)
      x[u] = gain_(part, u) * (x[u] - mean) / std::sqrt(variance + 1e-5) + shift_(part, u);
  }

  void solve(std::size_t r) {
    tc::Matrix<double> parts(5, n_.units);  // i, f, o, g and the cell
    const auto add_product = [&](const tc::Matrix<float>& left, const tc::Matrix<float>& right) {
      for (std::size_t i = 0; i < right.rows(); ++i) {
        for (std::size_t c = 0; c < right.cols(); ++c)
          parts.view()[c] += double{left(r, i)} * right(i, c);
      }
    };
    add_product(input_, input_weights_);
    add_product(hidden_, recurrent_weights_);
    for (std::size_t gate = 0; gate < 4; ++gate) normalise(gate, {&parts(gate, 0), n_.units});
    const auto sigmoid = [](double x) { return 1 / (1 + std::exp(-x)); };
    for (std::size_t u = 0; u < n_.units; ++u) {
      parts(4, u) =
          sigmoid(parts(1, u) + 1) * cell_(r, u) + sigmoid(parts(0, u)) * std::tanh(parts(3, u));
      next_cell_(r, u) = {parts(4, u), 1.0 + std::abs(cell_(r, u))};
    }
    normalise(4, {&parts(4, 0), n_.units});
    for (std::size_t u = 0; u < n_.units; ++u)
      next_hidden_(r, u) = {sigmoid(parts(2, u)) * std::tanh(parts(4, u)), 1};
  }

  Sizes n_;
  tc::Matrix<float> input_, hidden_, cell_, input_weights_, recurrent_weights_, gain_, shift_;
  tc::Matrix<Expected> next_hidden_, next_cell_;
};

}  // namespace

Kernel lstm_step_kernel() {
  return {"lstm-step",
          "One forward step of the layer-normalised LSTM",
          kernel_id<LstmStep>,
          {{"--batch", &Sizes::batch, "Sequences in a batch", "--rows"},
           {"--dim", &Sizes::dim, "Inputs of the layer"},
           {"--units", &Sizes::units, "Units of the layer"}},
          {{"--input", FileFlag::dense, &Sizes::batch, &Sizes::dim, "batch x dim"},
           {"--hidden", FileFlag::dense, &Sizes::batch, &Sizes::units, "batch x units"},
           {"--cell", FileFlag::dense, &Sizes::batch, &Sizes::units, "batch x units"}},
          {.batch = 128, .dim = 500, .units = 500},
          {{.batch = 1, .dim = 1, .units = 1},
           {.batch = 2, .dim = 3, .units = 7},
           {.batch = 67, .dim = 131, .units = 17},
           {.batch = 1, .dim = 5, .units = 263},
           {.batch = 5, .dim = 32, .units = 64}},
          make_problem<LstmProblem>};
}

}  // namespace bench
