#include <optional>

#include "support/test.hpp"
#include "topiccomment/autograd.hpp"

using Exact = tc::Cpu<double>;

TEST_CASE("a tape prints as a graph, before or after the backward pass", "[autograd]") {
  tc::Parameters parameters{Exact()};
  parameters.add("unused", {1, 1});
  const auto w = parameters.add(R"(a "b" \&)", {3, 2}).variable();
  tc::Tape tape(parameters.device());
  const auto h = relu(tape, linear(tape, tape.zeros({4, 3}), w));
  const auto loss = mean(tape, add(tape, h.slice(0, 2), h.slice(2, 2)));
  const std::string expected = R"(digraph tape {
  node [shape=box, fontname="sans-serif"];
  n1 [label="a \"b\" \\&amp;\n3 x 2", style=filled, fillcolor=lightblue];
  n2 [label="input\n4 x 3", style=dashed];
  n3 [label="linear\n4 x 2", style=rounded];
  n2 -> n3;
  n1 -> n3;
  n4 [label="relu\n4 x 2", style=rounded];
  n3 -> n4;
  n5 [label="add\n2 x 2", style=rounded];
  n4 -> n5;
  n4 -> n5;
  n6 [label="mean\n1 x 1", style=rounded];
  n5 -> n6;
}
)";
  CHECK(to_dot(tape, parameters) == expected);
  tape.backward(loss);
  CHECK(to_dot(tape, parameters) == expected);
  tape.rewind();
  CHECK(to_dot(tape).find("label") == std::string::npos);
  CHECK_FAILS(tc::ArgumentError, "inference", to_dot(tc::Tape(Exact(), tc::Mode::inference)));
}

TEST_CASE("the usual mistakes with shapes say what to do", "[autograd]") {
  tc::Parameters parameters{Exact()};
  tc::Tape tape(parameters.device());
  const auto x = tape.zeros({2, 3});
  const auto row = tape.zeros({1, 3});
  const std::vector<std::uint32_t> two{0, 3};
  using Wrong = tc::ArgumentError;
  CHECK_FAILS(Wrong, "add: shapes 2 x 3 and 1 x 3 do not fit; nothing is broadcast",
              add(tape, x, row));
  CHECK_FAILS(Wrong, "multiply: shapes 2 x 3 and 1 x 3", multiply(tape, x, row));
  CHECK_FAILS(Wrong, "same number of columns", linear_transposed(tape, x, transpose(tape, x)));
  CHECK_FAILS(Wrong, "layer_norm: shapes 2 x 3 and 2 x 3", layer_norm(tape, x, row, x));
  CHECK_FAILS(Wrong, "2 labels do not fit logits of 1 x 3", cross_entropy(tape, row, two));
  CHECK_FAILS(Wrong, "label 3 does not fit 3 classes", cross_entropy(tape, x, two));
  CHECK_FAILS(Wrong, "a mask of 2 entries does not fit 2 x 3", masked_fill(tape, x, two, 0));
  CHECK_FAILS(Wrong, "the loss is 2 x 3, not 1 x 1; take its mean", tape.backward(x));

  // Going backward, each of these would write through a null pointer.
  const tc::Learning learning = GENERATE(tc::Learning::none, tc::Learning::row_sparse);
  const auto weight = parameters.add("weight", {3, 4}, {}, learning).variable();
  CHECK_FAILS(Wrong, "linear: its 3 x 4 input has no gradient", linear(tape, x, weight));
  tc::Tape inference(parameters.device(), tc::Mode::inference);
  CHECK_FAILS(Wrong, "tanh: its 2 x 4 input", tanh(tape, linear(inference, x, weight)));
}

TEST_CASE("an embedding's gradient is never read once its tape has freed it", "[autograd]") {
  tc::Parameters parameters{Exact()};
  const auto dense = parameters.add("dense", {2, 1}, {.centre = 1}).variable();
  const tc::Embedding table(parameters, "table", {6, 2});
  tc::Adam adam(parameters);
  const std::vector<std::uint32_t> words{0, 5};
  std::optional<tc::Tape<Exact>> tape(std::in_place, parameters.device());
  const auto backward = [&] {
    tape->backward(mean(*tape, linear(*tape, table(*tape, words), dense)));
  };
  backward();
  CHECK_FAILS(tc::ArgumentError, "table.weight is row-sparse", backward());
  if (GENERATE(false, true)) {
    tape.reset();
  } else {
    tape->rewind();
  }
  CHECK_FAILS(tc::ArgumentError, "table.weight lay on a tape that has freed it", adam.step(1));
  parameters.zero_gradients();
  adam.step(1);
  CHECK(dense.value[0] == 1);
}

TEST_CASE("inputs may be overlapping slices of one variable, on any number of threads",
          "[autograd]") {
  const auto gradient = [](std::size_t threads) {
    constexpr std::size_t rows = 20'000;
    tc::Parameters parameters{Exact(threads)};
    const auto x = parameters.add("x", {rows + 1, 64}, {.spread = 1}).variable();
    const auto a = x.slice(0, rows);
    const auto b = x.slice(1, rows);
    tc::Tape tape(parameters.device());
    tc::DeviceValue<double, Exact> factor(tape.device());
    factor.set(2);
    for (const auto y : {concat(tape, a, b), batched_dot(tape, a, b), multiply(tape, a, b),
                         add_scaled(tape, a, b, factor),
                         gaussian_kl(tape, tc::Gaussian<double>{a, a}, tc::Gaussian<double>{b, b})})
      std::ranges::fill(y.gradient.elements(), 0.1);
    tape.backward(tape.zeros({1, 1}));
    return tc::Matrix<double>(x.gradient);
  };
  CHECK((gradient(4) == gradient(1)));
}

TEST_CASE("either half of a learned prior may be frozen", "[autograd]") {
  tc::Parameters parameters{Exact()};
  const auto add = [&](const char* name, bool learns) {
    return parameters
        .add(name, {2, 3}, {.spread = 1}, learns ? tc::Learning::dense : tc::Learning::none)
        .variable();
  };
  const bool mean_learns = GENERATE(false, true);
  const tc::Gaussian<double> posterior{add("m", true), add("v", true)};
  const tc::Gaussian<double> prior{add("m0", mean_learns), add("v0", !mean_learns)};
  CHECK(check_gradient(parameters, [&](auto& tape) {
          return mean(tape, gaussian_kl(tape, posterior, prior));
        }).passed());
}

TEST_CASE("a row of equal logits costs log n, however low they are", "[autograd]") {
  tc::Tape tape{tc::Cpu()};
  const auto logits = masked_fill(tape, tape.zeros({1, 2}), std::vector<std::uint32_t>{1, 1}, -1e9);
  CHECK(std::abs(cross_entropy(tape, logits, std::vector<std::uint32_t>{0}).value[0] -
                 std::log(2.0)) < 1e-6);
}
