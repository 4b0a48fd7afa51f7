#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/autograd/tape.hpp"

namespace topiccomment {
namespace detail {

/// A tape keeps no edges, so they are found by address: an input comes from the latest matrix that
/// holds it. That covers slices too.
template <std::floating_point T>
class TapeGraph {
 public:
  void add_parameter(std::string_view name, MatrixView<const T> value) {
    boxes_.push_back({name, value, parameter_style, {}, false});
  }

  void add(const TapeNode<T>& node) {
    // An operation that only wraps another, as relu does, takes its place.
    const bool in_place = std::ranges::any_of(
        node.inputs, [&](const Operand<T>& input) { return input.value.data == node.result.data; });
    if (!in_place && !boxes_.empty() && boxes_.back().value.data == node.result.data)
      boxes_.pop_back();
    std::vector<std::size_t> inputs;
    for (const Operand<T>& input : node.inputs) {
      if (input.value.size() == 0) continue;
      inputs.push_back(source_of(input.value));
      boxes_[inputs.back()].shown = true;
    }
    boxes_.push_back(
        {node.name, node.result, inputs.empty() ? input_style : operation_style, inputs, true});
  }

  std::string text() const {
    std::string dot = "digraph tape {\n  node [shape=box, fontname=\"sans-serif\"];\n";
    for (std::size_t i = 0; i < boxes_.size(); ++i) {
      const Box& box = boxes_[i];
      if (!box.shown) continue;
      dot += join("  n", i, " [label=\"", escaped(box.name), "\\n", box.value.shape(), "\", ",
                  box.style, "];\n");
      for (const std::size_t input : box.inputs) dot += join("  n", input, " -> n", i, ";\n");
    }
    return dot + "}\n";
  }

 private:
  static constexpr const char* parameter_style = "style=filled, fillcolor=lightblue";
  static constexpr const char* operation_style = "style=rounded";
  static constexpr const char* input_style = "style=dashed";

  struct Box {
    std::string_view name;
    MatrixView<const T> value;
    const char* style;
    std::vector<std::size_t> inputs;
    bool shown;
  };

  std::size_t source_of(MatrixView<const T> input) {
    const std::less<const T*> before;  // orders pointers into different blocks too
    for (std::size_t i = boxes_.size(); i-- > 0;) {
      const MatrixView<const T> all = boxes_[i].value;
      if (!before(input.data, all.data) && before(input.data, all.data + all.size())) return i;
    }
    boxes_.push_back({"input", input, input_style, {}, true});
    return boxes_.size() - 1;
  }

  static std::string escaped(std::string_view name) {
    std::string label;
    for (const char c : name) {
      if (c == '"' || c == '\\') label += '\\';
      label += c;
      if (c == '&') label += "amp;";
    }
    return label;
  }

  std::vector<Box> boxes_;
};

template <Device D>
std::string draw(const Tape<D>& tape, TapeGraph<Scalar<D>> graph) {
  require(tape.training(), "to_dot: an inference tape records nothing");
  for (const auto& node : tape.nodes()) graph.add(node);
  return graph.text();
}

}  // namespace detail

/// The operations since the tape's last rewind, with their shapes, in Graphviz's language;
/// `dot -Tsvg` draws it. An operation that does not call Tape::describe shows as an input. Throws
/// ArgumentError for an inference tape.
template <Device D>
std::string to_dot(const Tape<D>& tape) {
  return detail::draw(tape, {});
}

/// The same, with the name of each parameter that was used.
template <Device D>
std::string to_dot(const Tape<D>& tape, const Parameters<D>& parameters) {
  detail::TapeGraph<Scalar<D>> graph;
  for (const auto& parameter : parameters)
    graph.add_parameter(parameter->name(), parameter->value());
  return detail::draw(tape, graph);
}

}  // namespace topiccomment
